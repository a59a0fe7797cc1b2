//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Instructions that the assembler lacks, on register numbers. UMLAL and UMLSL multiply the
// lower (0) or upper (1) four 16-bit lanes of n by lane i of m, which must be below 16.
// MLA and MLS work on four 32-bit lanes.
#define BYWORD(op, half, d, n, m, i) WORD $(op | (half)<<30 | ((i)&3)<<20 | (m)<<16 | ((i)>>2)<<11 | (n)<<5 | (d))
#define UMLAL(half, d, n, m, i)      BYWORD(0x2f402000, half, d, n, m, i)
#define UMLSL(half, d, n, m, i)      BYWORD(0x2f406000, half, d, n, m, i)
#define MLA(d, n, m)                 WORD $(0x4ea09400 | (m)<<16 | (n)<<5 | (d))
#define MLS(d, n, m)                 WORD $(0x6ea09400 | (m)<<16 | (n)<<5 | (d))
#define SQXTUN(d, n)                 WORD $(0x2e212800 | (n)<<5 | (d))

// SUM starts V4 and V5 at a bias, adds one channel times a weight in V15, and adds or
// subtracts the other two.
#define SUM(bias, a, i, OP, b, j, c, k) \
	VMOV bias.B16, V4.B16; \
	VMOV bias.B16, V5.B16; \
	UMLAL(0, 4, a, 15, i); \
	UMLAL(1, 5, a, 15, i); \
	OP(0, 4, b, 15, j);    \
	OP(1, 5, b, 15, j);    \
	OP(0, 4, c, 15, k);    \
	OP(1, 5, c, 15, k)

// NARROW turns the upper halves of V4 and V5 into eight samples.
#define NARROW(d) \
	VUZP2 V5.H8, V4.H8, V4.H8; \
	SQXTUN(d, 4)

// func toPlanesVectors(y, cb, cr, src *uint8, n, channels int)
TEXT ·toPlanesVectors(SB), NOSPLIT, $0-48
	MOVD y+0(FP), R0
	MOVD cb+8(FP), R1
	MOVD cr+16(FP), R2
	MOVD src+24(FP), R3
	MOVD n+32(FP), R4
	MOVD channels+40(FP), R5
	MOVD $(const_yRed|const_yGreen<<16|const_half<<32|const_yBlue<<48), R6
	VMOV R6, V15.D[0]
	MOVD $(const_cbRed|const_cbGreen<<16|const_crGreen<<32|const_crBlue<<48), R6
	VMOV R6, V15.D[1]
	MOVD $const_half, R6
	VDUP R6, V16.S4
	MOVD $const_chromaBias, R6
	VDUP R6, V17.S4

eight:
	CMP    $3, R5
	BNE    four
	VLD3.P 24(R3), [V0.B8, V1.B8, V2.B8]
	B      loaded

four:
	VLD4.P 32(R3), [V0.B8, V1.B8, V2.B8, V3.B8]

loaded:
	VUXTL  V0.B8, V0.H8
	VUXTL  V1.B8, V1.H8
	VUXTL  V2.B8, V2.H8
	SUM(V16, 0, 0, UMLAL, 1, 1, 2, 3)
	NARROW(4)
	VST1.P [V4.B8], 8(R0)
	SUM(V17, 2, 2, UMLSL, 0, 4, 1, 5)
	NARROW(4)
	VST1.P [V4.B8], 8(R1)
	SUM(V17, 0, 2, UMLSL, 1, 6, 2, 7)
	NARROW(4)
	VST1.P [V4.B8], 8(R2)
	SUBS   $8, R4
	BNE    eight
	RET

// LOAD takes eight samples, less an offset, into two registers.
#define LOAD(from, offset, low, high) \
	VLD1.P 8(from), [V0.B8];          \
	VUXTL  V0.B8, V0.H8;              \
	VUXTL  V0.H4, low.S4;             \
	VUXTL2 V0.H8, high.S4;            \
	VSUB   offset.S4, low.S4, low.S4; \
	VSUB   offset.S4, high.S4, high.S4

#define GREY \
	VMOV V6.B16, V4.B16; \
	VMOV V7.B16, V5.B16

#define FACTOR(field, v) \
	MOVW field(R5), R6; \
	VDUP R6, v.S4

// func toRGBVectors(dst, y, cb, cr *uint8, n int, m *Matrix)
TEXT ·toRGBVectors(SB), NOSPLIT, $0-48
	MOVD dst+0(FP), R0
	MOVD y+8(FP), R1
	MOVD cb+16(FP), R2
	MOVD cr+24(FP), R3
	MOVD n+32(FP), R4
	MOVD m+40(FP), R5
	FACTOR(Matrix_black, V16)
	FACTOR(Matrix_y, V17)
	FACTOR(Matrix_rCr, V18)
	FACTOR(Matrix_gCb, V19)
	FACTOR(Matrix_gCr, V20)
	FACTOR(Matrix_bCb, V21)
	MOVD $const_half, R6
	VDUP R6, V22.S4
	MOVD $128, R6
	VDUP R6, V23.S4

eight:
	LOAD(R1, V16, V8, V9)
	LOAD(R2, V23, V10, V11)
	LOAD(R3, V23, V12, V13)
	VMOV   V22.B16, V6.B16
	VMOV   V22.B16, V7.B16
	MLA(6, 8, 17)
	MLA(7, 9, 17)
	GREY
	MLA(4, 12, 18)
	MLA(5, 13, 18)
	NARROW(1)
	GREY
	MLS(4, 10, 19)
	MLS(5, 11, 19)
	MLS(4, 12, 20)
	MLS(5, 13, 20)
	NARROW(2)
	GREY
	MLA(4, 10, 21)
	MLA(5, 11, 21)
	NARROW(3)
	VST3.P [V1.B8, V2.B8, V3.B8], 24(R0)
	SUBS   $8, R4
	BNE    eight
	RET
