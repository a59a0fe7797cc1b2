//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// R8, R9 and SI are the cursor, CX is the next coefficient, and AX is the symbol.

#define LOOKUP \
	SHRXQ R13, R8, AX; \
	MOVL  table_short(R10)(AX*4), AX

#define REFILL \
	MOVBEQ (SI), BX;   \
	SHRXQ  R9, BX, BX; \
	ORQ    BX, R8;     \
	MOVL   R9, BX;     \
	XORL   $63, BX;    \
	SHRL   $3, BX;     \
	ADDQ   BX, SI;     \
	ORL    $56, R9

#define LOOKUPLONG(found) \
	MOVQ R8, BX;                  \
	SHRQ $48, BX;                 \
	SUBQ table_longBase(R10), BX; \
	CMPQ BX, (table_long+8)(R10); \
	JAE  undefined;               \
	MOVQ table_long(R10), AX;     \
	MOVL (AX)(BX*4), AX;          \
	JMP  found

#define STORE \
	MOVL    AX, BX;          \
	NEGL    BX;              \
	SHRXQ   BX, R8, BX;      \
	SHLXQ   AX, R8, R8;      \
	SUBB    AL, R9B;         \
	MOVBLZX AH, DX;          \
	ADDL    DX, CX;          \
	CMPL    CX, $64;         \
	JAE     left;            \
	SHRL    $16, AX;         \
	ANDL    AX, BX;          \
	LEAL    (BX)(BX*1), R12; \
	MOVL    BX, DX;          \
	SUBL    AX, DX;          \
	CMPL    R12, AX;         \
	CMOVLLS DX, BX;          \
	MOVBLZX (R11)(CX*1), DX; \
	MOVW    BX, (DI)(DX*2);  \
	INCL    CX;              \
	CMPL    CX, $64

// func sequentialACBMI2(r *reader, ac *table, b *block) bool
TEXT ·sequentialACBMI2(SB), NOSPLIT, $0-25
	MOVQ r+0(FP), AX
	MOVQ ac+8(FP), R10
	MOVQ b+16(FP), DI
	MOVQ (reader_cursor+cursor_window)(AX), R8
	MOVQ (reader_cursor+cursor_held)(AX), R9
	MOVQ (reader_cursor+cursor_next)(AX), SI
	ADDQ reader_data(AX), SI
	LEAQ ·zigzag(SB), R11
	MOVL $(64-const_shortBits), R13
	MOVL $1, CX

	// A refill makes all 64 bits valid, and two symbols take at most 54.
loop:
	LOOKUP
	REFILL
	TESTL AX, AX
	JZ    firstLong

first:
	STORE
	JAE   full
	LOOKUP
	TESTL AX, AX
	JZ    secondLong

second:
	STORE
	JB loop

full:
	MOVL $const_runEnd, CX

left:
	MOVQ  r+0(FP), AX
	SUBQ  reader_data(AX), SI
	MOVQ  R8, (reader_cursor+cursor_window)(AX)
	MOVQ  R9, (reader_cursor+cursor_held)(AX)
	MOVQ  SI, (reader_cursor+cursor_next)(AX)
	CMPL  CX, $const_runEnd
	SETCC ret+24(FP)
	RET

undefined:
	XORL CX, CX
	JMP  left

firstLong:
	LOOKUPLONG(first)

secondLong:
	LOOKUPLONG(second)
