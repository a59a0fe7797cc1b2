#include "textflag.h"

// The assembler has no names for these. The operands are register numbers.
#define UABD(m, n, d) WORD $(0x6e207400 | (m)<<16 | (n)<<5 | (d)) // Vd.16B = |Vn.16B - Vm.16B|
#define UADALPB(n, d) WORD $(0x6e206800 | (n)<<5 | (d))           // Vd.8H += pairs of Vn.16B
#define UADDLPB(n, d) WORD $(0x6e202800 | (n)<<5 | (d))           // Vd.8H = pairs of Vn.16B
#define UADDLPH(n, d) WORD $(0x6e602800 | (n)<<5 | (d))           // Vd.4S = pairs of Vn.8H
#define UCVTF4(n, d)  WORD $(0x6e21d800 | (n)<<5 | (d))           // Vd.4S = float(Vn.4S)
#define FMUL4(m, n, d) WORD $(0x6e20dc00 | (m)<<16 | (n)<<5 | (d)) // Vd.4S = Vn.4S * Vm.4S
#define FMIN4(m, n, d) WORD $(0x4ea0f400 | (m)<<16 | (n)<<5 | (d)) // Vd.4S = min(Vn.4S, Vm.4S)

// Registers:
//   R0 next distance   R1 query   R2 column     R3 next row number
//   R4 rows left       R5 size    R6 last row   R10 to R13 four rows
//   V20 scale          V21 floats of 1          V22 a short query, four times

#define START(row, sum) \
	MOVHU.P 2(R3), row;       \
	CMP     R6, row;          \
	BHI     outside;          \
	MADD    R5, R2, row, row; \
	VMOVI   $0, sum.B16

#define ADD16(row, sum) \
	VLD1.P 16(row), [V5.B16]; \
	UABD(4, 5, 5);            \
	UADALPB(5, sum)

// func sadVector(dst *float32, query, column *byte, rows *uint16, n, size, last int, scale float32) bool
TEXT ·sadVector(SB), NOSPLIT, $0-65
	MOVD  dst+0(FP), R0
	MOVD  query+8(FP), R1
	MOVD  column+16(FP), R2
	MOVD  rows+24(FP), R3
	MOVD  n+32(FP), R4
	MOVD  size+40(FP), R5
	MOVD  last+48(FP), R6
	FMOVS scale+56(FP), F20
	VDUP  V20.S[0], V20.S4
	FMOVS $1.0, F21
	VDUP  V21.S[0], V21.S4
	MOVBU (R1), R7
	CMP   $4, R5
	BNE   spread
	MOVWU (R1), R7

spread:
	VDUP R7, V22.S4

group:
	START(R10, V0)
	START(R11, V1)
	START(R12, V2)
	START(R13, V3)
	CMP  $4, R5
	BLT  one
	BEQ  four
	MOVD R1, R7
	MOVD R5, R8

chunk:
	VLD1.P 16(R7), [V4.B16]
	ADD16(R10, 0)
	ADD16(R11, 1)
	ADD16(R12, 2)
	ADD16(R13, 3)
	SUBS   $16, R8
	BNE    chunk
	VADDP  V1.H8, V0.H8, V0.H8
	VADDP  V3.H8, V2.H8, V2.H8
	VADDP  V2.H8, V0.H8, V0.H8
	B      store

one:
	VLD1 (R10), V0.B[0]
	VLD1 (R11), V0.B[4]
	VLD1 (R12), V0.B[8]
	VLD1 (R13), V0.B[12]
	B    short

four:
	VLD1 (R10), V0.S[0]
	VLD1 (R11), V0.S[1]
	VLD1 (R12), V0.S[2]
	VLD1 (R13), V0.S[3]

short:
	UABD(22, 0, 0)
	UADDLPB(0, 0)

store:
	UADDLPH(0, 0)
	UCVTF4(0, 0)
	FMUL4(20, 0, 0)
	FMIN4(21, 0, 0)
	VST1.P [V0.S4], 16(R0)
	SUBS   $4, R4
	BNE    group
	MOVD   $1, R7
	MOVB   R7, ret+64(FP)
	RET

outside:
	MOVB ZR, ret+64(FP)
	RET
