//go:build !purego

#include "textflag.h"

// The assembler lacks the signed comparison d = n > m, on eight 16-bit lanes.
#define CMGT(d, n, m) WORD $(0x4e603400 | ((m)<<16) | ((n)<<5) | (d))

// func addPaethVectors(dst, src, above *byte, n, step int)
TEXT ·addPaethVectors(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD above+16(FP), R2
	MOVD n+24(FP), R3
	MOVD step+32(FP), R4

	NEG   R4, R5
	FMOVD (R0)(R5), F0
	FMOVD (R2)(R5), F2
	VUXTL V0.B8, V0.H8 // left
	VUXTL V2.B8, V2.H8 // corner
	MOVD  ZR, R5

pixel:
	FMOVD (R2)(R5), F1
	FMOVD (R1)(R5), F7
	VUXTL V1.B8, V1.H8           // above
	VUXTL V7.B8, V7.H8
	VADD  V2.H8, V2.H8, V3.H8
	VADD  V2.H8, V3.H8, V3.H8
	VSUB  V1.H8, V3.H8, V3.H8
	VSUB  V0.H8, V3.H8, V3.H8    // pivot
	VUMIN V0.H8, V1.H8, V4.H8    // low
	VUMAX V0.H8, V1.H8, V5.H8    // high
	CMGT(6, 5, 3)
	CMGT(3, 3, 4)
	VBSL  V4.B16, V2.B16, V6.B16
	VBSL  V5.B16, V6.B16, V3.B16
	VADD  V7.B16, V3.B16, V0.B16
	VUZP1 V0.B16, V0.B16, V3.B16
	FMOVD F3, (R0)(R5)
	VMOV  V1.B16, V2.B16
	ADD   R4, R5
	CMP   R3, R5
	BLO   pixel
	RET
