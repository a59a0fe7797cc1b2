//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Instructions that the assembler lacks, on register numbers. Those that end in H work on
// eight 16-bit lanes, and those in B on sixteen bytes. Half picks the lower (0) or upper
// (1) eight bytes of the narrow register.
#define THREE(op, d, n, m)    WORD $(op | (m)<<16 | (n)<<5 | (d))
#define SQDMULHH(d, n, m)     THREE(0x4e60b400, d, n, m)
#define UHADDB(d, n, m)       THREE(0x6e200400, d, n, m)
#define URHADDB(d, n, m)      THREE(0x6e201400, d, n, m)
#define UQADDB(d, n, m)       THREE(0x6e200c00, d, n, m)
#define UQSUBB(d, n, m)       THREE(0x6e202c00, d, n, m)
#define SSHRH(d, n, s)        WORD $(0x4f000400 | (32-(s))<<16 | (n)<<5 | (d))
#define SQXTUN(half, d, n)    WORD $(0x2e212800 | (half)<<30 | (n)<<5 | (d))

// BUTTERFLY works on V0 to V3. The multiplication doubles, so V31 holds half the sine.
#define BUTTERFLY \
	VADD V2.H8, V0.H8, V4.H8; \
	VSUB V2.H8, V0.H8, V5.H8; \
	SQDMULHH(6, 1, 30);       \
	SQDMULHH(7, 3, 31);       \
	SSHRH(6, 6, 1);           \
	VADD V1.H8, V7.H8, V7.H8; \
	VADD V7.H8, V6.H8, V6.H8; \
	SQDMULHH(7, 1, 31);       \
	SQDMULHH(8, 3, 30);       \
	SSHRH(8, 8, 1);           \
	VSUB V3.H8, V7.H8, V7.H8; \
	VSUB V8.H8, V7.H8, V7.H8; \
	VADD V6.H8, V4.H8, V0.H8; \
	VADD V7.H8, V5.H8, V1.H8; \
	VSUB V7.H8, V5.H8, V2.H8; \
	VSUB V6.H8, V4.H8, V3.H8

// TRANSPOSE turns both blocks in V0 to V3.
#define TRANSPOSE \
	VTRN1 V1.H8, V0.H8, V4.H8; \
	VTRN2 V1.H8, V0.H8, V5.H8; \
	VTRN1 V3.H8, V2.H8, V6.H8; \
	VTRN2 V3.H8, V2.H8, V7.H8; \
	VTRN1 V6.S4, V4.S4, V0.S4; \
	VTRN1 V7.S4, V5.S4, V1.S4; \
	VTRN2 V6.S4, V4.S4, V2.S4; \
	VTRN2 V7.S4, V5.S4, V3.S4

// func transformVectors(s *strip)
TEXT ·transformVectors(SB), NOSPLIT, $0-8
	MOVD s+0(FP), R0
	MOVD $const_cosineLessOne, R1
	VDUP R1, V30.H8
	MOVD $(const_sine/2), R1
	VDUP R1, V31.H8
	MOVD $4, R1
	VDUP R1, V29.H8
	MOVD $2, R1

pair:
	FMOVQ (R0), F0
	FMOVQ 32(R0), F1
	FMOVQ 64(R0), F2
	FMOVQ 96(R0), F3
	BUTTERFLY
	TRANSPOSE
	VADD  V29.H8, V0.H8, V0.H8
	BUTTERFLY
	SSHRH(0, 0, 3)
	SSHRH(1, 1, 3)
	SSHRH(2, 2, 3)
	SSHRH(3, 3, 3)
	TRANSPOSE
	FMOVQ F0, (R0)
	FMOVQ F1, 32(R0)
	FMOVQ F2, 64(R0)
	FMOVQ F3, 96(R0)
	ADD   $16, R0
	SUBS  $1, R1
	BNE   pair
	RET

// ADDRESIDUALS adds V1 and V2 to the sixteen samples in V0.
#define ADDRESIDUALS \
	VUADDW  V0.B8, V1.H8, V1.H8;  \
	VUADDW2 V0.B16, V2.H8, V2.H8; \
	SQXTUN(0, 0, 1);              \
	SQXTUN(1, 0, 2)

// func addStripVectors(dst *rows, s *strip)
TEXT ·addStripVectors(SB), NOSPLIT, $0-16
	MOVD dst+0(FP), R0
	MOVD s+8(FP), R1
	MOVD $4, R2

row:
	FMOVQ (R0), F0
	VLD1  (R1), [V1.H8, V2.H8]
	ADDRESIDUALS
	FMOVQ F0, (R0)
	STP.P (ZR, ZR), 16(R1)
	STP.P (ZR, ZR), 16(R1)
	ADD   $const_pitch, R0
	SUBS  $1, R2
	BNE   row
	RET

// func subblockVectors(w *surround, residuals *block, pick *[16]uint8, mode int)
TEXT ·subblockVectors(SB), NOSPLIT, $0-32
	MOVD w+0(FP), R0
	MOVD residuals+8(FP), R1
	MOVD pick+16(FP), R2
	MOVD mode+24(FP), R3
	MOVD $·shuffles(SB), R4

	// V0 is the edge.
	MOVBU (4*const_pitch)(R0), R5
	MOVBU (3*const_pitch)(R0), R6
	MOVBU (2*const_pitch)(R0), R7
	MOVBU const_pitch(R0), R8
	MOVBU (R0), R9
	MOVD  1(R0), R10
	ORR   R5<<8, R5, R5
	ORR   R6<<16, R5, R5
	ORR   R7<<24, R5, R5
	ORR   R8<<32, R5, R5
	ORR   R9<<40, R5, R5
	ORR   R10<<48, R5, R5
	LSR   $16, R10
	FMOVD R5, F0
	VMOV  R10, V0.D[1]

	VLD1.P 64(R4), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD1   (R4), [V20.B16]
	VLD1   (R2), [V21.B16]

	// V6 is the prediction that copies from the edge.
	VTBL V16.B16, [V0.B16], V1.B16
	VTBL V17.B16, [V0.B16], V2.B16
	UHADDB(3, 1, 2)
	URHADDB(3, 3, 0)
	URHADDB(4, 2, 0)
	VTBL V21.B16, [V3.B16, V4.B16], V6.B16

	// All modes are worked out, because a branch on the mode is seldom foreseen.
	VTBL    V18.B16, [V0.B16], V1.B16
	VTBL    V19.B16, [V0.B16], V2.B16
	VTBL    V20.B16, [V0.B16], V3.B16
	UQSUBB(4, 1, 3)
	UQSUBB(3, 3, 1)
	UQADDB(4, 2, 4)
	UQSUBB(4, 4, 3)                   // the gradient
	VUADDLV V1.B16, V1
	VUADDLV V2.B16, V2
	VADD    V2.H8, V1.H8, V1.H8       // four times the sum of eight
	VMOVI   $1, V5.B16
	VUSHR   $4, V1.H8, V1.H8
	VMOV    V1.H[0], R5
	ADD     $1, R5
	LSR     $1, R5
	VDUP    R5, V1.B16                // flat
	VDUP    R3, V2.B16
	VCMEQ   V5.B16, V2.B16, V3.B16
	VCMTST  V2.B16, V2.B16, V0.B16
	VBIT    V3.B16, V4.B16, V6.B16
	VBSL    V1.B16, V6.B16, V0.B16

	FMOVD (R1), F1
	MOVD  32(R1), R5
	FMOVD 64(R1), F2
	MOVD  96(R1), R6
	VMOV  R5, V1.D[1]
	VMOV  R6, V2.D[1]
	ADDRESIDUALS
	VMOV  V0.D[0], R5
	VMOV  V0.D[1], R6
	LSR   $32, R5, R7
	LSR   $32, R6, R8
	MOVW  R5, (const_pitch+1)(R0)
	MOVW  R7, (2*const_pitch+1)(R0)
	MOVW  R6, (3*const_pitch+1)(R0)
	MOVW  R8, (4*const_pitch+1)(R0)
	RET
