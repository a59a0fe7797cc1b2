//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// These pick red and green from four pixels of three channels, and of four, as 16 bits each.
DATA picks<>+0(SB)/8, $0x8004800380018000
DATA picks<>+8(SB)/8, $0x800a800980078006
DATA picks<>+16(SB)/8, $0x8005800480018000
DATA picks<>+24(SB)/8, $0x800d800c80098008

// This interleaves four samples each of red, green and blue.
DATA picks<>+32(SB)/8, $0x0602090501080400
DATA picks<>+40(SB)/8, $0x808080800b07030a
GLOBL picks<>(SB), RODATA|NOPTR, $48

#define SPREAD(value, x, y) \
	MOVL         $(value), AX; \
	VMOVD        AX, x;        \
	VPBROADCASTD x, y

// func toPlanesVectors(y, cb, cr, src *uint8, n, channels int)
TEXT ·toPlanesVectors(SB), NOSPLIT, $0-48
	MOVQ           y+0(FP), R8
	MOVQ           cb+8(FP), R9
	MOVQ           cr+16(FP), R10
	MOVQ           src+24(FP), SI
	MOVQ           n+32(FP), CX
	MOVQ           channels+40(FP), DX
	LEAQ           picks<>(SB), BX
	LEAQ           -6(DX)(DX*1), AX
	VBROADCASTI128 (BX)(AX*8), Y6
	SPREAD(2, X7, Y7)
	VPADDD         Y6, Y7, Y7       // picks blue and green

	// Weights must fit in 16 bits. So green's in Y is shared, and those of chroma are negated.
	SPREAD(const_yRed|const_yGreen<<15, X8, Y8)
	SPREAD(const_yBlue|const_yGreen<<15, X9, Y9)
	SPREAD(const_cbRed|const_cbGreen<<16, X10, Y10)
	SPREAD(const_crBlue|const_crGreen<<16, X11, Y11)
	SPREAD(const_half, X12, Y12)
	SPREAD(const_chromaBias, X13, Y13)
	XORQ AX, AX

eight:
	VMOVDQU      (SI), X0
	VINSERTI128  $1, (SI)(DX*4), Y0, Y0
	VPSHUFB      Y7, Y0, Y1
	VPSHUFB      Y6, Y0, Y0
	VPMADDWD     Y8, Y0, Y2
	VPMADDWD     Y9, Y1, Y3
	VPADDD       Y3, Y2, Y2
	VPADDD       Y12, Y2, Y2
	VPMADDWD     Y10, Y0, Y3
	VPMADDWD     Y12, Y1, Y4
	VPADDD       Y4, Y3, Y3
	VPSUBD       Y3, Y13, Y3
	VPMADDWD     Y11, Y1, Y4
	VPMADDWD     Y12, Y0, Y5
	VPADDD       Y5, Y4, Y4
	VPSUBD       Y4, Y13, Y4
	VPSRLD       $16, Y2, Y2
	VPSRLD       $16, Y3, Y3
	VPSRLD       $16, Y4, Y4
	VPACKSSDW    Y3, Y2, Y2
	VPACKSSDW    Y4, Y4, Y4
	VPACKUSWB    Y4, Y2, Y2
	VEXTRACTI128 $1, Y2, X3
	VPUNPCKLDQ   X3, X2, X0
	VPUNPCKHDQ   X3, X2, X1
	VMOVQ        X0, (R8)(AX*1)
	VMOVHPS      X0, (R9)(AX*1)
	VMOVQ        X1, (R10)(AX*1)
	LEAQ         (SI)(DX*8), SI
	ADDQ         $8, AX
	CMPQ         AX, CX
	JB           eight
	VZEROUPPER
	RET

// func toRGBVectors(dst, y, cb, cr *uint8, n int, m *Matrix)
TEXT ·toRGBVectors(SB), NOSPLIT, $0-48
	MOVQ           dst+0(FP), DI
	MOVQ           y+8(FP), R8
	MOVQ           cb+16(FP), R9
	MOVQ           cr+24(FP), R10
	MOVQ           n+32(FP), CX
	MOVQ           m+40(FP), DX
	VPBROADCASTD   Matrix_black(DX), Y6
	VPBROADCASTD   Matrix_y(DX), Y7
	VPBROADCASTD   Matrix_rCr(DX), Y8
	VPBROADCASTD   Matrix_gCb(DX), Y9
	VPBROADCASTD   Matrix_gCr(DX), Y10
	VPBROADCASTD   Matrix_bCb(DX), Y11
	SPREAD(const_half, X12, Y12)
	SPREAD(128, X13, Y13)
	VBROADCASTI128 picks<>+32(SB), Y14
	XORQ           AX, AX

eight:
	VPMOVZXBD    (R8)(AX*1), Y0
	VPMOVZXBD    (R9)(AX*1), Y1
	VPMOVZXBD    (R10)(AX*1), Y2
	VPSUBD       Y6, Y0, Y0
	VPSUBD       Y13, Y1, Y1
	VPSUBD       Y13, Y2, Y2
	VPMULLD      Y7, Y0, Y0
	VPADDD       Y12, Y0, Y0
	VPMULLD      Y8, Y2, Y3
	VPMULLD      Y9, Y1, Y4
	VPMULLD      Y10, Y2, Y2
	VPMULLD      Y11, Y1, Y5
	VPADDD       Y0, Y3, Y3
	VPSUBD       Y4, Y0, Y4
	VPSUBD       Y2, Y4, Y4
	VPADDD       Y0, Y5, Y5
	VPSRAD       $16, Y3, Y3
	VPSRAD       $16, Y4, Y4
	VPSRAD       $16, Y5, Y5
	VPACKSSDW    Y4, Y3, Y3
	VPACKSSDW    Y5, Y5, Y5
	VPACKUSWB    Y5, Y3, Y3
	VPSHUFB      Y14, Y3, Y3
	VEXTRACTI128 $1, Y3, X4
	VMOVDQU      X3, (DI)
	VMOVQ        X4, 12(DI)
	VPEXTRD      $2, X4, 20(DI)
	ADDQ         $24, DI
	ADDQ         $8, AX
	CMPQ         AX, CX
	JB           eight
	VZEROUPPER
	RET
