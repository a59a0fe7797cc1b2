#include "textflag.h"

// The loop waits for memory, so AVX-512 would add nothing. It uses these registers:
//   DI  next sum     SI  query      R8  width   DX  rows   R9  next pick   R10 picks left
//   R11 ahead        AX  this row   BX  the row ahead      CX  values done

#define PRODUCTS(offset, sum) \
	VPMOVSXBW offset(AX)(CX*1), Y2;          \
	VPMADDWD  (2*offset)(SI)(CX*2), Y2, Y2;  \
	VPADDD    Y2, sum, sum

// func rowDotsVector(dst *int32, query *int16, width int, rows *int8, picks *uint16, count, ahead int)
TEXT ·rowDotsVector(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ query+8(FP), SI
	MOVQ width+16(FP), R8
	MOVQ rows+24(FP), DX
	MOVQ picks+32(FP), R9
	MOVQ count+40(FP), R10
	MOVQ ahead+48(FP), R11

row:
	LEAQ    -1(R10), BX
	CMPQ    BX, R11
	CMOVQGT R11, BX
	MOVWQZX (R9), AX
	MOVWQZX (R9)(BX*2), BX
	IMULQ   R8, AX
	IMULQ   R8, BX
	ADDQ    DX, AX
	ADDQ    DX, BX
	XORQ    CX, CX
	VPXOR   Y0, Y0, Y0
	VPXOR   Y1, Y1, Y1

values:
	PREFETCHT0 (BX)(CX*1)
	PRODUCTS(0, Y0)
	PRODUCTS(16, Y1)
	PRODUCTS(32, Y0)
	PRODUCTS(48, Y1)
	ADDQ       $64, CX
	CMPQ       CX, R8
	JLT        values

	VPADDD       Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPADDD       X1, X0, X0
	VMOVD        X0, (DI)
	ADDQ         $4, DI
	ADDQ         $2, R9
	DECQ         R10
	JNZ          row
	VZEROUPPER
	RET
