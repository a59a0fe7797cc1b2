#include "textflag.h"

// Registers:
//   DI  next distance     SI  next row number    BX  column
//   DX  query             CX  size               AX  offset within a value
//   R8 to R15  the eight rows of a group
//   X12 last row          Y13 words of 1         Y14 scale    Y15 floats of 1

#define EACH(STEP) \
	STEP(0, R8, Y0);  STEP(2, R9, Y1);   STEP(4, R10, Y2);  STEP(6, R11, Y3); \
	STEP(8, R12, Y4); STEP(10, R13, Y5); STEP(12, R14, Y6); STEP(14, R15, Y7)

#define NUMBER(at, row, sum) MOVWLZX at(SI), row
#define START(at, row, sum)  IMULQ CX, row; ADDQ BX, row; VPXOR sum, sum, sum
#define ADD32(at, row, sum)  VPSADBW (row)(AX*1), Y8, Y9; VPADDD Y9, sum, sum
#define ADD16(at, row, sum)  VPSADBW (row)(AX*1), X8, X9; VPADDD Y9, sum, sum

// FOLD leaves in each half of a the sums of that half of a, b, c and d.
#define FOLD(a, b, c, d) \
	VPACKUSDW b, a, a; \
	VPACKUSDW d, c, c; \
	VPACKUSDW c, a, a; \
	VPMADDWD  Y13, a, a

#define BYTES(a, b, c, d, x) \
	VPINSRB $0, (BX)(a*1), X7, x; \
	VPINSRB $4, (BX)(b*1), x, x;  \
	VPINSRB $8, (BX)(c*1), x, x;  \
	VPINSRB $12, (BX)(d*1), x, x

#define WORDS(a, b, c, d, x) \
	VMOVD   (BX)(a*4), x;        \
	VPINSRD $1, (BX)(b*4), x, x; \
	VPINSRD $2, (BX)(c*4), x, x; \
	VPINSRD $3, (BX)(d*4), x, x

// func sadVector(dst *float32, query, column *byte, rows *uint16, n, size, last int, scale float32) bool
TEXT ·sadVector(SB), NOSPLIT, $8-65
	MOVQ         dst+0(FP), DI
	MOVQ         query+8(FP), DX
	MOVQ         column+16(FP), BX
	MOVQ         rows+24(FP), SI
	MOVQ         n+32(FP), AX
	LEAQ         (SI)(AX*2), AX
	MOVQ         AX, end-8(SP)
	MOVQ         size+40(FP), CX
	MOVQ         last+48(FP), AX
	VMOVQ        AX, X12
	VPBROADCASTW X12, X12
	VPCMPEQW     Y11, Y11, Y11
	VPABSW       Y11, Y13
	VPABSD       Y11, Y15
	VCVTDQ2PS    Y15, Y15
	VPABSB       Y11, Y11                // bytes of 1
	VBROADCASTSS scale+56(FP), Y14
	VPXOR        Y7, Y7, Y7
	VPINSRB      $0, (DX), X7, X10
	VPBROADCASTD X10, Y10                // a query of one byte

group:
	VMOVDQU  (SI), X0
	VPSUBUSW X12, X0, X0
	VPTEST   X0, X0
	JNZ      outside
	EACH(NUMBER)
	CMPQ     CX, $4
	JLT      one
	JEQ      four

	EACH(START)
	MOVQ  CX, AX
	TESTQ $16, CX
	JZ    chunk
	SUBQ    $16, AX
	VMOVDQU (DX)(AX*1), X8
	EACH(ADD16)
	JMP     more

chunk:
	SUBQ    $32, AX
	VMOVDQU (DX)(AX*1), Y8
	EACH(ADD32)

more:
	TESTQ      AX, AX
	JNZ        chunk
	FOLD(Y0, Y1, Y2, Y3)
	FOLD(Y4, Y5, Y6, Y7)
	VPERM2I128 $0x21, Y4, Y0, Y1
	VPBLENDD   $0xf0, Y4, Y0, Y0
	VPADDD     Y1, Y0, Y0
	JMP        store

four:
	WORDS(R8, R9, R10, R11, X0)
	WORDS(R12, R13, R14, R15, X1)
	VINSERTI128  $1, X1, Y0, Y0
	VPBROADCASTD (DX), Y8
	VPMINUB      Y8, Y0, Y1
	VPMAXUB      Y8, Y0, Y0
	VPSUBB       Y1, Y0, Y0
	VPMADDUBSW   Y11, Y0, Y0
	VPMADDWD     Y13, Y0, Y0
	JMP          store

one:
	BYTES(R8, R9, R10, R11, X0)
	BYTES(R12, R13, R14, R15, X1)
	VINSERTI128 $1, X1, Y0, Y0
	VPSUBD      Y10, Y0, Y0
	VPABSD      Y0, Y0

store:
	VCVTDQ2PS Y0, Y0
	VMULPS    Y14, Y0, Y0
	VMINPS    Y15, Y0, Y0
	VMOVUPS   Y0, (DI)
	ADDQ      $32, DI
	ADDQ      $16, SI
	CMPQ      SI, end-8(SP)
	JNE       group
	MOVB      $1, ret+64(FP)
	VZEROUPPER
	RET

outside:
	MOVB $0, ret+64(FP)
	VZEROUPPER
	RET
