//go:build !amd64 && !arm64

package kernel

func (set) rowDots(dst []int32, query []int16, rows []int8, picks []uint16) {
	rowDotsGo(dst, query, rows, picks)
}
