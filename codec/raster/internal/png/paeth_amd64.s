//go:build !purego

#include "textflag.h"

// func addPaethVectors(dst, src, above *byte, n, step int)
TEXT ·addPaethVectors(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ above+16(FP), DX
	MOVQ n+24(FP), CX
	MOVQ step+32(FP), BX

	MOVQ      BX, AX
	NEGQ      AX
	VPMOVZXBW (DI)(AX*1), X0 // left
	VPMOVZXBW (DX)(AX*1), X2 // corner
	XORQ      AX, AX

pixel:
	VPMOVZXBW (DX)(AX*1), X1 // above
	VPMOVZXBW (SI)(AX*1), X7
	VPADDW    X2, X2, X3
	VPADDW    X2, X3, X3
	VPSUBW    X1, X3, X3
	VPSUBW    X0, X3, X3     // pivot
	VPMINSW   X0, X1, X4     // low
	VPMAXSW   X0, X1, X5     // high
	VPCMPGTW  X3, X5, X6     // high > pivot
	VPCMPGTW  X4, X3, X3     // pivot > low
	VPBLENDVB X6, X2, X4, X4
	VPBLENDVB X3, X4, X5, X0
	VPADDB    X7, X0, X0
	VPACKUSWB X0, X0, X3
	VMOVQ     X3, (DI)(AX*1)
	VMOVDQA   X1, X2
	ADDQ      BX, AX
	CMPQ      AX, CX
	JB        pixel
	RET
