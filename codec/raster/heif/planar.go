package heif

import (
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// isPlanar reports whether the canvas can take the picture's planes as they are, which is
// much faster than going through RGB. That is so for a phone's photo.
func (f *file) isPlanar() bool {
	first := f.colour.tiles[0]
	for _, t := range f.colour.tiles {
		if t.hevc == nil || t.codes != first.codes || t.hevc.Format != first.hevc.Format {
			return false
		}
	}
	return f.alpha == nil && f.crop.Min == image.Point{} && !first.grey && first.depth == 8 &&
		first.toRGB(first.subsampled) == pixels.BT601(first.fullRange)
}

func (f *file) paintPlanes(c *canvas.Canvas) error {
	g, size := f.colour, f.crop.Size()
	first := g.tiles[0]
	if first.fullRange {
		c.Planar(size.X, size.Y)
	} else {
		c.LimitedPlanar(size.X, size.Y)
	}
	var (
		outs  [3]*scale.Scaler
		sizes [3]image.Point // of a tile's planes
	)
	for i := range outs {
		shift := first.shift(i)
		outs[i] = c.Plane(i, scale.Subsampled(size.X, 1, 1<<shift.X), scale.Subsampled(size.Y, 1, 1<<shift.Y))
		sizes[i] = image.Pt(first.size.X>>shift.X, first.size.Y>>shift.Y)
	}
	// Each row of the band has the room of RGBA, and holds one row of each plane.
	g.prepare()
	width := g.band.Rect.Dx()
	bandRow := func(plane, y int) []uint8 { return g.band.Pix[y*g.band.Stride+plane*width:][:width] }
	for top := 0; top < size.Y; top += first.size.Y {
		for column, t := range g.tiles[top/first.size.Y*g.columns:][:g.columns] {
			planes, err := t.decodeHEVC(c.Context(), &g.workspace)
			if err != nil {
				return err
			}
			for i, each := range sizes {
				for y := 0; y < each.Y && c.Err() == nil; y++ {
					narrow(bandRow(i, y)[column*each.X:][:each.X], t.shownRow(planes, i, y<<t.shift(i).Y))
				}
			}
		}
		for i, out := range outs {
			for y := 0; y < sizes[i].Y && c.Err() == nil; y++ {
				out.Write(bandRow(i, y))
			}
		}
	}
	return c.Err()
}

// narrow fills dst with samples that have only 8 bits.
func narrow(dst []uint8, src []uint16) {
	for i, v := range src[:len(dst)] {
		dst[i] = uint8(v)
	}
}
