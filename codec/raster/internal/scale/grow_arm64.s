//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Instructions that the assembler lacks, on register numbers. MULS and MLAS multiply four
// 32-bit lanes by lane i of m.
#define BYLANE(op, d, n, m, i) WORD $(op | ((i)&1)<<21 | ((i)>>1)<<11 | (m)<<16 | (n)<<5 | (d))
#define MULS(d, n, m, i)       BYLANE(0x4f808000, d, n, m, i)
#define MLAS(d, n, m, i)       BYLANE(0x6f800000, d, n, m, i)
#define SRSHRS(d, n, s)        WORD $(0x4f002400 | (64-(s))<<16 | (n)<<5 | (d))
#define SQXTUN(d, n)           WORD $(0x2e212800 | (n)<<5 | (d))

// func widenVectors(sums *int32, row *uint8, taps *tap, count int, weights *int32, channels int, gather *[2][16]uint8)
TEXT ·widenVectors(SB), NOSPLIT, $0-56
	MOVD  sums+0(FP), R0
	MOVD  row+8(FP), R1
	MOVD  taps+16(FP), R2
	MOVD  count+24(FP), R3
	MOVD  weights+32(FP), R4
	MOVD  channels+40(FP), R5
	MOVD  gather+48(FP), R6
	VLD1  (R6), [V20.B16, V21.B16]
	VMOVI $0xff, V22.B16
	VTRN1 V22.H8, V20.H8, V16.H8   // each pixel gets 32-bit lanes of its own
	VTRN2 V22.H8, V20.H8, V17.H8
	VTRN1 V22.H8, V21.H8, V18.H8
	VTRN2 V22.H8, V21.H8, V19.H8
	MOVW  tap_from(R2), R6
	ADD   R6<<2, R4                // each tap has four weights

pixel:
	MOVW   tap_first(R2), R6
	MADD   R5, R1, R6, R6
	VLD1   (R6), [V0.B16]
	VLD1.P 16(R4), [V7.S4]
	VTBL   V16.B16, [V0.B16], V1.B16
	VTBL   V17.B16, [V0.B16], V2.B16
	VTBL   V18.B16, [V0.B16], V3.B16
	VTBL   V19.B16, [V0.B16], V4.B16
	MULS(1, 1, 7, 0)
	MLAS(1, 2, 7, 1)
	MLAS(1, 3, 7, 2)
	MLAS(1, 4, 7, 3)
	VST1   [V1.S4], (R0)
	ADD    R5<<2, R0
	ADD    $tap__size, R2
	SUBS   $1, R3
	BNE    pixel
	RET

#define FOUR(v) \
	MULS(v, v, 16, 0);   \
	MLAS(v, v+2, 16, 1); \
	MLAS(v, v+4, 16, 2); \
	MLAS(v, v+6, 16, 3); \
	SRSHRS(v, v, 2*const_weightBits)

// func blendVectors(out *uint8, n int, rows *[4][]int32, weights *[4]int32)
TEXT ·blendVectors(SB), NOSPLIT, $0-32
	MOVD out+0(FP), R0
	MOVD n+8(FP), R1
	MOVD rows+16(FP), R2
	MOVD weights+24(FP), R3
	VLD1 (R3), [V16.S4]
	MOVD (R2), R4
	MOVD 24(R2), R5
	MOVD 48(R2), R6
	MOVD 72(R2), R7

eight:
	VLD1.P 32(R4), [V0.S4, V1.S4]
	VLD1.P 32(R5), [V2.S4, V3.S4]
	VLD1.P 32(R6), [V4.S4, V5.S4]
	VLD1.P 32(R7), [V6.S4, V7.S4]
	FOUR(0)
	FOUR(1)
	VUZP1  V1.H8, V0.H8, V0.H8
	SQXTUN(0, 0)
	VST1.P [V0.B8], 8(R0)
	SUBS   $8, R1
	BGT    eight
	RET
