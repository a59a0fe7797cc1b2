#include "textflag.h"

// The assembler has no names for these. The operands are register numbers.
#define FMUL4(m, n, d) WORD $(0x6e20dc00 | (m)<<16 | (n)<<5 | (d)) // Vd.4S = Vn.4S * Vm.4S
#define FADD4(m, n, d) WORD $(0x4e20d400 | (m)<<16 | (n)<<5 | (d)) // Vd.4S = Vn.4S + Vm.4S

// func multiplyNEON(dst, a, b *float32, rows, inner, columns int)
TEXT ·multiplyNEON(SB), NOSPLIT, $0-48
	MOVD dst+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD rows+24(FP), R3
	MOVD inner+32(FP), R4
	MOVD columns+40(FP), R5
	LSL  $2, R5

row:
	MOVD $0, R6 // offset of the next 8 columns

block:
	VMOVI $0, V0.B16
	VMOVI $0, V1.B16
	MOVD  R1, R7
	ADD   R2, R6, R8
	MOVD  R4, R9

sum:
	VLD1R.P 4(R7), [V4.S4]
	VLD1    (R8), [V2.S4, V3.S4]
	ADD     R5, R8
	FMUL4(4, 2, 2)
	FMUL4(4, 3, 3)
	FADD4(2, 0, 0)
	FADD4(3, 1, 1)
	SUBS    $1, R9
	BNE     sum
	VST1.P  [V0.S4, V1.S4], 32(R0)
	ADD     $32, R6
	CMP     R5, R6
	BLT     block
	MOVD    R7, R1
	SUBS    $1, R3
	BNE     row
	RET
