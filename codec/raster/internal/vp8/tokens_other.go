//go:build !amd64 || purego

package vp8

func readBlock(p *partition, odds *blockOdds, context, first int, s steps, b *block) int {
	return readBlockGo(p, odds, context, first, s, b)
}
