//go:build !purego

#include "textflag.h"

// The assembler lacks MLA: d += n * m, on four 32-bit lanes.
#define MLA(d, n, m) WORD $(0x4ea09400 | ((m)<<16) | ((n)<<5) | (d))

// func accumulateVectors(sums *int32, row *uint8, n int, weight int32)
TEXT ·accumulateVectors(SB), NOSPLIT, $0-28
	MOVD sums+0(FP), R0
	MOVD row+8(FP), R1
	MOVD n+16(FP), R2
	MOVW weight+24(FP), R3
	VDUP R3, V16.S4

loop:
	VLD1.P 16(R1), [V4.B16]
	VLD1   (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VUXTL2 V4.B16, V6.H8
	VUXTL  V4.B8, V4.H8
	VUXTL2 V4.H8, V5.S4
	VUXTL  V4.H4, V4.S4
	VUXTL2 V6.H8, V7.S4
	VUXTL  V6.H4, V6.S4
	MLA(0, 4, 16)
	MLA(1, 5, 16)
	MLA(2, 6, 16)
	MLA(3, 7, 16)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	SUBS   $16, R2
	BNE    loop
	RET
