#include "go_asm.h"
#include "textflag.h"
#include "shorts_amd64.h"

#define WIDTH 32

#define VA Y0
#define VB Y1
#define VC Y2
#define VD Y3
#define VE Y4
#define VF Y5
#define VG Y6
#define VH Y7
#define VI Y8
#define VJ Y9
#define VK Y10
#define VL Y11
#define VT Y12

#define BOTH(a, b, v) VPAND b, a, v
#define DIFFER(a, b, v) VPXOR b, a, v
#define SPREAD128(r, v) VBROADCASTI128 (r), v
#define GATHER(r, indexes, v) VPCMPEQD VT, VT, VT; ZERO(v); VPGATHERDD VT, (r)(indexes*2), v
#define NARROW(v, r) VPACKSSDW v, v, v; VPERMQ $8, v, Y12; VMOVDQU X12, (r)
#define ANYBELOW(a, b, label) VPCMPGTD a, b, VT; VPMOVMSKB VT, T0; TESTL T0, T0; JNE label

// func shortsAVX2(loop int, args *shortArgs)
TEXT ·shortsAVX2(SB), NOSPLIT, $0-16
	MOVQ loop+0(FP), T0
	MOVQ args+8(FP), ARGS

#include "shorts.h"
