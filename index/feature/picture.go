package feature

import (
	"image"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// A picture is a raster with what comparisons derive from it, each part made
// when it is first needed. It is safe for concurrent use.
type picture struct {
	raster *raster.Raster
	plain  sheet // the whole raster, on white

	sheetsOnce, guessesOnce sync.Once
	sheets                  []*sheet // beyond its length are spares from earlier use
	guesses                 []guess
}

// A guess is a view of a sheet, with its signature.
type guess struct {
	sheet     *sheet
	view      view
	signature Signature
}

// pictures lends its memory to pictures that last for one call.
var pictures = sync.Pool{New: func() any { return new(picture) }}

func borrowPicture(r *raster.Raster) *picture { return pictures.Get().(*picture).reset(r) }

func (p *picture) reset(r *raster.Raster) *picture {
	p.raster, p.sheetsOnce, p.guessesOnce = r, sync.Once{}, sync.Once{}
	luma := &r.Y
	if r.Alpha != nil {
		luma = new([side * side]uint8)
		for i, alpha := range r.Alpha {
			luma[i] = uint8(min(int(r.Y[i])+255-int(alpha), 255))
		}
	}
	p.plain.reset(r, luma, wholeRaster)
	return p
}

// allSheets returns the sheets that an index has rows for, the plain one first.
func (p *picture) allSheets() []*sheet {
	p.sheetsOnce.Do(func() {
		p.sheets = append(p.sheets[:0], &p.plain)
		p.addTrimmed(p.plain.luma)
		if seeThrough(p.raster) {
			p.addSheet(&p.raster.Y, wholeRaster)
			p.addTrimmed(&p.raster.Y)
		}
	})
	return p.sheets
}

// seeThrough reports whether some part of r is more transparent than not. With
// less than that, a change of background is only a change of tone.
func seeThrough(r *raster.Raster) bool { return r.Alpha != nil && slices.Min(r.Alpha[:]) < 128 }

func (p *picture) addTrimmed(luma *[side * side]uint8) {
	if frame := trim(luma); frame != wholeRaster {
		p.addSheet(luma, frame)
	}
}

func (p *picture) addSheet(luma *[side * side]uint8, frame image.Rectangle) {
	var s *sheet
	if n := len(p.sheets); n < cap(p.sheets) {
		s = p.sheets[:n+1][n]
	}
	if s == nil {
		s = new(sheet)
	}
	s.reset(p.raster, luma, frame)
	p.sheets = append(p.sheets, s)
}

// allGuesses returns the views of every sheet, the plain view of the plain
// sheet first.
func (p *picture) allGuesses() []guess {
	p.guessesOnce.Do(func() {
		p.guesses = slices.Grow(p.guesses[:0], len(viewsOf(0))+(len(p.allSheets())-1)*len(viewsOf(1)))
		w := borrowWorkspace()
		defer workspaces.Put(w)
		for n, s := range p.allSheets() {
			w.drawMaps(&s.grey)
			for _, v := range viewsOf(n) {
				p.guesses = append(p.guesses, guess{sheet: s, view: v})
				w.sign(&p.guesses[len(p.guesses)-1].signature, v)
			}
		}
	})
	return p.guesses
}

// A workspace is the planes that one goroutine computes in, which are too large
// to clear on a stack.
type workspace struct {
	maps    maps
	bands   []band
	spare   [3]grey
	reliefs [2]grey
	parts   [2]sheet
	terms   [kernel.FitTermCount]grey
	planes  [3]plane
	slopes  [2]slopes
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace { return workspaces.Get().(*workspace) }
