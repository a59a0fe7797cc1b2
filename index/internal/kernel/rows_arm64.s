#include "textflag.h"

// The assembler has no names for these. The operands are register numbers.
#define SXTL(n, d)      WORD $(0x0f08a400 | (n)<<5 | (d))           // Vd.8H = the low half of Vn.16B
#define SXTL2(n, d)     WORD $(0x4f08a400 | (n)<<5 | (d))           // Vd.8H = its high half
#define SMLAL(m, n, d)  WORD $(0x0e608000 | (m)<<16 | (n)<<5 | (d)) // Vd.4S += the low halves of Vn.8H * Vm.8H
#define SMLAL2(m, n, d) WORD $(0x4e608000 | (m)<<16 | (n)<<5 | (d)) // Vd.4S += their high halves

// PRODUCTS adds those of 16 values of a row, with two registers of the query, to V0-V3.
#define PRODUCTS(row, query) \
	SXTL(row, 8);         \
	SXTL2(row, 9);        \
	SMLAL(query, 8, 0);   \
	SMLAL2(query, 8, 1);  \
	SMLAL(query+1, 9, 2); \
	SMLAL2(query+1, 9, 3)

// func rowDotsVector(dst *int32, query *int16, width int, rows *int8, picks *uint16, count, ahead int)
TEXT ·rowDotsVector(SB), NOSPLIT, $0-56
	MOVD dst+0(FP), R0
	MOVD query+8(FP), R1
	MOVD width+16(FP), R2
	MOVD rows+24(FP), R3
	MOVD picks+32(FP), R4
	MOVD count+40(FP), R5
	MOVD ahead+48(FP), R6

row:
	SUB     $1, R5
	CMP     R6, R5
	CSEL    GT, R6, R5, R8
	MOVHU   (R4)(R8<<1), R8
	MOVHU.P 2(R4), R7
	MADD    R2, R3, R7, R7 // this row
	MADD    R2, R3, R8, R8 // the row ahead
	MOVD    R1, R9
	MOVD    R2, R10
	VMOVI   $0, V0.B16
	VMOVI   $0, V1.B16
	VMOVI   $0, V2.B16
	VMOVI   $0, V3.B16

values:
	PRFM   (R8), PLDL1KEEP
	ADD    $64, R8
	VLD1.P 64(R7), [V4.B16, V5.B16, V6.B16, V7.B16]
	VLD1.P 64(R9), [V16.H8, V17.H8, V18.H8, V19.H8]
	VLD1.P 64(R9), [V20.H8, V21.H8, V22.H8, V23.H8]
	PRODUCTS(4, 16)
	PRODUCTS(5, 18)
	PRODUCTS(6, 20)
	PRODUCTS(7, 22)
	SUBS   $64, R10
	BNE    values

	VADD   V1.S4, V0.S4, V0.S4
	VADD   V3.S4, V2.S4, V2.S4
	VADD   V2.S4, V0.S4, V0.S4
	VADDV  V0.S4, V0
	VMOV   V0.S[0], R7
	MOVW.P R7, 4(R0)
	CBNZ   R5, row
	RET
