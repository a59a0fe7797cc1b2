package confirm

import (
	"bytes"
	"cmp"
	"fmt"
	"image"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/internal/backdrop"
)

// A file is an image file whose headers have been read.
type file struct {
	raster.Header
	side Side
	data []byte
	turn turn        // is applied to the upright picture
	size image.Point // after the turn
}

func open(side Side, data []byte, limits raster.Limits) (file, error) {
	f := file{side: side, data: data}
	h, err := raster.Inspect(data, limits)
	if err != nil {
		return file{}, f.blame(err)
	}
	f.Header = h
	f.size = image.Pt(h.Width, h.Height)
	return f, nil
}

// blame adds to an error which of the files it is about.
func (f file) blame(err error) error {
	name := [...]string{Unknown: "the", First: "first", Second: "second"}[f.side]
	return fmt.Errorf("confirm: %s file: %w", name, err)
}

// smallerThan is a total order on different files, which makes Files symmetric.
func (f file) smallerThan(g file) bool {
	return cmp.Or(
		cmp.Compare(pixels(f.size), pixels(g.size)),
		cmp.Compare(f.size.X, g.size.X),
		bytes.Compare(f.data, g.data),
	) < 0
}

// A pair is the two files to compare.
type pair struct {
	small, large file
	limits       raster.Limits
	findsSource  bool
}

func newPair(a, b []byte, limits raster.Limits) (pair, error) {
	first, err := open(First, a, limits)
	if err != nil {
		return pair{}, err
	}
	second, err := open(Second, b, limits)
	if err != nil {
		return pair{}, err
	}
	if second.smallerThan(first) {
		return pair{small: second, large: first, limits: limits}, nil
	}
	return pair{small: first, large: second, limits: limits}, nil
}

// A history is what may have happened to a copy, going by the two files' headers.
type history struct {
	lossy     bool // a coding that may change pixels
	palette   bool // a format of at most 256 colours
	flattens  bool // a format without translucent pixels
	resized   bool
	converted bool // to another colour space
	// The smaller or the larger file is a JPEG of low quality.
	coarseSmall, coarseLarge bool
}

func (p pair) history() history {
	return history{
		lossy:       !p.small.Lossless || !p.large.Lossless,
		palette:     p.small.Format == "gif" || p.large.Format == "gif",
		flattens:    !backdrop.KeepsAlpha(p.small.Format) || !backdrop.KeepsAlpha(p.large.Format),
		resized:     p.small.size != p.large.size,
		converted:   p.small.Space != p.large.Space,
		coarseSmall: p.small.coarse(),
		coarseLarge: p.large.coarse(),
	}
}

// oversampling is how many pixels of the larger picture, along each side, are
// enough to work out one of the smaller.
const oversampling = 4

func muchLarger(large, small image.Point) bool {
	return large.X >= 2*oversampling*small.X && large.Y >= 2*oversampling*small.Y
}

func long(size image.Point) int { return max(size.X, size.Y) }

func pixels(size image.Point) int64 { return int64(size.X) * int64(size.Y) }

// sameShape reports whether small is large, or large scaled down with its sides
// rounded either way. The sides of large may have been rounded too.
func sameShape(small, large image.Point) bool {
	if long(small) == long(large) || small.X > large.X || small.Y > large.Y {
		return small == large
	}
	skew := int64(small.X)*int64(large.Y) - int64(small.Y)*int64(large.X)
	return max(skew, -skew) <= int64(long(large)+long(small)/2)
}
