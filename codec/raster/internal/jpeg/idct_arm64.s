//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Instructions that the assembler lacks, on register numbers. In the
// multiplications, half picks the lower (0) or upper (1) four words of n, and
// they are multiplied by word i of m, which must be below 16.
#define BYWORD(op, half, d, n, m, i) WORD $(op | ((half)<<30) | (((i)&3)<<20) | ((m)<<16) | (((i)>>2)<<11) | ((n)<<5) | (d))
#define SMULL(half, d, n, m, i) BYWORD(0x0f40a000, half, d, n, m, i)
#define SMLAL(half, d, n, m, i) BYWORD(0x0f402000, half, d, n, m, i)
#define MULH(d, n, m)           WORD $(0x4e609c00 | (m)<<16 | (n)<<5 | (d))
#define RSHRN(half, d, n, s)    WORD $(0x0f008c00 | (half)<<30 | (32-(s))<<16 | (n)<<5 | (d))
#define SSHRH(d, n, s)          WORD $(0x4f000400 | (32-(s))<<16 | (n)<<5 | (d))
#define SQXTUN(d, n)            WORD $(0x2e212800 | (n)<<5 | (d))

// HALFROW transforms the coefficients in register v into four sums in out.
#define HALFROW(half, out, v) \
	SMULL(half, out, 16, v, 0); \
	SMLAL(half, out, 17, v, 1); \
	SMLAL(half, out, 18, v, 2); \
	SMLAL(half, out, 19, v, 3); \
	SMLAL(half, out, 20, v, 4); \
	SMLAL(half, out, 21, v, 5); \
	SMLAL(half, out, 22, v, 6); \
	SMLAL(half, out, 23, v, 7)

// ROW dequantises and transforms register v in place.
#define ROW(v) \
	MULH(v, v, 24+v);               \
	HALFROW(0, 8, v);               \
	HALFROW(1, 9, v);               \
	RSHRN(0, v, 8, const_rowShift); \
	RSHRN(1, v, 9, const_rowShift)

// ALTERNATE sums every other row from v on, weighted by V14, into out.
#define ALTERNATE(half, out, v) \
	SMULL(half, out, v, 14, v);     \
	SMLAL(half, out, v+2, 14, v+2); \
	SMLAL(half, out, v+4, 14, v+4); \
	SMLAL(half, out, v+6, 14, v+6)

// STORE writes the sums in V12 and V13 as samples.
#define STORE(to) \
	VUZP2 V13.H8, V12.H8, V12.H8;        \
	SSHRH(12, 12, const_columnShift-16); \
	SQXTUN(12, 12);                      \
	FMOVD F12, (to)

// func idctNEON(dst *uint8, stride int, blocks *int16, count int, steps *block, b *vectorBasis, side int)
TEXT ·idctNEON(SB), NOSPLIT, $0-56
	MOVD dst+0(FP), R0
	MOVD stride+8(FP), R1
	MOVD blocks+16(FP), R2
	MOVD count+24(FP), R3
	MOVD steps+32(FP), R4
	MOVD b+40(FP), R5
	MOVD side+48(FP), R6

	VLD1.P 64(R4), [V24.H8, V25.H8, V26.H8, V27.H8]
	VLD1   (R4), [V28.H8, V29.H8, V30.H8, V31.H8]
	VLD1.P 64(R5), [V16.H8, V17.H8, V18.H8, V19.H8]
	VLD1.P 64(R5), [V20.H8, V21.H8, V22.H8, V23.H8] // R5 is now at the columns
	MOVD   $const_columnBias, R7
	VDUP   R7, V15.S4
	SUB    $1, R6, R7
	MUL    R1, R7                                   // the offset of the last row

block:
	MOVD   R2, R8
	VLD1.P 64(R8), [V0.H8, V1.H8, V2.H8, V3.H8]
	VLD1   (R8), [V4.H8, V5.H8, V6.H8, V7.H8]
	VEOR   V8.B16, V8.B16, V8.B16
	FSTPQ  (F8, F8), 0(R2)
	FSTPQ  (F8, F8), 32(R2)
	FSTPQ  (F8, F8), 64(R2)
	FSTPQ  (F8, F8), 96(R2)
	ROW(0)
	ROW(1)
	ROW(2)
	ROW(3)
	ROW(4)
	ROW(5)
	ROW(6)
	ROW(7)

	// R8 and R9 walk towards each other from the first and last rows.
	MOVD R0, R8
	ADD  R7, R0, R9
	MOVD R5, R10

rows:
	VLD1.P 16(R10), [V14.H8]
	ALTERNATE(0, 8, 0)
	ALTERNATE(1, 9, 0)
	ALTERNATE(0, 10, 1)
	ALTERNATE(1, 11, 1)
	VADD   V15.S4, V8.S4, V8.S4
	VADD   V15.S4, V9.S4, V9.S4
	VADD   V10.S4, V8.S4, V12.S4
	VADD   V11.S4, V9.S4, V13.S4
	STORE(R8)
	VSUB   V10.S4, V8.S4, V12.S4
	VSUB   V11.S4, V9.S4, V13.S4
	STORE(R9)
	ADD    R1, R8
	SUB    R1, R9
	CMP    R9, R8
	BLO    rows

	ADD  $128, R2
	ADD  R6, R0
	SUBS $1, R3
	BNE  block
	RET
