package confirm

import (
	"bytes"
	"context"
	"image"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
)

// A Sketch is a little of what one decoding of a file shows. Two sketches rule out most
// pairs of look-alikes, such as screenshots of one app, so that a caller with many of
// those need not decode each file once for every other. A Sketch does not change.
type Sketch struct {
	file        file // without its data
	hash        [32]byte
	laterFrames [16]byte
	translucent bool

	// means is the luminance of each cell, rounded down, in every bandStep'th row of cells.
	means    plane
	bandStep int
	// The picture is also cut into squares, row by row.
	side, columns int
	squares       []square
}

// A square has the range of each plane, and of the luminance after the judge's blur.
type square struct{ y, cb, cr, blurred span }

// A span is a range of samples.
type span struct{ low, high uint8 }

var (
	emptySpan   = span{low: 255}
	emptySquare = square{emptySpan, emptySpan, emptySpan, emptySpan}
)

func (s span) width() int { return int(s.high) - int(s.low) }

func (s span) with(t span) span { return span{min(s.low, t.low), max(s.high, t.high)} }

// The most cells and squares in a sketch. A larger picture has sparser or larger ones.
const (
	mostCells   = 1 << 16
	mostSquares = 1 << 14
)

// NewSketch decodes a file at its full size, in parts if the limits ask for that.
// Errors are as from FilesContext.
func NewSketch(ctx context.Context, data []byte, limits raster.Limits) (*Sketch, error) {
	f, err := open(Unknown, data, limits)
	if err != nil {
		return nil, err
	}
	plan, err := pair{small: f, large: f, limits: limits}.plan()
	if err != nil {
		return nil, err
	}
	s := blankSketch(f)
	if err := (overlay{target: plan.small}).walk(ctx, s.add); err != nil {
		return nil, err
	}
	s.hash = plan.small.facts.Hash
	s.laterFrames = plan.small.facts.LaterFrames
	return s, nil
}

// SketchMemory returns the most bytes that NewSketch needs, besides the file. It is
// never above limits.MaxMemory.
func SketchMemory(data []byte, limits raster.Limits) (int64, error) {
	f, err := open(Unknown, data, limits)
	if err != nil {
		return 0, err
	}
	plan, err := pair{small: f, large: f, limits: limits}.plan()
	return plan.memory, err
}

func blankSketch(f file) *Sketch {
	f.data = nil
	s := &Sketch{file: f, side: cellSide}
	cells := f.size.Div(cellSide)
	s.bandStep = int(pixels(cells)/mostCells) + 1
	s.means = newPlane(cells.X, (cells.Y+s.bandStep-1)/s.bandStep)
	squares := func() image.Point { return f.size.Add(image.Pt(s.side-1, s.side-1)).Div(s.side) }
	for pixels(squares()) > mostSquares {
		s.side += cellSide
	}
	s.columns = squares().X
	s.squares = slices.Repeat([]square{emptySquare}, int(pixels(squares())))
	return s
}

// Size returns about how many bytes the sketch holds: at most 270,000.
func (s *Sketch) Size() int {
	const fixed, perSquare = 512, 8
	return fixed + len(s.means.pix) + perSquare*len(s.squares)
}

func (s *Sketch) add(t tile) {
	s.translucent = s.translucent || t.p.alpha.pix != nil
	for at := range divide(t.core, image.Pt(cellSide, cellSide)) {
		c := t.p.crop(at.Sub(t.at.Min))
		sum, y := c.y.sumAndSpan()
		_, cb := c.cb.sumAndSpan()
		_, cr := c.cr.sumAndSpan()
		q := &s.squares[at.Min.Y/s.side*s.columns+at.Min.X/s.side]
		q.y, q.cb, q.cr = q.y.with(y), q.cb.with(cb), q.cr.with(cr)
		if at.Dx() < cellSide || at.Dy() < cellSide {
			continue
		}
		if row := at.Min.Y / cellSide; row%s.bandStep == 0 {
			s.means.row(row / s.bandStep)[at.Min.X/cellSide] = uint8(sum / level)
		}
		if q.blurred.with(y) != q.blurred {
			q.blurred = q.blurred.with(c.y.blurredSpan())
		}
	}
}

// sumAndSpan is for a plane no wider than a cell.
func (p plane) sumAndSpan() (sum int, s span) {
	s = emptySpan
	for y := range p.h {
		row := p.row(y)
		if load(row, 0) == uint64(row[0])*0x01010101_01010101 { // as most rows of a screenshot are
			sum += p.w * int(row[0])
			s = s.with(span{row[0], row[0]})
			continue
		}
		for _, v := range row {
			sum += int(v)
			s = s.with(span{v, v})
		}
	}
	return sum, s
}

// blurredSpan blurs a cell as measure does, but for its outermost pixels.
func (p plane) blurredSpan() span {
	var across [cellSide][cellSide - 2]int
	for y := range across {
		row := (*[cellSide]uint8)(p.row(y))
		for x := range across[y] {
			across[y][x] = int(row[x]) + 2*int(row[x+1]) + int(row[x+2])
		}
	}
	least, most := 16*255, 0
	for y := range cellSide - 2 {
		for x := range across[y] {
			v := across[y][x] + 2*across[y+1][x] + across[y+2][x]
			least, most = min(least, v), max(most, v)
		}
	}
	return span{uint8(least / 16), uint8(most / 16)}
}

// RulesOut reports whether the two sketches prove that their files are not the same, as
// FilesContext judges them. It never rules out a pair that is. The order does not matter.
func (s *Sketch) RulesOut(other *Sketch) bool {
	if s.hash == other.hash {
		return false
	}
	small, large := s, other
	if large.file.smallerThan(small.file) {
		small, large = large, small
	}
	p := pair{small: small.file, large: large.file}
	if _, differ := p.byShapes(); differ || s.laterFrames != other.laterFrames {
		return true
	}
	h := p.history()
	switch {
	case h.flattens && (s.translucent || other.translucent):
		return false // the judge may put a background behind one
	case h.resized:
		return small.showsMoreThan(large, h)
	}
	// Rounding down makes a gap between two means less than one level wider.
	return s.means.straysFrom(other.means, int(h.cellMeanAllowed()/level)+1)
}

// straysFrom reports whether two planes without padding differ anywhere by more than a limit.
func (p plane) straysFrom(q plane, limit int) bool {
	const run = 64 // look-alikes are equal over most runs
	rest := q.pix
	for a := range slices.Chunk(p.pix, run) {
		b := rest[:len(a)]
		rest = rest[len(a):]
		if bytes.Equal(a, b) {
			continue
		}
		for i := range a {
			if abs(int(a[i])-int(b[i])) > limit {
				return true
			}
		}
	}
	return false
}

// showsMoreThan reports whether the sketch has something darker or lighter than any
// resizing of a larger picture could put there: type, say, where that one is blank.
//
// A resized pixel is a weighted mean of the pixels within reach. So it lies in their range,
// but for an overshoot of less than twice that. Mixing colours in linear light moves the
// luminance too, by less than half the range of their chroma. The judge allows a
// blurred difference of at most tallestPeak on top.
func (s *Sketch) showsMoreThan(large *Sketch, h history) bool {
	// A picture that is decoded at a reduced size is not a mean of its pixels.
	if muchLarger(large.file.size, s.file.size) {
		return false
	}
	frame := framings(large.file.size, large.file.size, s.file.size)[0]
	allowed := int(h.tallestPeak()/level) + 4 // and rounding, here and in resizing
	for i, q := range s.squares {
		if q.blurred.width() <= allowed {
			continue // the larger picture would have to be blank in another tone, which is rare
		}
		corner := image.Pt(i%s.columns, i/s.columns).Mul(s.side)
		at := image.Rectangle{Min: corner, Max: corner.Add(image.Pt(s.side, s.side))}
		source := large.within(frame.reach(at))
		slack := 2*source.y.width() + 2*(source.cb.width()+source.cr.width()) + allowed
		if int(q.blurred.low) < int(source.y.low)-slack || int(q.blurred.high) > int(source.y.high)+slack {
			return true
		}
	}
	return false
}

// within returns the ranges of the squares that r overlaps. There must be some.
func (s *Sketch) within(r image.Rectangle) square {
	r = r.Intersect(image.Rectangle{Max: s.file.size})
	all := emptySquare
	for y := r.Min.Y / s.side; y <= (r.Max.Y-1)/s.side; y++ {
		for _, q := range s.squares[y*s.columns:][r.Min.X/s.side : (r.Max.X-1)/s.side+1] {
			all.y, all.cb, all.cr = all.y.with(q.y), all.cb.with(q.cb), all.cr.with(q.cr)
		}
	}
	return all
}
