//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// ROW transforms row v of the block at SI into the eight sums of out.
#define ROW(v, out) \
	VPBROADCASTD (16*v+0)(SI), out; \
	VPBROADCASTD (16*v+4)(SI), Y5;  \
	VPBROADCASTD (16*v+8)(SI), Y6;  \
	VPBROADCASTD (16*v+12)(SI), Y7; \
	VPMADDWD     Y8, out, out;      \
	VPMADDWD     Y9, Y5, Y5;        \
	VPMADDWD     Y10, Y6, Y6;       \
	VPMADDWD     Y11, Y7, Y7;       \
	VPADDD       Y5, out, out;      \
	VPADDD       Y7, Y6, Y6;        \
	VPADDD       Y12, out, out;     \
	VPADDD       Y6, out, out

// PAIR interleaves the 16-bit results of rows v and w in out.
#define PAIR(v, w, out) \
	ROW(v, out);                           \
	ROW(w, Y4);                            \
	VPSRLD   $const_rowShift, out, out;    \
	VPSLLD   $(16-const_rowShift), Y4, Y4; \
	VPBLENDW $0xaa, Y4, out, out

#define DEQUANTISE(at) \
	VMOVDQU at(SI), Y0;     \
	VPMULLW at(R8), Y0, Y0; \
	VMOVDQU Y0, at(SI)

// func idctAVX2(dst *uint8, stride int, blocks *int16, count int, steps *block, b *vectorBasis, side int)
TEXT ·idctAVX2(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ stride+8(FP), DX
	MOVQ blocks+16(FP), SI
	MOVQ count+24(FP), CX
	MOVQ steps+32(FP), R8
	MOVQ b+40(FP), R9
	MOVQ side+48(FP), R10

	VMOVDQU      (vectorBasis_rows+0)(R9), Y8
	VMOVDQU      (vectorBasis_rows+32)(R9), Y9
	VMOVDQU      (vectorBasis_rows+64)(R9), Y10
	VMOVDQU      (vectorBasis_rows+96)(R9), Y11
	MOVL         $const_rowBias, AX
	VMOVD        AX, X12
	VPBROADCASTD X12, Y12
	MOVL         $const_columnBias, AX
	VMOVD        AX, X13
	VPBROADCASTD X13, Y13
	VPXOR        Y14, Y14, Y14
	LEAQ         -1(R10), R11
	IMULQ        DX, R11       // the offset of the last row

block:
	DEQUANTISE(0)
	DEQUANTISE(32)
	DEQUANTISE(64)
	DEQUANTISE(96)
	PAIR(0, 2, Y0)
	PAIR(4, 6, Y1)
	PAIR(1, 3, Y2)
	PAIR(5, 7, Y3)
	VMOVDQU Y14, 0(SI)
	VMOVDQU Y14, 32(SI)
	VMOVDQU Y14, 64(SI)
	VMOVDQU Y14, 96(SI)

	// AX and BX walk towards each other from the first and last rows.
	MOVQ DI, AX
	LEAQ (DI)(R11*1), BX
	LEAQ vectorBasis_columns(R9), R12

rows:
	VPMADDWD     0(R12), Y0, Y4
	VPMADDWD     32(R12), Y1, Y5
	VPMADDWD     64(R12), Y2, Y6
	VPMADDWD     96(R12), Y3, Y7
	VPADDD       Y5, Y4, Y4
	VPADDD       Y7, Y6, Y6
	VPADDD       Y13, Y4, Y4
	VPSUBD       Y6, Y4, Y5
	VPADDD       Y6, Y4, Y4
	VPSRAD       $const_columnShift, Y4, Y4
	VPSRAD       $const_columnShift, Y5, Y5
	VPACKSSDW    Y5, Y4, Y4
	VEXTRACTI128 $1, Y4, X5
	VPACKUSWB    X5, X4, X4
	VPSHUFD      $0xd8, X4, X4
	VMOVQ        X4, (AX)
	VMOVHPS      X4, (BX)
	ADDQ         $128, R12
	ADDQ         DX, AX
	SUBQ         DX, BX
	CMPQ         AX, BX
	JB           rows

	ADDQ $128, SI
	ADDQ R10, DI
	DECQ CX
	JNZ  block
	VZEROUPPER
	RET
