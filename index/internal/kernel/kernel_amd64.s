#include "go_asm.h"
#include "textflag.h"

// The scans use these registers:
//   DI  next mask         SI  this front tile  DX   this back tile  R8  tiles left
//   R10 next probe value  R11 next floor       R12  probes left     R9  width
//   AX  next group of rows                     CX   values left in the probe
//   R14 the values in back

#define START \
	MOVQ masks+0(FP), DI;      \
	MOVQ count+8(FP), R8;      \
	MOVQ front+16(FP), AX;     \
	MOVQ Tiles_Values(AX), SI; \
	MOVQ back+24(FP), AX;      \
	MOVQ Tiles_Values(AX), DX; \
	MOVQ Tiles_Width(AX), R14; \
	MOVQ width+32(FP), R9

// NEXTGROUP leaves the zero flag set after the last.
#define NEXTGROUP \
	ADDQ    $256, AX; \
	ADDQ    $4, R10;  \
	SUBQ    $4, CX;   \
	CMPQ    CX, R14;  \
	CMOVQEQ DX, AX;   \
	TESTQ   CX, CX

// So does NEXTTILE.
#define NEXTTILE \
	MOVQ front+16(FP), AX;     \
	ADDQ Tiles_Stride(AX), SI; \
	MOVQ back+24(FP), AX;      \
	ADDQ Tiles_Stride(AX), DX; \
	DECQ R8

// PREFETCH looks about two tiles on. Past the end, that cannot fault.
#define PREFETCH \
	PREFETCHT0 5120(AX); \
	PREFETCHT0 5184(AX); \
	PREFETCHT0 5248(AX); \
	PREFETCHT0 5312(AX)

#define ZERO4(a, b, c, d) \
	VPXORD a, a, a; VPXORD b, b, b; VPXORD c, c, c; VPXORD d, d, d

// ROWS loads one group of 64 rows into Z16-Z19, with 128 added to each value.
#define ROWS \
	VPXORD 0(AX), Z31, Z16;   \
	VPXORD 64(AX), Z31, Z17;  \
	VPXORD 128(AX), Z31, Z18; \
	VPXORD 192(AX), Z31, Z19

#define MULTIPLY(probe, a, b, c, d) \
	VPBROADCASTD probe, Z20; \
	VPDPBUSD     Z20, Z16, a; \
	VPDPBUSD     Z20, Z17, b; \
	VPDPBUSD     Z20, Z18, c; \
	VPDPBUSD     Z20, Z19, d

// EMIT stores the mask of sums that are not less than the next floor.
#define EMIT(a, b, c, d) \
	VPBROADCASTD (R11), Z20;     \
	VPCMPD       $5, Z20, a, K1; \
	VPCMPD       $5, Z20, b, K2; \
	VPCMPD       $5, Z20, c, K3; \
	VPCMPD       $5, Z20, d, K4; \
	KMOVW        K1, 0(DI);      \
	KMOVW        K2, 2(DI);      \
	KMOVW        K3, 4(DI);      \
	KMOVW        K4, 6(DI);      \
	ADDQ         $4, R11;        \
	ADDQ         $8, DI

// func scanVNNI(masks *uint64, count int, front, back *Tiles, width int, values *int8, floors *int32, probes int)
TEXT ·scanVNNI(SB), NOSPLIT, $0-64
	START
	LEAQ         (R9)(R9*2), R13
	MOVL         $0x80808080, AX
	VPBROADCASTD AX, Z31

tile:
	MOVQ values+40(FP), R10
	MOVQ floors+48(FP), R11
	MOVQ probes+56(FP), R12
	JMP  next

	// Four probes at once give 16 independent sums for 8 loads, which keeps
	// the multipliers busy.
four:
	ZERO4(Z0, Z1, Z2, Z3)
	ZERO4(Z4, Z5, Z6, Z7)
	ZERO4(Z8, Z9, Z10, Z11)
	ZERO4(Z12, Z13, Z14, Z21)
	MOVQ SI, AX
	MOVQ R9, CX

fourGroup:
	PREFETCH
	ROWS
	MULTIPLY((R10), Z0, Z1, Z2, Z3)
	MULTIPLY((R10)(R9*1), Z4, Z5, Z6, Z7)
	MULTIPLY((R10)(R9*2), Z8, Z9, Z10, Z11)
	MULTIPLY((R10)(R13*1), Z12, Z13, Z14, Z21)
	NEXTGROUP
	JNZ  fourGroup
	EMIT(Z0, Z1, Z2, Z3)
	EMIT(Z4, Z5, Z6, Z7)
	EMIT(Z8, Z9, Z10, Z11)
	EMIT(Z12, Z13, Z14, Z21)
	ADDQ R13, R10
	SUBQ $4, R12
	JMP  next

one:
	ZERO4(Z0, Z1, Z2, Z3)
	MOVQ SI, AX
	MOVQ R9, CX

oneGroup:
	PREFETCH
	ROWS
	MULTIPLY((R10), Z0, Z1, Z2, Z3)
	NEXTGROUP
	JNZ  oneGroup
	EMIT(Z0, Z1, Z2, Z3)
	DECQ R12

next:
	CMPQ  R12, $4
	JGE   four
	TESTQ R12, R12
	JNZ   one
	NEXTTILE
	JNZ   tile
	VZEROUPPER
	RET

// STEP adds the products of 8 rows to sum. Y8 is the probe and Y9 its absolute
// value. Moving the probe's sign to the rows keeps each pair of products within
// 2*127*127, so that VPMADDUBSW cannot saturate.
#define STEP(offset, sum) \
	VMOVDQU    offset(AX), Y10; \
	VPSIGNB    Y8, Y10, Y10;    \
	VPMADDUBSW Y10, Y9, Y10;    \
	VPMADDWD   Y14, Y10, Y10;   \
	VPADDD     Y10, sum, sum

// BITS stores the mask of the 8 sums that are not less than the floor in Y8.
#define BITS(offset, sum) \
	VPCMPGTD  sum, Y8, sum; \
	VMOVMSKPS sum, BX;      \
	NOTL      BX;           \
	MOVB      BX, offset(DI)

// func scanAVX2(masks *uint64, count int, front, back *Tiles, width int, values *int8, floors *int32, probes int)
TEXT ·scanAVX2(SB), NOSPLIT, $0-64
	START
	VPCMPEQW Y14, Y14, Y14
	VPSRLW   $15, Y14, Y14

tile:
	MOVQ values+40(FP), R10
	MOVQ floors+48(FP), R11
	MOVQ probes+56(FP), R12

probe:
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3
	VPXOR Y4, Y4, Y4
	VPXOR Y5, Y5, Y5
	VPXOR Y6, Y6, Y6
	VPXOR Y7, Y7, Y7
	MOVQ  SI, AX
	MOVQ  R9, CX

group:
	PREFETCH
	VPBROADCASTD (R10), Y8
	VPABSB       Y8, Y9
	STEP(0, Y0)
	STEP(32, Y1)
	STEP(64, Y2)
	STEP(96, Y3)
	STEP(128, Y4)
	STEP(160, Y5)
	STEP(192, Y6)
	STEP(224, Y7)
	NEXTGROUP
	JNZ          group

	VPBROADCASTD (R11), Y8
	BITS(0, Y0)
	BITS(1, Y1)
	BITS(2, Y2)
	BITS(3, Y3)
	BITS(4, Y4)
	BITS(5, Y5)
	BITS(6, Y6)
	BITS(7, Y7)
	ADDQ         $4, R11
	ADDQ         $8, DI
	DECQ         R12
	JNZ          probe

	NEXTTILE
	JNZ  tile
	VZEROUPPER
	RET

// The scan of small probes keeps two sums of 16 bits for each row, which halves the work of
// STEP. Its unsigned operand is the probe plus 64, so a pair of products is within 2*128*127.
// What the 64 adds depends on the row alone, and each sum starts with that taken off. The sums
// may wrap on the way, but their true values fit.

// EACH applies a macro to the offset of each 8 rows in a group, and the register of their sums.
#define EACH(do) \
	do(0, Y0); do(32, Y1); do(64, Y2); do(96, Y3); do(128, Y4); do(160, Y5); do(192, Y6); do(224, Y7)

#define CLEAR(offset, sum)    VPXOR sum, sum, sum
#define SUBTRACT(offset, sum) VPMADDUBSW offset(AX), Y13, Y10; VPSUBW Y10, sum, sum
#define SAVE(offset, sum)     VMOVDQU sum, offset(R13)
#define RESTORE(offset, sum)  VMOVDQU offset(R13), sum
#define ADD(offset, sum)      VPMADDUBSW offset(AX), Y8, Y10; VPADDW Y10, sum, sum
#define JOIN(offset, sum)     VPMADDWD Y14, sum, sum
#define ROWBITS(offset, sum)  BITS((offset/32), sum)

// ANYPASS joins the two sums of each row, stores an empty mask, and leaves the zero flag set
// if that is right for the floor in Y8, as it nearly always is.
#define ANYPASS \
	EACH(JOIN);             \
	VPMAXSD   Y0, Y1, Y9;   \
	VPMAXSD   Y2, Y3, Y10;  \
	VPMAXSD   Y4, Y5, Y11;  \
	VPMAXSD   Y6, Y7, Y12;  \
	VPMAXSD   Y9, Y10, Y9;  \
	VPMAXSD   Y11, Y12, Y11; \
	VPMAXSD   Y9, Y11, Y9;  \
	VPCMPGTD  Y9, Y8, Y9;   \
	VPMOVMSKB Y9, BX;       \
	MOVQ      $0, (DI);     \
	INCL      BX

// GROUPS adds the products of the rows from AX with the probe's values from R10 to CX.
#define GROUPS(loop) \
loop:                       \
	VPBROADCASTD (R10), Y8; \
	EACH(ADD);              \
	ADDQ         $256, AX;  \
	ADDQ         $4, R10;   \
	CMPQ         R10, CX;   \
	JNE          loop

// NEXTLINES prefetches a little of the next tile for each probe, so that no load has to wait.
#define NEXTLINES(tiles, tile) \
	MOVQ       tiles, AX;            \
	MOVQ       Tiles_Stride(AX), AX; \
	ADDQ       tile, AX;             \
	PREFETCHT0 0(AX)(R15*1);         \
	PREFETCHT0 64(AX)(R15*1);        \
	PREFETCHT0 128(AX)(R15*1)

// func scanSmallAVX2(masks *uint64, count int, front, back *Tiles, width int, values *uint8, floors *int32, probes int)
TEXT ·scanSmallAVX2(SB), NOSPLIT, $288-64
	START
	LEAQ         31(SP), R13 // where the sums start
	ANDQ         $-32, R13
	VPCMPEQW     Y14, Y14, Y14
	VPSRLW       $15, Y14, Y14
	MOVL         $const_SmallMost, AX
	VMOVD        AX, X13
	VPBROADCASTB X13, Y13

tile:
	EACH(CLEAR)
	MOVQ SI, AX
	MOVQ R9, CX

start:
	EACH(SUBTRACT)
	NEXTGROUP
	JNZ start
	EACH(SAVE)

	MOVQ values+40(FP), R10
	MOVQ floors+48(FP), R11
	MOVQ probes+56(FP), R12
	XORQ R15, R15           // bytes prefetched

probe:
	CMPQ R15, $2560
	JGE  multiply
	NEXTLINES(front+16(FP), SI)
	NEXTLINES(back+24(FP), DX)
	ADDQ $192, R15

multiply:
	EACH(RESTORE)
	MOVQ  SI, AX
	LEAQ  (R10)(R9*1), CX
	SUBQ  R14, CX
	GROUPS(frontGroup)
	TESTQ R14, R14
	JZ    test
	MOVQ  DX, AX
	ADDQ  R14, CX
	GROUPS(backGroup)

test:
	VPBROADCASTD (R11), Y8
	ANYPASS
	JNZ          some

next:
	ADDQ $4, R11
	ADDQ $8, DI
	DECQ R12
	JNZ  probe

	NEXTTILE
	JNZ  tile
	VZEROUPPER
	RET

some:
	EACH(ROWBITS)
	JMP next

// NIBBLES adds the products of 8 rows with the weights of their low nibbles, in Y8, and of
// their high ones, in Y9.
#define NIBBLES(offset, sum) \
	VMOVDQU    offset(AX), Y10; \
	VPSRLW     $4, Y10, Y11;    \
	VPAND      Y13, Y10, Y10;   \
	VPAND      Y13, Y11, Y11;   \
	VPMADDUBSW Y8, Y10, Y10;    \
	VPMADDUBSW Y9, Y11, Y11;    \
	VPADDW     Y10, sum, sum;   \
	VPADDW     Y11, sum, sum

// It waits for memory, so AVX-512 would add nothing.
//
// func scanNibblesAVX2(masks *uint64, count int, tiles *uint8, weights *[Nibbles]int8, floor int32)
TEXT ·scanNibblesAVX2(SB), NOSPLIT, $0-36
	MOVQ         masks+0(FP), DI
	MOVQ         count+8(FP), R8
	MOVQ         tiles+16(FP), AX
	MOVQ         weights+24(FP), R10
	VPCMPEQW     Y14, Y14, Y14
	VPSRLW       $15, Y14, Y14
	MOVL         $15, BX
	VMOVD        BX, X13
	VPBROADCASTB X13, Y13
	MOVL         floor+32(FP), R11

tile:
	EACH(CLEAR)
	XORQ CX, CX

group:
	PREFETCH
	VPBROADCASTD 0(R10)(CX*1), Y8
	VPBROADCASTD 4(R10)(CX*1), Y9
	EACH(NIBBLES)
	ADDQ         $256, AX
	ADDQ         $8, CX
	CMPQ         CX, $const_Nibbles
	JNE          group

	// A row passes too often for ANYPASS to be predicted.
	VMOVD        R11, X8
	VPBROADCASTD X8, Y8
	EACH(JOIN)
	EACH(ROWBITS)
	ADDQ         $8, DI
	DECQ         R8
	JNZ          tile
	VZEROUPPER
	RET

#define PRODUCTS(offset, sum) \
	VPMOVSXBW offset(AX), Y2; \
	VPMOVSXBW offset(BX), Y3; \
	VPMADDWD  Y2, Y3, Y2;     \
	VPADDD    Y2, sum, sum

// func dotAVX2(a, b *int8, n int) int32
TEXT ·dotAVX2(SB), NOSPLIT, $0-28
	MOVQ  a+0(FP), AX
	MOVQ  b+8(FP), BX
	MOVQ  n+16(FP), CX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

loop:
	PRODUCTS(0, Y0)
	PRODUCTS(16, Y1)
	PRODUCTS(32, Y0)
	PRODUCTS(48, Y1)
	ADDQ $64, AX
	ADDQ $64, BX
	SUBQ $64, CX
	JNZ  loop

	VPADDD       Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPADDD       X1, X0, X0
	VMOVD        X0, AX
	MOVL         AX, ret+24(FP)
	VZEROUPPER
	RET

// func productsAVX2(sums *[FloatLanes]float32, a, b *float32, n int)
TEXT ·productsAVX2(SB), NOSPLIT, $0-32
	MOVQ   sums+0(FP), DI
	MOVQ   a+8(FP), AX
	MOVQ   b+16(FP), BX
	MOVQ   n+24(FP), CX
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1

loop:
	VMOVUPS (AX), Y2
	VMOVUPS 32(AX), Y3
	VMULPS  (BX), Y2, Y2
	VMULPS  32(BX), Y3, Y3
	VADDPS  Y2, Y0, Y0
	VADDPS  Y3, Y1, Y1
	ADDQ    $64, AX
	ADDQ    $64, BX
	SUBQ    $16, CX
	JNZ     loop

	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	VZEROUPPER
	RET

// func Prefetch(p *[256]int8)
TEXT ·Prefetch(SB), NOSPLIT, $0-8
	MOVQ       p+0(FP), AX
	PREFETCHT1 0(AX)
	PREFETCHT1 64(AX)
	PREFETCHT1 128(AX)
	PREFETCHT1 192(AX)
	RET

// func PrefetchFloat(p *float32)
TEXT ·PrefetchFloat(SB), NOSPLIT, $0-8
	MOVQ       p+0(FP), AX
	PREFETCHT1 (AX)
	RET
