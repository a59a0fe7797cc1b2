#include "go_asm.h"
#include "textflag.h"

// The assembler has no names for most of these instructions, so vectors are numbers.
// R11 holds the address of each load and store.

#define WIDTH 16

#define VA 0
#define VB 1
#define VC 2
#define VD 3
#define VE 4
#define VF 5
#define VG 6
#define VH 7
#define VI 8
#define VJ 9
#define VK 10
#define VL 11
#define VT 12

#define ARGS R0
#define DST R1
#define PA R2
#define PB R3
#define LEFT R4
#define STEP R5
#define FAR R6
#define T0 R7
#define T1 R8
#define T2 R9
#define T3 R10

#define GET(address, r) MOVD address, r
#define PUT(r, address) MOVD r, address
#define COPY(a, r) MOVD a, r
#define INCREASE(a, r) ADD a, r
#define DECREASE(a, r) SUB a, r
#define CASE(loop, label) CMP $loop, T0; BEQ label
#define AGAIN(amount, r, label) SUBS $amount, r; BNE label
#define DONE RET

#define ENCODE(code, n, m, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))
#define AT(code, offset, r, v) ADD $(offset), r, R11; ENCODE(code, 11, 0, v)

#define LOAD(offset, r, v) AT(0x3dc00000, offset, r, v)     // LDR Q
#define STORE(v, offset, r) AT(0x3d800000, offset, r, v)    // STR Q
#define SPREAD(offset, r, v) AT(0x4d40c800, offset, r, v)   // LD1R 4S
#define SPREAD64(offset, r, v) AT(0x4d40cc00, offset, r, v) // LD1R 2D
#define BOTH(a, b, v) ENCODE(0x4e201c00, a, b, v)           // AND
#define DIFFER(a, b, v) ENCODE(0x6e201c00, a, b, v)         // EOR
#define ZERO(v) DIFFER(v, v, v)

#define PLUS(a, b, v) ENCODE(0x4e608400, a, b, v)   // ADD
#define MINUS(a, b, v) ENCODE(0x6e608400, a, b, v)  // SUB
#define LEAST(a, b, v) ENCODE(0x4e606c00, a, b, v)  // SMIN
#define MOST(a, b, v) ENCODE(0x4e606400, a, b, v)   // SMAX
#define SCALED(a, b, v) ENCODE(0x6e60b400, a, b, v) // SQRDMULH
#define SIGN(a, v) ENCODE(0x4e60a800, a, 0, v)      // CMLT 0

#define PLUS32(a, b, v) ENCODE(0x4ea08400, a, b, v)            // ADD
#define MINUS32(a, b, v) ENCODE(0x6ea08400, a, b, v)           // SUB
#define TIMES32(a, b, v) ENCODE(0x4ea09c00, a, b, v)           // MUL
#define LEAST32(a, b, v) ENCODE(0x4ea06c00, a, b, v)           // SMIN
#define MOST32(a, b, v) ENCODE(0x4ea06400, a, b, v)            // SMAX
#define UP32(bits, a, v) ENCODE(0x4f005400, a, (32+bits), v)   // SHL
#define DOWN32(bits, a, v) ENCODE(0x6f000400, a, (64-bits), v) // USHR

// SMULL, SMULL2, ADDP
#define PAIRS(a, b, v) ENCODE(0x0e60c000, a, b, VT); ENCODE(0x4e60c000, a, b, v); ENCODE(0x4ea0bc00, VT, v, v)

// UMOV to R11, then LD1 of one lane
#define FETCH(lane, r, indexes, v) \
	ENCODE(0x0e003c00, indexes, (4+8*lane), 11); \
	ADD R11<<1, r, R11;                          \
	ENCODE((0x0d408000 | (lane/2)<<30 | (lane&1)<<12), 11, 0, v)
#define GATHER(r, indexes, v) FETCH(0, r, indexes, v); FETCH(1, r, indexes, v); FETCH(2, r, indexes, v); FETCH(3, r, indexes, v)

// XTN, STR D
#define NARROW(v, r) ENCODE(0x0e612800, v, 0, v); AT(0xfd000000, 0, r, v)

// CNT, then UADDLP three times
#define STARTCOUNT
#define COUNT(v) ENCODE(0x4e205800, v, 0, v); ENCODE(0x6e202800, v, 0, v); ENCODE(0x6e602800, v, 0, v); ENCODE(0x6ea02800, v, 0, v)

// CMGT, XTN
#define ANYBELOW(a, b, label) ENCODE(0x4ea03400, b, a, VT); ENCODE(0x0e612800, VT, 0, VT); VMOV V12.D[0], T0; CBNZ T0, label

// func shortsNEON(loop int, args *shortArgs)
TEXT ·shortsNEON(SB), NOSPLIT, $0-16
	MOVD loop+0(FP), T0
	MOVD args+8(FP), ARGS

#include "shorts.h"
