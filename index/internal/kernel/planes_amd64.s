#include "go_asm.h"
#include "textflag.h"

// SI is the planes, DI the constants, AX the sample and CX the length.

#define VA Y0
#define VB Y1
#define VC Y2
#define VD Y3
#define VE Y4
#define VF Y5
#define VG Y6
#define VH Y7
#define VT Y8

#define LOAD(plane, v) MOVQ (24*plane)(SI), BX; VMOVUPS (BX)(AX*4), v
#define STORE(v, plane) MOVQ (24*plane)(SI), BX; VMOVUPS v, (BX)(AX*4)
#define CONSTANT(i, v) VBROADCASTSS (4*i)(DI), v

#define PLUS(a, b, v) VADDPS b, a, v
#define MINUS(a, b, v) VSUBPS b, a, v
#define TIMES(a, b, v) VMULPS b, a, v
#define OVER(a, b, v) VDIVPS b, a, v
#define LEAST(a, b, v) VMINPS b, a, v
#define MOST(a, b, v) VMAXPS b, a, v
#define ROOT(a, v) VSQRTPS a, v
#define SIZE(a, v) VANDPS Y9, a, v
#define WHOLE(a, v) VROUNDPS $3, a, v
#define BELOW(a, b, v) VCMPPS $1, b, a, v
#define KEEP(mask, a, v) VANDPS mask, a, v
#define EITHER(a, b, v) VORPS b, a, v

#define CASE(loop, label) CMPQ DX, $loop; JEQ label
#define REPEAT(label) ADDQ $8, AX; CMPQ AX, CX; JLT label; VZEROUPPER; RET

// func planeLoop(loop, n int, planes [][]float32, constants []float32) bool
TEXT ·planeLoop(SB), NOSPLIT, $0-65
	MOVQ     loop+0(FP), DX
	MOVQ     n+8(FP), CX
	MOVQ     planes_base+16(FP), SI
	MOVQ     constants_base+40(FP), DI
	MOVB     $1, ret+64(FP)
	XORQ     AX, AX
	VPCMPEQD Y9, Y9, Y9
	VPSRLD   $1, Y9, Y9                // all but the sign

#include "planes.h"
