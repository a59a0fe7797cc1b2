//go:build amd64 || arm64

package kernel

// prefetchBytes is about how far ahead of its reading a kernel asks for memory.
const prefetchBytes = 2048

func (s set) rowDots(dst []int32, query []int16, rows []int8, picks []uint16) {
	if s == portable {
		rowDotsGo(dst, query, rows, picks)
		return
	}
	rowDotsVector(&dst[0], &query[0], len(query), &rows[0], &picks[0], len(picks), 1+prefetchBytes/len(query))
}

// While it reads one row, it prefetches the one that is so many picks ahead.
//
//go:noescape
func rowDotsVector(dst *int32, query *int16, width int, rows *int8, picks *uint16, count, ahead int)
