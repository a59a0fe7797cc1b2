#include "textflag.h"

// Both kernels make eight rows of the product at a time, a vector of columns after
// another, so that eight sums are always in flight. They use these registers:
//   DI  dst, at these rows   SI  a, at these rows   DX   b          R8  rows left
//   R9  bytes in a row of a  R12 three times that   R10  bytes in a row of b
//   R11 the column, in bytes AX  next values of b   CX   the end of a's first row
//   BX  next value of a's first row                 R13  and of its fifth

#define START \
	MOVQ dst+0(FP), DI;       \
	MOVQ a+8(FP), SI;         \
	MOVQ b+16(FP), DX;        \
	MOVQ rows+24(FP), R8;     \
	MOVQ inner+32(FP), R9;    \
	MOVQ columns+40(FP), R10; \
	SHLQ $2, R9;              \
	SHLQ $2, R10;             \
	LEAQ (R9)(R9*2), R12

// EACH applies a macro to each row's value of a and the register of its sums.
#define EACH(do, s0, s1, s2, s3, s4, s5, s6, s7) \
	do((BX), s0);        \
	do((BX)(R9*1), s1);  \
	do((BX)(R9*2), s2);  \
	do((BX)(R12*1), s3); \
	do((R13), s4);       \
	do((R13)(R9*1), s5); \
	do((R13)(R9*2), s6); \
	do((R13)(R12*1), s7)

#define CLEAR(unused, sum) VPXOR sum, sum, sum

#define STARTSUMS \
	EACH(CLEAR, X0, X1, X2, X3, X4, X5, X6, X7); \
	LEAQ (DX)(R11*1), AX;                        \
	MOVQ SI, BX;                                 \
	LEAQ (SI)(R9*4), R13;                        \
	LEAQ (SI)(R9*1), CX

#define NEXTVALUE \
	ADDQ R10, AX; \
	ADDQ $4, BX;  \
	ADDQ $4, R13; \
	CMPQ BX, CX

#define NEXTROWS \
	LEAQ (SI)(R9*8), SI;  \
	LEAQ (DI)(R10*8), DI; \
	SUBQ $8, R8

// Each product is rounded before it is added.
#define ADDY(value, sum) VBROADCASTSS value, Y9; VMULPS Y8, Y9, Y9; VADDPS Y9, sum, sum
#define ADDZ(value, sum) VMULPS.BCST value, Z8, Z9; VADDPS Z9, sum, sum

#define STOREY(unused, sum) VMOVUPS sum, (AX); ADDQ R10, AX
#define STOREZ(unused, sum) VMOVUPS sum, K1, (AX); ADDQ R10, AX

// func multiplyAVX2(dst, a, b *float32, rows, inner, columns int)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-48
	START

rows:
	XORQ R11, R11

columns:
	STARTSUMS

sum:
	VMOVUPS (AX), Y8
	EACH(ADDY, Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7)
	NEXTVALUE
	JNE     sum

	LEAQ (DI)(R11*1), AX
	EACH(STOREY, Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7)
	ADDQ $32, R11
	CMPQ R11, R10
	JLT  columns
	NEXTROWS
	JNZ  rows
	VZEROUPPER
	RET

// func multiplyAVX512(dst, a, b *float32, rows, inner, columns int)
TEXT ·multiplyAVX512(SB), NOSPLIT, $0-48
	START

rows:
	XORQ   R11, R11
	KXNORW K0, K0, K1

columns:
	LEAQ     64(R11), AX
	CMPQ     AX, R10
	JLE      whole
	KSHIFTRW $8, K1, K1  // only eight columns are left

whole:
	STARTSUMS

sum:
	VMOVUPS.Z (AX), K1, Z8
	EACH(ADDZ, Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7)
	NEXTVALUE
	JNE       sum

	LEAQ (DI)(R11*1), AX
	EACH(STOREZ, Z0, Z1, Z2, Z3, Z4, Z5, Z6, Z7)
	ADDQ $64, R11
	CMPQ R11, R10
	JLT  columns
	NEXTROWS
	JNZ  rows
	VZEROUPPER
	RET
