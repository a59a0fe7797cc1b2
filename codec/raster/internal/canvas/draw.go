package canvas

import (
	"image"
	"image/draw"

	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// Draw takes the whole picture from a decoded image.
func (c *Canvas) Draw(img image.Image) {
	b := img.Bounds()
	x, y := scale.Pixels(b.Dx()), scale.Pixels(b.Dy())
	switch img := img.(type) {
	case *image.Gray:
		c.Packed(Grey, x, y).WriteAll(img.Pix, img.Stride)
	case *image.RGBA:
		c.Packed(RGBA, x, y).WriteAll(img.Pix, img.Stride)
	case *image.YCbCr:
		c.Planar(0, x, y).WriteAll(img.Y, img.YStride)
		x.Step, y.Step = subsampling(img.SubsampleRatio)
		c.Planar(1, x, y).WriteAll(img.Cb, img.CStride)
		c.Planar(2, x, y).WriteAll(img.Cr, img.CStride)
	default:
		s := c.Packed(RGBA, x, y)
		c.row = scale.Resize(c.row, 4*b.Dx())
		row := &image.RGBA{Pix: c.row, Stride: len(c.row), Rect: image.Rect(0, 0, b.Dx(), 1)}
		for y := b.Min.Y; y < b.Max.Y; y++ {
			draw.Draw(row, row.Rect, img, image.Pt(b.Min.X, y), draw.Src)
			s.Write(c.row)
		}
	}
}

func subsampling(r image.YCbCrSubsampleRatio) (x, y int) {
	switch r {
	case image.YCbCrSubsampleRatio422:
		return 2, 1
	case image.YCbCrSubsampleRatio420:
		return 2, 2
	case image.YCbCrSubsampleRatio440:
		return 1, 2
	case image.YCbCrSubsampleRatio411:
		return 4, 1
	case image.YCbCrSubsampleRatio410:
		return 4, 2
	}
	return 1, 1
}
