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
		y, cb, cr := (int32(p[0])-m.black)*m.y+1<<15, int32(p[1])-128, int32(p[2])-128
		p[0] = Clamp((y + m.rCr*cr) >> 16)
		p[1] = Clamp((y - m.gCb*cb - m.gCr*cr) >> 16)
		p[2] = Clamp((y + m.bCb*cb) >> 16)
	}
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
