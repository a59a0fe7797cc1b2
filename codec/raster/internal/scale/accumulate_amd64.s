//go:build !purego

#include "textflag.h"

// func accumulateVectors(sums *int32, row *uint8, n int, weight int32)
TEXT ·accumulateVectors(SB), NOSPLIT, $0-28
	MOVQ         sums+0(FP), DI
	MOVQ         row+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVL         weight+24(FP), AX
	VMOVD        AX, X2
	VPBROADCASTD X2, Y2
	XORQ         AX, AX

loop:
	VPMOVZXBD (SI)(AX*1), Y0
	VPMOVZXBD 8(SI)(AX*1), Y1
	VPMULLD   Y2, Y0, Y0
	VPMULLD   Y2, Y1, Y1
	VPADDD    (DI)(AX*4), Y0, Y0
	VPADDD    32(DI)(AX*4), Y1, Y1
	VMOVDQU   Y0, (DI)(AX*4)
	VMOVDQU   Y1, 32(DI)(AX*4)
	ADDQ      $16, AX
	CMPQ      AX, CX
	JB        loop
	VZEROUPPER
	RET
