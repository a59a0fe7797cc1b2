//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define ROW  (2*const_maxBlock)
#define PAIR (4*const_maxBlock)

// Instructions that the assembler lacks, on register numbers. SMLAL multiplies a half of n
// by lane i of m, and SQXTN fills a half of d.
#define SMLAL(half, d, n, m, i) WORD $(0x0f402000 | (half)<<30 | (i)<<20 | (m)<<16 | (n)<<5 | (d))
#define SRSHL(d, n, m)          WORD $(0x4ea05400 | (m)<<16 | (n)<<5 | (d))
#define SQXTN(half, d, n)       WORD $(0x0e614800 | (half)<<30 | (n)<<5 | (d))

// TERMS adds two terms to the sums of a row, which are in two registers. V8 and V9 hold
// their rows of b.
#define TERMS(row) \
	FMOVS (row*ROW)(R8), F10;    \
	SMLAL(0, 2*row, 8, 10, 0);   \
	SMLAL(1, 2*row+1, 8, 10, 0); \
	SMLAL(0, 2*row, 9, 10, 1);   \
	SMLAL(1, 2*row+1, 9, 10, 1)

#define STORE(row) \
	SRSHL(2*row, 2*row, 11);     \
	SRSHL(2*row+1, 2*row+1, 11); \
	SQXTN(0, 10, 2*row);         \
	SQXTN(1, 10, 2*row+1);       \
	FMOVQ F10, (row*ROW)(R8)

#define ZERO(v) VEOR v.B16, v.B16, v.B16

// func multiplyVectors(out, a *matrix, b *woven, rows, terms, columns, shift int)
TEXT ·multiplyVectors(SB), NOSPLIT, $0-56
	MOVD out+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD rows+24(FP), R3
	MOVD terms+32(FP), R4
	MOVD columns+40(FP), R5
	MOVD shift+48(FP), R6
	NEG  R6, R6
	VDUP R6, V11.S4

fourRows:
	MOVD ZR, R7

eightColumns:
	ZERO(V0)
	ZERO(V1)
	ZERO(V2)
	ZERO(V3)
	ZERO(V4)
	ZERO(V5)
	ZERO(V6)
	ZERO(V7)
	MOVD R1, R8
	ADD  R7<<2, R2, R9
	MOVD R4, R10

twoTerms:
	VLD2 (R9), [V8.H8, V9.H8]
	TERMS(0)
	TERMS(1)
	TERMS(2)
	TERMS(3)
	ADD  $4, R8
	ADD  $PAIR, R9
	SUBS $2, R10
	BGT  twoTerms

	ADD R7<<1, R0, R8
	STORE(0)
	STORE(1)
	STORE(2)
	STORE(3)
	ADD $const_lanes, R7
	CMP R5, R7
	BLT eightColumns

	ADD  $(4*ROW), R1
	ADD  $(4*ROW), R0
	SUBS $4, R3
	BGT  fourRows
	RET
