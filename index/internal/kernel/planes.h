// The loops over planes, written once for every CPU. The file that includes this
// defines the vector registers VA to VH and VT, and these, of which the last operand is the
// result:
//
//   LOAD(plane, v)  STORE(v, plane)  CONSTANT(i, v)
//   PLUS MINUS TIMES OVER LEAST MOST (a, b, v)  ROOT SIZE WHOLE (a, v)
//   BELOW(a, b, mask)  KEEP(mask, a, v)  EITHER(mask, mask, mask)
//   CASE(loop, label)  REPEAT(label)
//
// Planes and constants are numbered as the twins pass them to vectorised.

// These use VT.
#define ADDTO(v, plane) LOAD(plane, VT); PLUS(VT, v, VT); STORE(VT, plane)
#define PRODUCT(a, b, plane) TIMES(a, b, VT); STORE(VT, plane)
#define SUM(p, q, v) LOAD(p, v); LOAD(q, VT); PLUS(v, VT, v)
#define DIFFERENCE(p, q, v) LOAD(p, v); LOAD(q, VT); MINUS(v, VT, v)
#define SQUARED(x, y, v) TIMES(x, x, v); TIMES(y, y, VT); PLUS(v, VT, v)
#define SOFTEN(v, faint) SIZE(v, VT); PLUS(VT, faint, VT); OVER(v, VT, v)
#define MIX(a, b, t) MINUS(b, a, VT); TIMES(VT, t, VT); PLUS(a, VT, a)

	CASE(const_loopSoften, soften)
	CASE(const_loopSmooth, smooth)
	CASE(const_loopLocate, locate)
	CASE(const_loopBlend, blend)
	CASE(const_loopContrasts, contrasts)
	CASE(const_loopFitTerms, fitTerms)
	CASE(const_loopBends, bends)
	CASE(const_loopSobel, sobel)
	CASE(const_loopSlopeProducts, slopeProducts)

subtract:
	DIFFERENCE(2, 3, VA)
	STORE(VA, 0)
	SIZE(VA, VA)
	STORE(VA, 1)
	REPEAT(subtract)

soften:
	LOAD(0, VA)
	CONSTANT(0, VB)
	SOFTEN(VA, VB)
	STORE(VA, 0)
	REPEAT(soften)

#define WEIGH(i, v) CONSTANT(i, VT); TIMES(VT, v, v)

smooth:
	LOAD(3, VA); WEIGH(0, VA)
	SUM(2, 4, VB); WEIGH(1, VB)
	SUM(1, 5, VC); WEIGH(2, VC)
	PLUS(VB, VC, VB)
	PLUS(VA, VB, VA)
	STORE(VA, 0)
	REPEAT(smooth)

locate:
	LOAD(3, VA); WEIGH(0, VA)
	LOAD(4, VB); WEIGH(1, VB)
	PLUS(VA, VB, VA)
	CONSTANT(2, VB); PLUS(VA, VB, VA)
	CONSTANT(3, VB); BELOW(VA, VB, VD); MOST(VA, VB, VA)
	CONSTANT(4, VB); BELOW(VB, VA, VE); LEAST(VA, VB, VA)
	WHOLE(VA, VB)
	STORE(VB, 0)
	MINUS(VA, VB, VA)
	STORE(VA, 1)
	EITHER(VD, VE, VD)
	CONSTANT(5, VB); KEEP(VD, VB, VB)
	ADDTO(VB, 2)
	REPEAT(locate)

blend:
	LOAD(5, VE)
	LOAD(1, VA); LOAD(2, VB); MIX(VA, VB, VE)
	LOAD(3, VC); LOAD(4, VD); MIX(VC, VD, VE)
	LOAD(6, VE); MIX(VA, VC, VE)
	ADDTO(VA, 0)
	REPEAT(blend)

contrasts:
	DIFFERENCE(4, 8, VA)
	CONSTANT(0, VB)
	SOFTEN(VA, VB)
	STORE(VA, 0)
	DIFFERENCE(5, 3, VA); TIMES(VA, VA, VC) // gx, xx
	DIFFERENCE(7, 6, VB); TIMES(VB, VB, VD) // gy, yy
	PLUS(VC, VD, VE)
	CONSTANT(1, VF); PLUS(VE, VF, VE)
	CONSTANT(2, VF); OVER(VF, VE, VE)       // scale
	MINUS(VC, VD, VC)
	PRODUCT(VC, VE, 1)
	PLUS(VA, VA, VA)
	TIMES(VA, VB, VA)
	PRODUCT(VA, VE, 2)
	REPEAT(contrasts)

// SLOPE adds to sum the neighbours in b, which are five planes after those in a.
#define SLOPE(to, from, sum, v) \
	DIFFERENCE(to, from, v);     \
	LOAD((to+5), VG);             \
	LOAD((from+5), VH);           \
	PLUS(VG, VH, sum);             \
	MINUS(VG, VH, VG);              \
	PLUS(v, VG, v)

fitTerms:
	SLOPE(11, 9, VE, VA)
	SLOPE(12, 8, VF, VB)
	PLUS(VE, VF, VE)
	CONSTANT(1, VF); BELOW(VE, VF, VE)
	KEEP(VE, VA, VA)                  // gx
	KEEP(VE, VB, VB)                  // gy
	LOAD(10, VC); KEEP(VE, VC, VC)
	LOAD(15, VD); KEEP(VE, VD, VD)
	PRODUCT(VC, VD, const_AB)
	PRODUCT(VC, VC, const_AA)
	PRODUCT(VD, VD, const_BB)
	MINUS(VC, VD, VE)
	CONSTANT(0, VC); TIMES(VC, VE, VC); TIMES(VC, VE, VC)
	CONSTANT(2, VD); PLUS(VD, VC, VC); OVER(VD, VC, VD)
	TIMES(VD, VA, VC)                 // wx
	TIMES(VD, VB, VD)                 // wy
	PRODUCT(VC, VA, const_XX)
	PRODUCT(VC, VB, const_XY)
	PRODUCT(VD, VB, const_YY)
	PRODUCT(VC, VE, const_XE)
	PRODUCT(VD, VE, const_YE)
	REPEAT(fitTerms)

#define BEND(p, q, plane) SUM(p, q, VB); MINUS(VB, VA, VB); SIZE(VB, VB); ADDTO(VB, plane)

bends:
	SUM(4, 4, VA)
	BEND(3, 5, 0)
	BEND(2, 6, 1)
	REPEAT(bends)

sobel:
	DIFFERENCE(13, 5, VC) // falling
	DIFFERENCE(7, 11, VD) // rising
	DIFFERENCE(10, 8, VA); PLUS(VA, VA, VA); PLUS(VC, VD, VE); PLUS(VE, VA, VA)
	DIFFERENCE(12, 6, VB); PLUS(VB, VB, VB); MINUS(VC, VD, VE); PLUS(VE, VB, VB)
	STORE(VA, 0)
	STORE(VB, 1)
	SQUARED(VA, VB, VC)
	ROOT(VC, VC)
	ADDTO(VC, 2)
	CONSTANT(0, VD); BELOW(VC, VD, VC)
	CONSTANT(3, VA); KEEP(VC, VA, VA)
	ADDTO(VA, 3)
	LOAD(9, VB)
	CONSTANT(1, VD); BELOW(VD, VB, VC); KEEP(VC, VA, VA)
	CONSTANT(2, VD); BELOW(VB, VD, VC); KEEP(VC, VA, VA)
	ADDTO(VA, 4)
	REPEAT(sobel)

#define SHORTEN(plane, faint, x, y) \
	LOAD(plane, x);                    \
	LOAD((plane+1), y);                \
	SQUARED(x, y, VE);                  \
	CONSTANT(faint, VF); PLUS(VE, VF, VE); \
	ROOT(VE, VE);                        \
	CONSTANT(2, VF); OVER(VF, VE, VE);     \
	TIMES(x, VE, x);                    \
	TIMES(y, VE, y)

#define TENSOR(gx, gy, hx, hy, plane) \
	TIMES(gx, hx, VE); ADDTO(VE, plane);                 \
	TIMES(gy, hy, VE); ADDTO(VE, (plane+1));             \
	TIMES(gx, hy, VE); TIMES(gy, hx, VF); PLUS(VE, VF, VE); \
	ADDTO(VE, (plane+2))

slopeProducts:
	SHORTEN(9, 0, VA, VB)
	SHORTEN(11, 1, VC, VD)
	TENSOR(VA, VB, VA, VB, 0)
	TENSOR(VC, VD, VC, VD, 3)
	TENSOR(VA, VB, VC, VD, 6)
	REPEAT(slopeProducts)
