//go:build !purego

package vp8

import "golang.org/x/sys/cpu"

// Every processor with these also has LZCNT and MOVBE.
var hasBMI2 = cpu.X86.HasBMI2 && cpu.X86.HasAVX2

// readBlock is in assembly because the compiler has too few registers for it, and may
// use neither BMI2 nor LZCNT. The partition's slack covers all that it can read.
func readBlock(p *partition, odds *blockOdds, context, first int, s steps, b *block) int {
	if hasBMI2 {
		return readBlockBMI2(p, odds, context, first, int(s[first]), int(s[1]), b)
	}
	return readBlockGo(p, odds, context, first, s, b)
}

//go:noescape
func readBlockBMI2(p *partition, odds *blockOdds, context, first, firstStep, step int, b *block) int
