//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define ROW  (2*const_maxBlock)
#define PAIR (4*const_maxBlock)

// TERMS adds two terms to the sums of a row. Y4 holds their rows of b.
#define TERMS(row, sums) \
	VPBROADCASTD (row*ROW)(R11), Y5; \
	VPMADDWD     Y4, Y5, Y5;         \
	VPADDD       Y5, sums, sums

// STORE writes a row and the next.
#define STORE(row, first, second) \
	VPSRAD       X7, first, first;           \
	VPSRAD       X7, second, second;         \
	VPACKSSDW    second, first, Y5;          \
	VPERMQ       $0xd8, Y5, Y5;              \
	VMOVDQU      X5, (row*ROW)(DI)(AX*2);    \
	VEXTRACTI128 $1, Y5, ((row+1)*ROW)(DI)(AX*2)

// func multiplyVectors(out, a *matrix, b *woven, rows, terms, columns, shift int)
TEXT ·multiplyVectors(SB), NOSPLIT, $0-56
	MOVQ     out+0(FP), DI
	MOVQ     a+8(FP), SI
	MOVQ     b+16(FP), BX
	MOVQ     rows+24(FP), R8
	MOVQ     terms+32(FP), R9
	MOVQ     columns+40(FP), R10
	MOVQ     shift+48(FP), AX
	VMOVQ    AX, X7
	VPCMPEQD Y6, Y6, Y6
	VPSRLD   $31, Y6, Y6
	VPSLLD   X7, Y6, Y6
	VPSRLD   $1, Y6, Y6          // the half that rounds

fourRows:
	XORQ AX, AX

eightColumns:
	VMOVDQA Y6, Y0
	VMOVDQA Y6, Y1
	VMOVDQA Y6, Y2
	VMOVDQA Y6, Y3
	MOVQ    SI, R11
	LEAQ    (BX)(AX*4), R12
	MOVQ    R9, CX

twoTerms:
	VMOVDQU (R12), Y4
	TERMS(0, Y0)
	TERMS(1, Y1)
	TERMS(2, Y2)
	TERMS(3, Y3)
	ADDQ    $4, R11
	ADDQ    $PAIR, R12
	SUBQ    $2, CX
	JG      twoTerms

	STORE(0, Y0, Y1)
	STORE(2, Y2, Y3)
	ADDQ $const_lanes, AX
	CMPQ AX, R10
	JL   eightColumns

	ADDQ $(4*ROW), SI
	ADDQ $(4*ROW), DI
	SUBQ $4, R8
	JG   fourRows
	VZEROUPPER
	RET
