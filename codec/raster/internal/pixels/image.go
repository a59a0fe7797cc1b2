package pixels

import "image"

// Subsampling returns how many pixels a chroma sample covers each way. It knows
// the ratios that WebP and HEIF have.
func Subsampling(r image.YCbCrSubsampleRatio) (x, y int) {
	switch r {
	case image.YCbCrSubsampleRatio422:
		return 2, 1
	case image.YCbCrSubsampleRatio420:
		return 2, 2
	}
	return 1, 1
}

// Row fills dst with row y of img, from its left edge, as opaque RGBA.
func (m *Matrix) Row(dst []uint8, img *image.YCbCr, y int) {
	across, down := Subsampling(img.SubsampleRatio)
	luma, cb, cr := img.Y[y*img.YStride:], img.Cb[y/down*img.CStride:], img.Cr[y/down*img.CStride:]
	shift := (across - 1) & 1
	for x := range len(dst) / 4 {
		p := dst[4*x : 4*x+4 : 4*x+4]
		p[0], p[1], p[2], p[3] = luma[x], cb[x>>shift], cr[x>>shift], 255
	}
	m.ToRGB(dst, 4)
}
