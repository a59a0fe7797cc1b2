#include "go_asm.h"
#include "textflag.h"
#include "shorts_amd64.h"

#define WIDTH 64

#define VA Z0
#define VB Z1
#define VC Z2
#define VD Z3
#define VE Z4
#define VF Z5
#define VG Z6
#define VH Z7
#define VI Z8
#define VJ Z9
#define VK Z10
#define VL Z11
#define VT Z12

#define BOTH(a, b, v) VPANDD b, a, v
#define DIFFER(a, b, v) VPXORD b, a, v
#define SPREAD128(r, v) VBROADCASTI32X4 (r), v
#define GATHER(r, indexes, v) KXNORW K0, K0, K1; ZERO(v); VPGATHERDD (r)(indexes*2), K1, v
#define NARROW(v, r) VPMOVDW v, (r)
#define ANYBELOW(a, b, label) VPCMPGTD a, b, K1; KORTESTW K1, K1; JNE label

// func shortsAVX512(loop int, args *shortArgs)
TEXT ·shortsAVX512(SB), NOSPLIT, $0-16
	MOVQ loop+0(FP), T0
	MOVQ args+8(FP), ARGS

#include "shorts.h"
