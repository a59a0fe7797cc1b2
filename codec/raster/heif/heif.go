// Package heif lets package raster, and so a store, read HEIC and AVIF files.
// Import it for its effect:
//
//	import _ "github.com/axialdb/axialdb/codec/raster/heif"
//
// Callers may rely on that.
//
// HEIC is decoded in Go. For AVIF it links libavif, compiled to WebAssembly. That copy
// is used even where the system has its own, so a file has one raster everywhere.
//
// The container is read here, and the decoders get one coded tile at a time.
// That bounds memory, and applies alpha, crop, rotation and mirroring alike in
// both formats.
package heif

import (
	"hash"
	"image"
	"io"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

func init() { source.HEIF = open }

type file struct {
	colour, alpha *grid
	multiplied    bool
	crop          image.Rectangle
	orientation   canvas.Orientation
	opacity       []uint8 // all of alpha, once decoded
}

func open(data []byte) (*source.File, error) {
	c, err := readContainer(data)
	if err != nil {
		return nil, err
	}
	f, err := newFile(c.primary, len(data))
	if err != nil {
		return nil, err
	}
	coded, memory := f.colour.pixels(), f.colour.memory()
	if f.alpha != nil {
		coded = max(coded, f.alpha.pixels())
		memory += f.alpha.memory() + f.alpha.pixels()
	}
	// A crop or padding may hide this much more than is shown.
	const timesShown, alwaysAllowed = 3, 2 * 512 * 512
	if coded > timesShown*area(f.crop.Size())+alwaysAllowed+int64(len(data)) {
		return nil, fault.TooLarge("%d pixels are coded, of which the picture shows %dx%d", coded, f.crop.Dx(), f.crop.Dy())
	}
	return &source.File{
		Width: f.crop.Dx(), Height: f.crop.Dy(), Orientation: f.orientation, CodedPixels: coded,
		Depth: f.colour.tiles[0].depth, Colour: f.colour.space(),
		Lossless: f.lossless(),
		Memory:   source.Fixed(memory + 4*int64(len(data))), Paint: f.paint,
		Later: func(h hash.Hash) (int, error) { return c.later(h), nil },
	}, nil
}

// lossless goes by the matrix: encoders keep red, green and blue as they are only when
// they are asked to lose nothing.
func (f *file) lossless() bool {
	t := f.colour.tiles[0]
	return t.matrix == matrixGBR && !t.subsampled && t.depth == 8
}

// newFile reads the headers of one picture, in a container of the given size.
func newFile(it *item, size int) (f *file, err error) {
	f = &file{multiplied: it.multiplied}
	f.colour, err = newGrid(it, size)
	if err != nil {
		return nil, err
	}
	if it.alpha != nil {
		f.alpha, err = newGrid(it.alpha, size)
		if err != nil {
			return nil, err
		}
	}
	return f, f.transform(it.properties)
}

// transform follows the container's crop, rotation and mirroring in their order.
// EXIF orientation only repeats them, and the format says to ignore it.
func (f *file) transform(properties bmff.Boxes) error {
	f.crop = image.Rectangle{Max: f.colour.size}
	o := &f.orientation
	for _, p := range properties {
		switch r := bitstream.New(p.Body); p.Kind {
		case "irot": // quarter turns anticlockwise
			for range r.Bits(8) & 3 {
				*o = canvas.Orientation{Transpose: !o.Transpose, FlipX: o.FlipY, FlipY: !o.FlipX}
			}
		case "imir":
			if r.Bits(8)&1 == 0 {
				o.FlipY = !o.FlipY
			} else {
				o.FlipX = !o.FlipX
			}
		case "clap":
			f.crop = aperture(r, f.crop, *o)
			if f.crop.Empty() {
				return fault.Damaged("the crop leaves nothing")
			}
		}
	}
	return nil
}

// aperture returns what a clean-aperture box keeps of a rectangle of the stored
// picture, when it is seen in orientation o.
func aperture(r *bitstream.Reader, within image.Rectangle, o canvas.Orientation) image.Rectangle {
	// twice reads a fraction and returns twice its value.
	twice := func() int { return 2 * int(int32(r.Bits(32))) / max(r.Bits(32), 1) }
	width, height, dx, dy := twice()/2, twice()/2, twice(), twice()
	if o.FlipX {
		dx = -dx
	}
	if o.FlipY {
		dy = -dy
	}
	width, height = o.Size(width, height)
	dx, dy = o.Size(dx, dy)
	// A corner between pixels moves left and down, as in libheif.
	corner := within.Min.Add(image.Pt(within.Dx()-width+dx, within.Dy()-height+dy+1).Div(2))
	return image.Rectangle{Min: corner, Max: corner.Add(image.Pt(width, height))}.Intersect(within)
}

// roughFrom is the fewest pixels along each sample of the output at which a decoder may be rough.
const roughFrom = 16

func (f *file) paint(c *canvas.Canvas) error {
	t := c.Target()
	f.colour.workspace.rough = !t.Exacting && !f.lossless() && min(f.crop.Dx(), f.crop.Dy()) >= roughFrom*max(t.Width, t.Height)
	if f.isPlanar() {
		return f.paintPlanes(c)
	}
	if f.alpha != nil && f.opacity == nil {
		f.opacity = make([]uint8, 0, area(f.alpha.size))
		err := f.alpha.decode(c.Context(), func(_ int, row []uint8) {
			for i := 1; i < len(row); i += 4 {
				f.opacity = append(f.opacity, row[i])
			}
		})
		if err != nil {
			return err
		}
	}
	out := c.Rows(pixels.RGBA, f.crop.Dx(), f.crop.Dy())
	return f.colour.decode(c.Context(), func(y int, row []uint8) {
		if y < f.crop.Min.Y {
			return
		}
		if f.alpha != nil {
			from, to := f.alpha.size, f.colour.size
			line := f.opacity[y*from.Y/to.Y*from.X:]
			for x := range to.X {
				row[4*x+3] = line[x*from.X/to.X]
			}
			if !f.multiplied {
				row = pixels.Premultiply(row, row, pixels.RGBA)
			}
		}
		out.Write(row[4*f.crop.Min.X:])
	})
}

// later digests the frames of a sequence, or else the file's other pictures.
func (c *container) later(h io.Writer) (n int) {
	r, _, _ := versioned(c.top.Find("moov", "trak", "mdia", "minf", "stbl", "stsz"))
	r.Skip(32)
	if frames := r.Bits(32); frames > 1 {
		for _, b := range c.top {
			if b.Kind == "mdat" {
				_, _ = h.Write(b.Body) // a hash never fails
			}
		}
		return frames - 1
	}
	seen := map[*item]bool{}
	for _, it := range c.items {
		if it == c.primary || it.hidden || it.auxiliary || it.kind != "grid" && codecs[it.kind] == nil {
			continue
		}
		for _, part := range append([]*item{it}, it.inputs...) {
			if !seen[part] {
				seen[part] = true
				_, _ = h.Write(part.data())
			}
		}
		n++
	}
	return n
}
