//go:build !purego

package jpeg

import "golang.org/x/sys/cpu"

// Every processor with these also has MOVBE.
var hasBMI2 = cpu.X86.HasBMI2 && cpu.X86.HasAVX2

// sequentialAC is in assembly because the compiler has too few registers for it,
// and may not use BMI2. The reader's slack covers all that it can read.
func sequentialAC(r *reader, ac *table, b *block) bool {
	if hasBMI2 {
		return sequentialACBMI2(r, ac, b)
	}
	return sequentialACGo(r, ac, b)
}

//go:noescape
func sequentialACBMI2(r *reader, ac *table, b *block) bool
