//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// AX is the window, BX the length of the interval in its top byte, CX the bits held, and
// SI points at the next byte. R8 points at the odds of this place, and R9 at those of
// this token. R10 is the place, R11 its quantiser step, and R12 the value.

// SPLIT leaves the length of the low side in DX and that of the high side in BX, and
// compares the window with the first. R15 masks the top byte.
#define SPLIT(odds) \
	MOVBLZX odds, DX;        \
	LEAQ    (BX)(R15*1), DI; \
	SHLQ    $48, DX;         \
	SHRQ    $56, DI;         \
	IMULQ   DI, DX;          \
	ANDQ    R15, DX;         \
	SUBQ    R15, DX;         \
	SUBQ    DX, BX;          \
	CMPQ    AX, DX

#define NORMALISE(length) \
	LZCNTQ length, DI;     \
	SHLXQ  DI, length, BX; \
	SHLXQ  DI, AX, AX;     \
	SUBQ   DI, CX

#define LOW NORMALISE(DX)

#define HIGH \
	SUBQ DX, AX; \
	NORMALISE(BX)

// EITHER takes the side that the window is on, without a branch. It leaves -1 in DX for
// the low side, and 0 for the high.
#define EITHER \
	MOVQ    AX, DI; \
	SUBQ    DX, DI; \
	CMOVQCC DI, AX; \
	CMOVQCS DX, BX; \
	SBBQ    DX, DX; \
	NORMALISE(BX)

// APPEND adds the decision of EITHER to a number as its lowest bit.
#define APPEND(number) LEAQ 1(DX)(number*2), number

#define REFILL \
	MOVBEQ (SI), DX;   \
	SHRXQ  CX, DX, DX; \
	ORQ    DX, AX;     \
	MOVQ   CX, DX;     \
	XORQ   $63, DX;    \
	SHRQ   $3, DX;     \
	ADDQ   DX, SI;     \
	ORQ    $56, CX

// The bytes between the odds of two contexts, and of two places.
#define CONTEXT 16
#define PLACE 64

// func readBlockBMI2(p *partition, odds *blockOdds, context, first, firstStep, step int, b *block) int
TEXT ·readBlockBMI2(SB), NOSPLIT, $0-64
	MOVQ p+0(FP), DI
	MOVQ coder_window(DI), AX
	MOVQ coder_span(DI), BX
	MOVQ coder_held(DI), CX
	MOVQ coder_next(DI), SI
	ADDQ partition_data(DI), SI
	INCQ BX
	SHLQ $56, BX
	MOVQ $0xff00000000000000, R15
	MOVQ first+24(FP), R10
	MOVQ firstStep+32(FP), R11
	MOVQ R10, R8
	SHLQ $6, R8
	ADDQ odds+8(FP), R8
	MOVQ context+16(FP), R9
	SHLQ $4, R9
	ADDQ R8, R9

token:
	REFILL
	SPLIT((R9))
	JCS end
	HIGH
	SPLIT(1(R9))
	JCC nonzero
	MOVQ step+40(FP), R11

zero:
	LOW
	ADDQ $PLACE, R8
	INCQ R10
	CMPQ R10, $16
	JEQ  wasted
	MOVQ R8, R9
	REFILL
	SPLIT(1(R9))
	JCS  zero

nonzero:
	HIGH
	ADDQ $PLACE, R8
	SPLIT(2(R9))
	JCC  large
	LOW
	MOVQ R11, R12
	LEAQ CONTEXT(R8), R9

sign:
	LEAQ    (BX)(R15*1), DX
	SHRQ    $1, DX
	ANDQ    R15, DX
	SUBQ    R15, DX
	SUBQ    DX, BX
	EITHER
	XORQ    DX, R12
	SUBQ    R12, DX         // the value, negated on the high side
	LEAQ    ·zigzag(SB), DI
	MOVBLZX (DI)(R10*1), R12
	MOVQ    b+48(FP), DI
	MOVW    DX, (DI)(R12*2)
	MOVQ    step+40(FP), R11
	INCQ    R10
	CMPQ    R10, $16
	JNE     token
	JMP     done

large:
	HIGH
	REFILL
	SPLIT(3(R9))
	JCC  five
	LOW
	MOVL $2, R12
	SPLIT(4(R9))
	JCC  three
	LOW

scale:
	IMULQ R11, R12
	LEAQ  (2*CONTEXT)(R8), R9
	JMP   sign

three:
	HIGH
	SPLIT(5(R9))
	EITHER
	LEAQ 4(DX), R12
	JMP  scale

five:
	HIGH
	SPLIT(6(R9))
	JCC  eleven
	LOW
	SPLIT(7(R9))
	EITHER
	LEAQ 4(DX), R12
	JMP  extra

eleven:
	HIGH
	SPLIT(8(R9))
	EITHER
	LEAQ 1(DX), R12
	SPLIT(9(R9)(R12*1))
	EITHER
	APPEND(R12)
	ADDQ $5, R12

extra:
	LEAQ    ·ranges(SB), R9
	SHLQ    $4, R12
	ADDQ    R12, R9
	MOVBLZX valueRange_least(R9), R13
	XORL    R12, R12

bit:
	REFILL
	SPLIT(valueRange_odds(R9))
	EITHER
	APPEND(R12)
	INCQ R9
	CMPB valueRange_odds(R9), $0
	JNE  bit
	ADDQ R13, R12
	JMP  scale

wasted:
	MOVL $const_endsInZeros, R10
	JMP  done

end:
	LOW

done:
	MOVQ p+0(FP), DI
	SHRQ $56, BX
	DECQ BX
	SUBQ partition_data(DI), SI
	MOVQ AX, coder_window(DI)
	MOVQ BX, coder_span(DI)
	MOVQ CX, coder_held(DI)
	MOVQ SI, coder_next(DI)
	MOVQ R10, ret+56(FP)
	RET
