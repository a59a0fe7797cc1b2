#include "go_asm.h"
#include "textflag.h"

// The assembler has no names for these. The operands are register numbers.
#define SDOT(m, n, d) WORD $(0x4e809400 | (m)<<16 | (n)<<5 | (d)) // Vd.4S += Vn.16B . Vm.16B
#define CMGE(m, n, d) WORD $(0x4ea03c00 | (m)<<16 | (n)<<5 | (d)) // Vd.4S = Vn.4S >= Vm.4S
#define FMUL(m, n, d) WORD $(0x6e20dc00 | (m)<<16 | (n)<<5 | (d)) // Vd.4S = Vn.4S * Vm.4S
#define FADD(m, n, d) WORD $(0x4e20d400 | (m)<<16 | (n)<<5 | (d)) // Vd.4S = Vn.4S + Vm.4S

#define ZERO4(a, b, c, d) \
	VMOVI $0, a.B16; VMOVI $0, b.B16; VMOVI $0, c.B16; VMOVI $0, d.B16

// STEP adds the products of 16 rows with the probe in V20 to four sums.
#define STEP(sum) \
	VLD1.P 64(R7), [V16.B16, V17.B16, V18.B16, V19.B16]; \
	SDOT(20, 16, sum);   \
	SDOT(20, 17, sum+1); \
	SDOT(20, 18, sum+2); \
	SDOT(20, 19, sum+3)

// BITS compares four sums with the floor in V20, and leaves in a one byte a
// row, holding that row's bit within its byte of the mask.
#define BITS(sum, a, b, c, d) \
	CMGE(20, sum, sum);        \
	CMGE(20, sum+1, sum+1);    \
	CMGE(20, sum+2, sum+2);    \
	CMGE(20, sum+3, sum+3);    \
	VUZP1 b.H8, a.H8, a.H8;    \
	VUZP1 d.H8, c.H8, c.H8;    \
	VUZP1 c.B16, a.B16, a.B16; \
	VAND  V21.B16, a.B16, a.B16

// MASK stores the bits of all 16 sums at R0, and moves it on. V21 holds each byte's bit.
#define MASK \
	BITS(0, V0, V1, V2, V3); \
	BITS(4, V4, V5, V6, V7); \
	BITS(8, V8, V9, V10, V11); \
	BITS(12, V12, V13, V14, V15); \
	VADDP   V4.B16, V0.B16, V0.B16; \
	VADDP   V12.B16, V8.B16, V8.B16; \
	VADDP   V8.B16, V0.B16, V0.B16; \
	VADDP   V0.B16, V0.B16, V0.B16; \
	VMOV    V0.D[0], R9; \
	MOVD.P  R9, 8(R0)

// func scanNEON(masks *uint64, count int, front, back *Tiles, width int, values *int8, floors *int32, probes int)
TEXT ·scanNEON(SB), NOSPLIT, $0-64
	MOVD masks+0(FP), R0
	MOVD count+8(FP), R2
	MOVD front+16(FP), R4
	MOVD Tiles_Values(R4), R1
	MOVD Tiles_Stride(R4), R10
	MOVD back+24(FP), R4
	MOVD Tiles_Values(R4), R11
	MOVD Tiles_Stride(R4), R12
	MOVD Tiles_Width(R4), R13
	MOVD width+32(FP), R3
	MOVD $0x8040201008040201, R4
	VDUP R4, V21.D2

tile:
	MOVD values+40(FP), R4
	MOVD floors+48(FP), R5
	MOVD probes+56(FP), R6

probe:
	ZERO4(V0, V1, V2, V3)
	ZERO4(V4, V5, V6, V7)
	ZERO4(V8, V9, V10, V11)
	ZERO4(V12, V13, V14, V15)
	MOVD R1, R7
	MOVD R3, R8

group:
	VLD1R.P 4(R4), [V20.S4]
	STEP(0)
	STEP(4)
	STEP(8)
	STEP(12)
	SUB     $4, R8
	CMP     R13, R8
	CSEL    EQ, R11, R7, R7 // on from the front tile to the back one
	CBNZ    R8, group

	VLD1R.P 4(R5), [V20.S4]
	MASK
	SUBS    $1, R6
	BNE     probe

	ADD  R10, R1
	ADD  R12, R11
	SUBS $1, R2
	BNE  tile
	RET

// NIBBLES adds to a sum the products of 4 rows with the weights of their low nibbles, in V22,
// and of their high ones, in V23.
#define NIBBLES(rows, sum) \
	VAND  V24.B16, rows.B16, V25.B16; \
	VUSHR $4, rows.B16, V26.B16;      \
	SDOT(22, 25, sum);                \
	SDOT(23, 26, sum)

#define NIBBLESTEP(sum) \
	PRFM   4096(R7), PLDL1STRM;                          \
	VLD1.P 64(R7), [V16.B16, V17.B16, V18.B16, V19.B16]; \
	NIBBLES(V16, sum);   \
	NIBBLES(V17, sum+1); \
	NIBBLES(V18, sum+2); \
	NIBBLES(V19, sum+3)

// func scanNibblesNEON(masks *uint64, count int, tiles *uint8, weights *[Nibbles]int8, floor int32)
TEXT ·scanNibblesNEON(SB), NOSPLIT, $0-36
	MOVD  masks+0(FP), R0
	MOVD  count+8(FP), R2
	MOVD  tiles+16(FP), R7
	MOVW  floor+32(FP), R5
	VDUP  R5, V20.S4
	MOVD  $0x8040201008040201, R4
	VDUP  R4, V21.D2
	VMOVI $15, V24.B16

tile:
	ZERO4(V0, V1, V2, V3)
	ZERO4(V4, V5, V6, V7)
	ZERO4(V8, V9, V10, V11)
	ZERO4(V12, V13, V14, V15)
	MOVD weights+24(FP), R4
	MOVD $const_Nibbles, R8

group:
	VLD1R.P 4(R4), [V22.S4]
	VLD1R.P 4(R4), [V23.S4]
	NIBBLESTEP(0)
	NIBBLESTEP(4)
	NIBBLESTEP(8)
	NIBBLESTEP(12)
	SUBS    $8, R8
	BNE     group

	MASK
	SUBS $1, R2
	BNE  tile
	RET

// func dotNEON(a, b *int8, n int) int32
TEXT ·dotNEON(SB), NOSPLIT, $0-28
	MOVD a+0(FP), R0
	MOVD b+8(FP), R1
	MOVD n+16(FP), R2
	ZERO4(V0, V1, V2, V3)

loop:
	VLD1.P 64(R0), [V4.B16, V5.B16, V6.B16, V7.B16]
	VLD1.P 64(R1), [V8.B16, V9.B16, V10.B16, V11.B16]
	SDOT(8, 4, 0)
	SDOT(9, 5, 1)
	SDOT(10, 6, 2)
	SDOT(11, 7, 3)
	SUBS   $64, R2
	BNE    loop

	VADD  V1.S4, V0.S4, V0.S4
	VADD  V3.S4, V2.S4, V2.S4
	VADD  V2.S4, V0.S4, V0.S4
	VADDV V0.S4, V0
	VMOV  V0.S[0], R0
	MOVW  R0, ret+24(FP)
	RET

// func productsNEON(sums *[FloatLanes]float32, a, b *float32, n int)
TEXT ·productsNEON(SB), NOSPLIT, $0-32
	MOVD sums+0(FP), R3
	MOVD a+8(FP), R0
	MOVD b+16(FP), R1
	MOVD n+24(FP), R2
	ZERO4(V0, V1, V2, V3)

loop:
	VLD1.P 64(R0), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1.P 64(R1), [V8.S4, V9.S4, V10.S4, V11.S4]
	FMUL(8, 4, 4)
	FMUL(9, 5, 5)
	FMUL(10, 6, 6)
	FMUL(11, 7, 7)
	FADD(4, 0, 0)
	FADD(5, 1, 1)
	FADD(6, 2, 2)
	FADD(7, 3, 3)
	SUBS   $16, R2
	BNE    loop

	VST1 [V0.S4, V1.S4, V2.S4, V3.S4], (R3)
	RET

// func Prefetch(p *[256]int8)
TEXT ·Prefetch(SB), NOSPLIT, $0-8
	MOVD p+0(FP), R0
	PRFM 0(R0), PLDL2KEEP
	PRFM 64(R0), PLDL2KEEP
	PRFM 128(R0), PLDL2KEEP
	PRFM 192(R0), PLDL2KEEP
	RET

// func PrefetchFloat(p *float32)
TEXT ·PrefetchFloat(SB), NOSPLIT, $0-8
	MOVD p+0(FP), R0
	PRFM (R0), PLDL2KEEP
	RET
