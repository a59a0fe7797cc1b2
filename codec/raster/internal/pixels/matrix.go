package pixels

// A Matrix converts YCbCr to RGB. Its factors have 16 fractional bits.
type Matrix struct{ black, y, rCr, gCb, gCr, bCb int32 }

// NewMatrix returns the matrix whose luma weighs red and blue by kr and kb
// parts in 10,000. Limited-range luma runs from 16 to 235, and chroma to 240.
func NewMatrix(kr, kb int64, fullRange bool) Matrix {
	const whole = 10000
	black, lumaSpan, chromaSpan := int32(16), int64(219), int64(224)
	if fullRange {
		black, lumaSpan, chromaSpan = 0, 255, 255
	}
	chroma := func(num, den int64) int32 { return int32(2 * 255 << 16 * num / (den * whole * chromaSpan)) }
	kg := whole - kr - kb
	return Matrix{
		black: black, y: int32(255 << 16 / lumaSpan),
		rCr: chroma(whole-kr, 1), gCr: chroma(kr*(whole-kr), kg),
		bCb: chroma(whole-kb, 1), gCb: chroma(kb*(whole-kb), kg),
	}
}

// BT601 returns the matrix of JPEG (full range) or of WebP (limited range).
func BT601(fullRange bool) Matrix { return NewMatrix(2990, 1140, fullRange) }

// GBR is for planes that hold green, blue and red in place of Y, Cb and Cr.
var GBR Matrix

// ToRGB converts, in place, the first three channels of each pixel.
func (m *Matrix) ToRGB(row []uint8, channels int) {
	if *m == GBR {
		for i := 0; i+3 <= len(row); i += channels {
			row[i], row[i+1], row[i+2] = row[i+2], row[i], row[i+1]
		}
		return
	}
	for i := 0; i+3 <= len(row); i += channels {
		p := row[i : i+3 : i+3]
		r, g, b := m.unclipped(p[0], p[1], p[2])
		p[0], p[1], p[2] = Clamp(r), Clamp(g), Clamp(b)
	}
}

// PlanesToRGBA is PlanesToRGB with a plane of alpha. It does not premultiply.
func (m *Matrix) PlanesToRGBA(dst, y, cb, cr, alpha []uint8) {
	cb, cr, alpha = cb[:len(y)], cr[:len(y)], alpha[:len(y)]
	for i := range y {
		r, g, b := m.unclipped(y[i], cb[i], cr[i])
		p := dst[4*i : 4*i+4 : 4*i+4]
		p[0], p[1], p[2], p[3] = Clamp(r), Clamp(g), Clamp(b), alpha[i]
	}
}

func (m *Matrix) unclipped(y, cb, cr uint8) (r, g, b int32) {
	grey, blue, red := (int32(y)-m.black)*m.y+1<<15, int32(cb)-128, int32(cr)-128
	return (grey + m.rCr*red) >> 16, (grey - m.gCb*blue - m.gCr*red) >> 16, (grey + m.bCb*blue) >> 16
}

// Clipping returns the sum of the squares of how much PlanesToRGB, by clipping,
// changes each pixel's luminance, and of half as much for its chroma.
func (m *Matrix) Clipping(y, cb, cr []uint8) (sum float64) {
	cb, cr = cb[:len(y)], cr[:len(y)]
	var total int64
	for i := range y {
		r, g, b := m.unclipped(y[i], cb[i], cr[i])
		if uint32(r|g|b) <= 255 {
			continue
		}
		r, g, b = r-int32(Clamp(r)), g-int32(Clamp(g)), b-int32(Clamp(b))
		// In 256ths of a level.
		luma, blue, red := int64(77*r+150*g+29*b), int64(128*b-43*r-85*g), int64(128*r-107*g-21*b)
		total += luma*luma + (blue*blue+red*red)/4
	}
	return float64(total) / (256 * 256)
}

// Clamp returns the sample nearest to v.
func Clamp(v int32) uint8 { return uint8(min(max(v, 0), 255)) }

// Spread writes src to every channels-th byte of dst. Each sample is repeated
// to cover step/per pixels.
func Spread(dst, src []uint8, channels, per, step int) {
	at, covered := 0, 0
	for i := 0; i < len(dst); i += channels {
		dst[i] = src[at]
		if covered += per; covered >= step {
			at, covered = at+1, covered-step
		}
	}
}
