//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The assembler lacks MLA: d += n * m, on four 32-bit lanes.
#define MLA(d, n, m) WORD $(0x4ea09400 | ((m)<<16) | ((n)<<5) | (d))

// func accumulateVectors(sums *int32, row *uint8, n int, weight int32)
TEXT ·accumulateVectors(SB), NOSPLIT, $0-28
	MOVD sums+0(FP), R0
	MOVD row+8(FP), R1
	MOVD n+16(FP), R2
	MOVW weight+24(FP), R3
	VDUP R3, V16.S4

loop:
	VLD1.P 16(R1), [V4.B16]
	VLD1   (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VUXTL2 V4.B16, V6.H8
	VUXTL  V4.B8, V4.H8
	VUXTL2 V4.H8, V5.S4
	VUXTL  V4.H4, V4.S4
	VUXTL2 V6.H8, V7.S4
	VUXTL  V6.H4, V6.S4
	MLA(0, 4, 16)
	MLA(1, 5, 16)
	MLA(2, 6, 16)
	MLA(3, 7, 16)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	SUBS   $16, R2
	BNE    loop
	RET

// Nor has it these, on 64-bit lanes.
#define SMLAL(d, n, m) WORD $(0x0ea08000 | ((m)<<16) | ((n)<<5) | (d))
#define SMLAL2(d, n, m) WORD $(0x4ea08000 | ((m)<<16) | ((n)<<5) | (d))
#define MEAN(v) \
	WORD $(0x4e61d800 | ((v)<<5) | (v));            \ // SCVTF
	WORD $(0x4e60d400 | (14<<16) | ((v)<<5) | (v)); \ // FADD V14
	WORD $(0x6e60dc00 | (15<<16) | ((v)<<5) | (v)); \ // FMUL V15
	WORD $(0x4ee1b800 | ((v)<<5) | (v))               // FCVTZS

// TAP sets R6 to its first sum, R7 to its first weight and R8 to the end of those.
#define TAP \
	MOVW  tap_first(R2), R6; \
	MADD  R9, R1, R6, R6;    \
	MOVW  tap_from(R2), R7;  \
	MOVW  tap_to(R2), R8;    \
	ADD   R7<<2, R4, R7;     \
	ADD   R8<<2, R4, R8;     \
	VMOVI $0, V0.B16;        \
	VMOVI $0, V1.B16

// EMIT leaves the zero flag set after the last tap.
#define EMIT \
	MEAN(0);                     \
	MEAN(1);                     \
	VUZP1 V1.S4, V0.S4, V0.S4;   \
	WORD  $0x0e614800;           \ // SQXTN V0.4H, V0.4S
	WORD  $0x2e212800;           \ // SQXTUN V0.8B, V0.8H
	FMOVS F0, (R0);              \
	ADD   R5, R0;                \
	ADD   $tap__size, R2;        \
	SUBS  $1, R3

// func weighVectors(out *uint8, sums *int32, taps *tap, count int, weights *int32, channels int, bias, reciprocal float64)
TEXT ·weighVectors(SB), NOSPLIT, $0-64
	MOVD  out+0(FP), R0
	MOVD  sums+8(FP), R1
	MOVD  taps+16(FP), R2
	MOVD  count+24(FP), R3
	MOVD  weights+32(FP), R4
	MOVD  channels+40(FP), R5
	FMOVD bias+48(FP), F14
	FMOVD reciprocal+56(FP), F15
	VDUP  V14.D[0], V14.D2
	VDUP  V15.D[0], V15.D2
	LSL   $2, R5, R9
	CMP   $1, R5
	BEQ   sample

pixel:
	TAP

channels:
	VLD1R.P 4(R7), [V2.S4]
	VLD1    (R6), [V3.S4]
	ADD     R9, R6
	SMLAL(0, 2, 3)
	SMLAL2(1, 2, 3)
	CMP     R8, R7
	BLO     channels
	EMIT
	BNE     pixel
	RET

sample:
	TAP

neighbours:
	VLD1.P 16(R7), [V2.S4]
	VLD1.P 16(R6), [V3.S4]
	SMLAL(0, 2, 3)
	SMLAL2(0, 2, 3)
	CMP    R8, R7
	BLO    neighbours
	VADDP  V0.D2, V0.D2, V0.D2
	EMIT
	BNE    sample
	RET
