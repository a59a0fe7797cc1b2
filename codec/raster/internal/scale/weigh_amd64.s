//go:build !purego

#include "go_asm.h"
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

// Every product and sum is a whole number that a float64 holds exactly.

// TAP sets AX to its first sum, BX to its first weight and R11 to the end of those.
#define TAP \
	MOVLQSX tap_first(DX), AX; \
	IMULQ   R9, AX;            \
	LEAQ    (SI)(AX*4), AX;    \
	MOVLQSX tap_from(DX), BX;  \
	MOVLQSX tap_to(DX), R11;   \
	VXORPD  Y0, Y0, Y0

#define MULTIPLY \
	VCVTDQ2PD (AX), Y2;   \
	VMULPD    Y1, Y2, Y2; \
	VADDPD    Y2, Y0, Y0

// EMIT leaves the zero flag set after the last tap.
#define EMIT \
	VADDPD      Y14, Y0, Y0;    \
	VMULPD      Y15, Y0, Y0;    \
	VCVTTPD2DQY Y0, X0;         \
	VPACKSSDW   X0, X0, X0;     \
	VPACKUSWB   X0, X0, X0;     \
	VMOVD       X0, (DI);       \
	ADDQ        R9, DI;         \
	ADDQ        $tap__size, DX; \
	DECQ        CX

// PRODUCTS leaves in y four numbers that add up to the total of tap i, for a single channel.
#define PRODUCTS(i, y, more, done) \
	MOVLQSX   (i*tap__size+tap_first)(DX), AX; \
	MOVLQSX   (i*tap__size+tap_from)(DX), BX;  \
	VCVTDQ2PD (R8)(BX*4), Y1;                  \
	VCVTDQ2PD (SI)(AX*4), y;                   \
	VMULPD    Y1, y, y;                        \
more:                                          \
	ADDQ      $4, BX;                          \
	CMPL      BX, (i*tap__size+tap_to)(DX);    \
	JGE       done;                            \
	ADDQ      $4, AX;                          \
	VCVTDQ2PD (R8)(BX*4), Y1;                  \
	VCVTDQ2PD (SI)(AX*4), Y2;                  \
	VMULPD    Y1, Y2, Y2;                      \
	VADDPD    Y2, y, y;                        \
	JMP       more;                            \
done:

// func weighVectors(out *uint8, sums *int32, taps *tap, count int, weights *int32, channels int, bias, reciprocal float64)
TEXT ·weighVectors(SB), NOSPLIT, $0-64
	MOVQ         out+0(FP), DI
	MOVQ         sums+8(FP), SI
	MOVQ         taps+16(FP), DX
	MOVQ         count+24(FP), CX
	MOVQ         weights+32(FP), R8
	MOVQ         channels+40(FP), R9
	VBROADCASTSD bias+48(FP), Y14
	VBROADCASTSD reciprocal+56(FP), Y15
	CMPQ         R9, $1
	JEQ          four

pixel:
	TAP

channels:
	VPBROADCASTD (R8)(BX*4), X1
	VCVTDQ2PD    X1, Y1
	MULTIPLY
	LEAQ         (AX)(R9*4), AX
	INCQ         BX
	CMPQ         BX, R11
	JLT          channels
	EMIT
	JNZ          pixel
	VZEROUPPER
	RET

four:
	CMPQ       CX, $4
	JLE        sample
	PRODUCTS(0, Y4, more0, done0)
	PRODUCTS(1, Y5, more1, done1)
	PRODUCTS(2, Y6, more2, done2)
	PRODUCTS(3, Y7, more3, done3)
	VHADDPD    Y5, Y4, Y4
	VHADDPD    Y7, Y6, Y6
	VPERM2F128 $0x21, Y6, Y4, Y5
	VBLENDPD   $0xc, Y6, Y4, Y4
	VADDPD     Y5, Y4, Y0
	EMIT
	ADDQ       $3, DI
	ADDQ       $(3*tap__size), DX
	SUBQ       $3, CX
	JMP        four

sample:
	TAP

neighbours:
	VCVTDQ2PD    (R8)(BX*4), Y1
	MULTIPLY
	ADDQ         $16, AX
	ADDQ         $4, BX
	CMPQ         BX, R11
	JLT          neighbours
	VEXTRACTF128 $1, Y0, X1
	VADDPD       X1, X0, X0
	VUNPCKHPD    X0, X0, X1
	VADDPD       X1, X0, X0
	EMIT
	JNZ          sample
	VZEROUPPER
	RET
