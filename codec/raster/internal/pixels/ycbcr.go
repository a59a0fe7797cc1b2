package pixels

// ToPlanes fills planes of full-range BT.601 from as many RGB or RGBA pixels as y has room for.
func ToPlanes(y, cb, cr, src []uint8, m Model) {
	done := 0
	// The assembly may read a vector's width past its last pixel.
	if n := (len(y) - 2) &^ (vectorWidth - 1); hasVectors && n > 0 {
		_, _, _ = cb[n-1], cr[n-1], src[(n+2)*int(m)-1]
		toPlanesVectors(&y[0], &cb[0], &cr[0], &src[0], n, int(m))
		done = n
	}
	toPlanesGo(y[done:], cb[done:], cr[done:], src[done*int(m):], int(m))
}

// The weights of BT.601, with 16 fractional bits. Blue weighs half in Cb, and red in Cr.
const (
	yRed, yGreen, yBlue = 19595, 38470, 7471
	cbRed, cbGreen      = 11056, 21712
	crGreen, crBlue     = 27440, 5328
	half                = 1 << 15
	chromaBias          = 257*half - 1
)

func toPlanesGo(y, cb, cr, src []uint8, channels int) {
	cb, cr = cb[:len(y)], cr[:len(y)]
	for i := range y {
		p := src[i*channels : i*channels+3 : i*channels+3]
		r, g, b := int32(p[0]), int32(p[1]), int32(p[2])
		y[i] = uint8((yRed*r + yGreen*g + yBlue*b + half) >> 16)
		cb[i] = uint8((half*b - cbRed*r - cbGreen*g + chromaBias) >> 16)
		cr[i] = uint8((half*r - crGreen*g - crBlue*b + chromaBias) >> 16)
	}
}

// vectorWidth is the number of pixels that the assembly takes at a time.
const vectorWidth = 8

// PlanesToRGB fills dst with the RGB of separate planes, for as many pixels as y has.
// The matrix must not be GBR.
func (m *Matrix) PlanesToRGB(dst, y, cb, cr []uint8) {
	done := 0
	if n := len(y) &^ (vectorWidth - 1); hasVectors && n > 0 {
		_, _, _ = cb[n-1], cr[n-1], dst[3*n-1]
		toRGBVectors(&dst[0], &y[0], &cb[0], &cr[0], n, m)
		done = n
	}
	m.toRGBGo(dst[3*done:], y[done:], cb[done:], cr[done:])
}

func (m *Matrix) toRGBGo(dst, y, cb, cr []uint8) {
	cb, cr = cb[:len(y)], cr[:len(y)]
	for i := range y {
		r, g, b := m.unclipped(y[i], cb[i], cr[i])
		p := dst[3*i : 3*i+3 : 3*i+3]
		p[0], p[1], p[2] = Clamp(r), Clamp(g), Clamp(b)
	}
}
