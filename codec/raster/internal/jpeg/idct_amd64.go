//go:build !purego

package jpeg

import "golang.org/x/sys/cpu"

// A vectorBasis holds the weights in pairs, as VPMADDWD takes them.
type vectorBasis struct {
	rows    [4][8][2]int16    // [u/2][x]: weights u and u+1 of sample x
	columns [4][4][8][2]int16 // [y]: weights 0 and 2, 4 and 6, 1 and 3, 5 and 7, in every lane
}

func (v *vectorBasis) arrange(weights *[8][8]int16) {
	for pair, u := range [4]int{0, 4, 1, 5} {
		for x := range 8 {
			v.rows[pair][x] = [2]int16{weights[x][2*pair], weights[x][2*pair+1]}
			for y := range v.columns {
				v.columns[y][pair][x] = [2]int16{weights[y][u], weights[y][u+2]}
			}
		}
	}
}

func idct(dst []uint8, stride int, blocks []int16, steps *block, b *basis) {
	if !cpu.X86.HasAVX2 {
		idctGo(dst, stride, blocks, steps, b)
		return
	}
	count := len(blocks) / 64
	_ = dst[(b.side-1)*stride+(count-1)*b.side+7]
	idctAVX2(&dst[0], stride, &blocks[0], count, steps, &b.vector, b.side)
}

//go:noescape
func idctAVX2(dst *uint8, stride int, blocks *int16, count int, steps *block, b *vectorBasis, side int)
