//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// BUTTERFLY works on Y0 to Y3. Y14 holds cosineLessOne and Y15 the sine less one.
#define BUTTERFLY \
	VPADDW  Y2, Y0, Y4;  \
	VPSUBW  Y2, Y0, Y5;  \
	VPMULHW Y14, Y1, Y6; \
	VPMULHW Y15, Y3, Y7; \
	VPADDW  Y3, Y1, Y8;  \
	VPADDW  Y7, Y6, Y6;  \
	VPADDW  Y8, Y6, Y6;  \
	VPMULHW Y15, Y1, Y7; \
	VPMULHW Y14, Y3, Y8; \
	VPSUBW  Y3, Y1, Y9;  \
	VPSUBW  Y8, Y7, Y7;  \
	VPADDW  Y9, Y7, Y7;  \
	VPADDW  Y6, Y4, Y0;  \
	VPADDW  Y7, Y5, Y1;  \
	VPSUBW  Y7, Y5, Y2;  \
	VPSUBW  Y6, Y4, Y3

// TRANSPOSE turns each of the four blocks in Y0 to Y3.
#define TRANSPOSE \
	VPUNPCKLWD  Y1, Y0, Y4;  \
	VPUNPCKLWD  Y3, Y2, Y5;  \
	VPUNPCKHWD  Y1, Y0, Y6;  \
	VPUNPCKHWD  Y3, Y2, Y7;  \
	VPUNPCKLDQ  Y5, Y4, Y8;  \
	VPUNPCKHDQ  Y5, Y4, Y9;  \
	VPUNPCKLDQ  Y7, Y6, Y10; \
	VPUNPCKHDQ  Y7, Y6, Y11; \
	VPUNPCKLQDQ Y10, Y8, Y0; \
	VPUNPCKHQDQ Y10, Y8, Y1; \
	VPUNPCKLQDQ Y11, Y9, Y2; \
	VPUNPCKHQDQ Y11, Y9, Y3

#define SPREAD(value, x, y) \
	MOVL         $(value), AX; \
	VMOVD        AX, x;        \
	VPBROADCASTW x, y

// func transformVectors(s *strip)
TEXT ·transformVectors(SB), NOSPLIT, $0-8
	MOVQ    s+0(FP), SI
	SPREAD(const_cosineLessOne, X14, Y14)
	SPREAD(const_sine, X15, Y15)
	SPREAD(4, X13, Y13)
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VMOVDQU 64(SI), Y2
	VMOVDQU 96(SI), Y3
	BUTTERFLY
	TRANSPOSE
	VPADDW  Y13, Y0, Y0
	BUTTERFLY
	VPSRAW  $3, Y0, Y0
	VPSRAW  $3, Y1, Y1
	VPSRAW  $3, Y2, Y2
	VPSRAW  $3, Y3, Y3
	TRANSPOSE
	VMOVDQU Y0, (SI)
	VMOVDQU Y1, 32(SI)
	VMOVDQU Y2, 64(SI)
	VMOVDQU Y3, 96(SI)
	VZEROUPPER
	RET

// ADDROW loads the samples in halves, as they were stored.
#define ADDROW(y) \
	VPMOVZXBW (y*const_pitch)(DI), X0;   \
	VPMOVZXBW (y*const_pitch+8)(DI), X1; \
	VPADDW    (y*32)(SI), X0, X0;        \
	VPADDW    (y*32+16)(SI), X1, X1;     \
	VPACKUSWB X1, X0, X0;                \
	VMOVDQU   X0, (y*const_pitch)(DI);   \
	VMOVDQU   X2, (y*32)(SI);            \
	VMOVDQU   X2, (y*32+16)(SI)

// func addStripVectors(dst *rows, s *strip)
TEXT ·addStripVectors(SB), NOSPLIT, $0-16
	MOVQ  dst+0(FP), DI
	MOVQ  s+8(FP), SI
	VPXOR X2, X2, X2
	ADDROW(0)
	ADDROW(1)
	ADDROW(2)
	ADDROW(3)
	RET

// func subblockVectors(w *surround, residuals *block, pick *[16]uint8, mode int)
TEXT ·subblockVectors(SB), NOSPLIT, $0-32
	MOVQ w+0(FP), DI
	MOVQ residuals+8(FP), SI
	MOVQ pick+16(FP), DX
	MOVQ mode+24(FP), CX
	LEAQ ·shuffles(SB), BX

	// X0 is the edge. Every load lies within one earlier store.
	VPXOR   X7, X7, X7
	VMOVD   1(DI), X0
	VPINSRD $1, 5(DI), X0, X0
	VPSLLDQ $6, X0, X0
	VPINSRB $5, (DI), X0, X0
	VPINSRB $4, const_pitch(DI), X0, X0
	VPINSRB $3, (2*const_pitch)(DI), X0, X0
	VPINSRB $2, (3*const_pitch)(DI), X0, X0
	VPINSRB $1, (4*const_pitch)(DI), X0, X0
	VPINSRB $0, (4*const_pitch)(DI), X0, X0

	// X6 is the prediction that copies from the edge.
	VPSHUFB   (BX), X0, X1
	VPSHUFB   16(BX), X0, X2
	VPAVGB    X2, X1, X3
	VPXOR     X2, X1, X1
	VPCMPEQB  X5, X5, X5
	VPABSB    X5, X5
	VPAND     X5, X1, X1
	VPSUBB    X1, X3, X3     // the neighbours' mean, rounded down
	VPAVGB    X0, X3, X3
	VPAVGB    X0, X2, X2
	VMOVDQU   (DX), X4
	VPSHUFB   X4, X3, X3
	VPSHUFB   X4, X2, X2
	VPSLLW    $3, X4, X4     // half is now the top bit
	VPBLENDVB X4, X2, X3, X6

	// All modes are worked out, because a branch on the mode is seldom foreseen.
	VPSHUFB      32(BX), X0, X1
	VPSHUFB      48(BX), X0, X2
	VPSHUFB      64(BX), X0, X3
	VPSUBUSB     X3, X1, X4
	VPSUBUSB     X1, X3, X3
	VPADDUSB     X4, X2, X4
	VPSUBUSB     X3, X4, X4     // the gradient
	VPSADBW      X7, X1, X1
	VPSADBW      X7, X2, X2
	VPADDW       X2, X1, X1
	VPSHUFD      $0x4e, X1, X2
	VPADDW       X2, X1, X1     // four times the sum of eight
	VPSRLW       $4, X1, X1
	VPAVGW       X7, X1, X1
	VPBROADCASTB X1, X1         // flat
	VMOVD        CX, X2
	VPBROADCASTB X2, X2
	VPCMPEQB     X7, X2, X3
	VPCMPEQB     X5, X2, X2
	VPBLENDVB    X3, X1, X6, X6
	VPBLENDVB    X2, X4, X6, X6

	VMOVQ      (SI), X1
	VMOVHPS    32(SI), X1, X1
	VMOVQ      64(SI), X2
	VMOVHPS    96(SI), X2, X2
	VPUNPCKLBW X7, X6, X3
	VPUNPCKHBW X7, X6, X4
	VPADDW     X1, X3, X3
	VPADDW     X2, X4, X4
	VPACKUSWB  X4, X3, X3
	VMOVD      X3, (const_pitch+1)(DI)
	VPEXTRD    $1, X3, (2*const_pitch+1)(DI)
	VPEXTRD    $2, X3, (3*const_pitch+1)(DI)
	VPEXTRD    $3, X3, (4*const_pitch+1)(DI)
	RET
