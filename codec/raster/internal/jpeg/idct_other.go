//go:build purego || !(amd64 || arm64)

package jpeg

type vectorBasis struct{}

func (*vectorBasis) arrange(*[8][8]int16) {}

func idct(dst []uint8, stride int, blocks []int16, steps *block, b *basis) {
	idctGo(dst, stride, blocks, steps, b)
}
