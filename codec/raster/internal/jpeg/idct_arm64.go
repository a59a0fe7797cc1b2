//go:build !purego

package jpeg

// A vectorBasis holds the weights in both orders.
type vectorBasis struct {
	rows    [8][8]int16 // [u][x]
	columns [8][8]int16 // [y][v]
}

func (v *vectorBasis) arrange(weights *[8][8]int16) {
	v.columns = *weights
	for x := range 8 {
		for u := range 8 {
			v.rows[u][x] = weights[x][u]
		}
	}
}

func idct(dst []uint8, stride int, blocks []int16, steps *block, b *basis) {
	count := len(blocks) / 64
	_ = dst[(b.side-1)*stride+(count-1)*b.side+7]
	idctNEON(&dst[0], stride, &blocks[0], count, steps, &b.vector, b.side)
}

//go:noescape
func idctNEON(dst *uint8, stride int, blocks *int16, count int, steps *block, b *vectorBasis, side int)
