#include "textflag.h"

// ADD adds Y15 times eight values of b to a sum, rounding the product first.
#define ADD(offset, sum) \
	VMULPS offset(AX), Y15, Y14; \
	VADDPS Y14, sum, sum

// START points AX at the first row of b, at column offset R11.
#define START \
	LEAQ (DX)(R11*1), AX; \
	XORQ CX, CX

#define NEXT(loop) \
	ADDQ R10, AX; \
	INCQ CX;      \
	CMPQ CX, R9;  \
	JLT  loop

// func multiplyAVX2(dst, a, b *float32, rows, inner, columns int)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ rows+24(FP), R8
	MOVQ inner+32(FP), R9
	MOVQ columns+40(FP), R10
	SHLQ $2, R10

row:
	XORQ R11, R11

wide: // 48 columns at a time, while there are that many
	LEAQ   192(R11), BX
	CMPQ   BX, R10
	JGT    narrow
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	VXORPS Y4, Y4, Y4
	VXORPS Y5, Y5, Y5
	START

wideSum:
	VBROADCASTSS (SI)(CX*4), Y15
	ADD(0, Y0)
	ADD(32, Y1)
	ADD(64, Y2)
	ADD(96, Y3)
	ADD(128, Y4)
	ADD(160, Y5)
	NEXT(wideSum)
	VMOVUPS      Y0, 0(DI)
	VMOVUPS      Y1, 32(DI)
	VMOVUPS      Y2, 64(DI)
	VMOVUPS      Y3, 96(DI)
	VMOVUPS      Y4, 128(DI)
	VMOVUPS      Y5, 160(DI)
	ADDQ         $192, DI
	MOVQ         BX, R11
	JMP          wide

narrow: // then 8 at a time
	CMPQ   R11, R10
	JGE    nextRow
	VXORPS Y0, Y0, Y0
	START

narrowSum:
	VBROADCASTSS (SI)(CX*4), Y15
	ADD(0, Y0)
	NEXT(narrowSum)
	VMOVUPS      Y0, (DI)
	ADDQ         $32, DI
	ADDQ         $32, R11
	JMP          narrow

nextRow:
	LEAQ (SI)(R9*4), SI
	DECQ R8
	JNZ  row
	VZEROUPPER
	RET
