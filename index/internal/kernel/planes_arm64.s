#include "go_asm.h"
#include "textflag.h"

// R0 is the planes, R1 the constants, R2 the sample and R3 the length, in bytes.
// The assembler has no names for most of these, so registers are numbers.

#define VA 0
#define VB 1
#define VC 2
#define VD 3
#define VE 4
#define VF 5
#define VG 6
#define VH 7
#define VT 8

#define ENCODE(code, n, m, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))

#define LOAD(plane, v) MOVD (24*plane)(R0), R5; ENCODE(0x3ce06800, 5, 2, v)  // LDR Q, [X5, X2]
#define STORE(v, plane) MOVD (24*plane)(R0), R5; ENCODE(0x3ca06800, 5, 2, v) // STR
#define CONSTANT(i, v) ADD $(4*i), R1, R5; ENCODE(0x4d40c800, 5, 0, v)       // LD1R

#define PLUS(a, b, v) ENCODE(0x4e20d400, a, b, v)       // FADD
#define MINUS(a, b, v) ENCODE(0x4ea0d400, a, b, v)      // FSUB
#define TIMES(a, b, v) ENCODE(0x6e20dc00, a, b, v)      // FMUL
#define OVER(a, b, v) ENCODE(0x6e20fc00, a, b, v)       // FDIV
#define LEAST(a, b, v) ENCODE(0x4ea0f400, a, b, v)      // FMIN
#define MOST(a, b, v) ENCODE(0x4e20f400, a, b, v)       // FMAX
#define ROOT(a, v) ENCODE(0x6ea1f800, a, 0, v)          // FSQRT
#define SIZE(a, v) ENCODE(0x4ea0f800, a, 0, v)          // FABS
#define WHOLE(a, v) ENCODE(0x4ea19800, a, 0, v)         // FRINTZ
#define BELOW(a, b, v) ENCODE(0x6ea0e400, b, a, v)      // FCMGT
#define KEEP(mask, a, v) ENCODE(0x4e201c00, mask, a, v) // AND
#define EITHER(a, b, v) ENCODE(0x4ea01c00, a, b, v)     // ORR

#define CASE(loop, label) CMP $loop, R4; BEQ label
#define REPEAT(label) ADD $16, R2; CMP R3, R2; BLT label; RET

// func planeLoop(loop, n int, planes [][]float32, constants []float32) bool
TEXT ·planeLoop(SB), NOSPLIT, $0-65
	MOVD loop+0(FP), R4
	MOVD n+8(FP), R3
	MOVD planes_base+16(FP), R0
	MOVD constants_base+40(FP), R1
	MOVD $1, R2
	MOVB R2, ret+64(FP)
	MOVD $0, R2
	LSL  $2, R3

#include "planes.h"
