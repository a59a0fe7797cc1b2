//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func widenVectors(sums *int32, row *uint8, taps *tap, count int, weights *int32, channels int, gather *[2][16]uint8)
TEXT ·widenVectors(SB), NOSPLIT, $0-56
	MOVQ    sums+0(FP), DI
	MOVQ    row+8(FP), SI
	MOVQ    taps+16(FP), DX
	MOVQ    count+24(FP), CX
	MOVQ    weights+32(FP), R8
	MOVQ    channels+40(FP), R9
	MOVQ    gather+48(FP), AX
	VMOVDQU (AX), X6
	VMOVDQU 16(AX), X7
	MOVLQSX tap_from(DX), BX
	LEAQ    (R8)(BX*4), R8   // each tap has four weights

pixel:
	MOVL      tap_first(DX), AX
	IMULL     R9, AX
	VMOVDQU   (SI)(AX*1), X0
	VMOVDQU   (R8), X2
	VPACKSSDW X2, X2, X2
	VPSHUFD   $0x55, X2, X3
	VPSHUFD   $0, X2, X2
	VPSHUFB   X7, X0, X1
	VPSHUFB   X6, X0, X0
	VPMADDWD  X2, X0, X0
	VPMADDWD  X3, X1, X1
	VPADDD    X1, X0, X0
	VMOVDQU   X0, (DI)
	LEAQ      (DI)(R9*4), DI
	ADDQ      $16, R8
	ADDQ      $tap__size, DX
	DECQ      CX
	JNZ       pixel
	RET

// EIGHT leaves eight outputs in y.
#define EIGHT(offset, y) \
	VPMULLD offset(R8)(AX*4), Y8, y;    \
	VPMULLD offset(R9)(AX*4), Y9, Y2;   \
	VPMULLD offset(R10)(AX*4), Y10, Y3; \
	VPMULLD offset(R11)(AX*4), Y11, Y4; \
	VPADDD  Y2, y, y;                   \
	VPADDD  Y4, Y3, Y3;                 \
	VPADDD  Y12, y, y;                  \
	VPADDD  Y3, y, y;                   \
	VPSRAD  $(2*const_weightBits), y, y

// func blendVectors(out *uint8, n int, rows *[4][]int32, weights *[4]int32)
TEXT ·blendVectors(SB), NOSPLIT, $0-32
	MOVQ         out+0(FP), DI
	MOVQ         n+8(FP), CX
	MOVQ         rows+16(FP), SI
	MOVQ         weights+24(FP), DX
	MOVQ         (SI), R8
	MOVQ         24(SI), R9
	MOVQ         48(SI), R10
	MOVQ         72(SI), R11
	VPBROADCASTD (DX), Y8
	VPBROADCASTD 4(DX), Y9
	VPBROADCASTD 8(DX), Y10
	VPBROADCASTD 12(DX), Y11
	MOVL         $(1<<(2*const_weightBits-1)), AX
	VMOVD        AX, X12
	VPBROADCASTD X12, Y12
	XORQ         AX, AX

sixteen:
	EIGHT(0, Y0)
	EIGHT(32, Y1)
	VPACKSSDW    Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKUSWB    X1, X0, X0
	VPSHUFD      $0xd8, X0, X0
	VMOVDQU      X0, (DI)(AX*1)
	ADDQ         $16, AX
	CMPQ         AX, CX
	JB           sixteen
	VZEROUPPER
	RET
