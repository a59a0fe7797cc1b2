package feature

import (
	"image"
	"math"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// A picture is a raster with what comparisons derive from it, each part made
// when it is first needed. It is safe for concurrent use.
type picture struct {
	raster           *raster.Raster
	seeThrough       bool
	onWhite, onBlack ground // onBlack is drawn only if the raster is see-through
	plain            sheet  // the whole raster, on white

	sheetsOnce sync.Once
	sheets     []*sheet // beyond its length are spares from earlier use
	rows       []Signature

	guessesOnce sync.Once
	guesses     []guess
	chroma      float32 // the mean, which is set with the guesses

	grainOnce sync.Once
	grain     grain
	mark      int32 // the twist that marks one of its cells
	marks     int
	atlases   atlases
}

// A guess is a view of a sheet, with its signature.
type guess struct {
	sheet     *sheet
	view      view
	signature Signature
	energy    float64 // of the signature
	slack     float64 // how far below 1 its correlation may fall at Edited
}

// fit maps the guess's sheet to the sheet of the other picture.
func (g *guess) fit() affine {
	x, y := g.view.x, g.view.y
	return onto(x.centre, y.centre, x.length, y.length).inverse()
}

// pictures lends its memory to pictures that last for one call.
var pictures = sync.Pool{New: func() any { return new(picture) }}

func borrowPicture(r *raster.Raster) *picture { return pictures.Get().(*picture).reset(r) }

func (p *picture) reset(r *raster.Raster) *picture {
	p.raster = r
	p.grainOnce, p.sheetsOnce, p.guessesOnce = sync.Once{}, sync.Once{}, sync.Once{}
	p.atlases.drawn = p.atlases.drawn[:0]
	p.onWhite.reset(overWhite(r), false)
	p.seeThrough = seeThrough(r)
	if p.seeThrough {
		p.onBlack.reset(&r.Y, true)
		weighGrounds(&p.onWhite, &p.onBlack)
	}
	p.plain.reset(r, &p.onWhite, wholeRaster)
	return p
}

// grainGround returns the ground from which the picture's grain is drawn.
func (p *picture) grainGround() *ground {
	if p.onWhite.hides {
		return &p.onBlack
	}
	return &p.onWhite
}

// ownGrain returns the picture's grain without its frames, or nil if it has none.
func (p *picture) ownGrain() *grain {
	p.grainOnce.Do(func() {
		p.marks = 0
		designed := p.grainGround().designed()
		if designed || p.plain.row.commonplace() > veryCommonplace {
			p.mark, p.marks = p.grain.draw(p.grainGround())
			if designed {
				p.grain[kindAt] |= designedKind
			}
			p.grain[sizeAt] = int8(min(p.raster.Width, p.raster.Height, math.MaxInt8*sizeUnit) / sizeUnit)
		}
	})
	if p.marks < leastMarks {
		return nil
	}
	return &p.grain
}

// mostSheets is how many a picture can have: whole and trimmed, on white and on black.
const mostSheets = 4

// allSheets returns the sheets that an index has rows for, the plain one first.
func (p *picture) allSheets() []*sheet {
	p.sheetsOnce.Do(p.drawSheets)
	return p.sheets
}

// allRows returns what an index keeps: the signature of each sheet, and then the
// grain if there is one.
func (p *picture) allRows() []Signature {
	p.sheetsOnce.Do(p.drawSheets)
	return p.rows
}

func (p *picture) drawSheets() {
	p.sheets = append(p.sheets[:0], &p.plain)
	if !p.onWhite.hides {
		p.addTrimmed(&p.onWhite)
	}
	if p.seeThrough && !p.onBlack.hides {
		p.addSheet(&p.onBlack, wholeRaster)
		p.addTrimmed(&p.onBlack)
	}

	p.rows = p.rows[:0]
	for _, s := range p.sheets {
		p.rows = append(p.rows, s.row)
	}
	if p.ownGrain() != nil {
		g := p.grain
		g.setFrames(p.sheets, p.grainGround())
		p.rows = append(p.rows, Signature(g))
	}
}

// seeThrough reports whether some part of r is more transparent than not. With
// less than that, a change of background is only a change of tone.
func seeThrough(r *raster.Raster) bool { return r.Alpha != nil && slices.Min(r.Alpha[:]) < 128 }

func (p *picture) addTrimmed(g *ground) {
	frame := trim(g.luma)
	if frame != wholeRaster {
		p.addSheet(g, clearOfBorder(frame))
	}
}

func (p *picture) addSheet(g *ground, frame image.Rectangle) {
	var s *sheet
	p.sheets, s = extend(p.sheets)
	s.reset(p.raster, g, frame)
}

// extend appends to a list the spare that lies beyond its length, or else a new value.
func extend[T any](list []*T) ([]*T, *T) {
	n := len(list)
	list = slices.Grow(list, 1)[:n+1]
	if list[n] == nil {
		list[n] = new(T)
	}
	return list, list[n]
}

// allGuesses returns the views of every sheet that shows the picture. The first
// is a plain view of the whole raster.
func (p *picture) allGuesses() []guess {
	p.guessesOnce.Do(func() {
		p.guesses = slices.Grow(p.guesses[:0], len(viewsOf(0))+(len(p.allSheets())-1)*len(viewsOf(1)))
		w := borrowWorkspace()
		defer workspaces.Put(w)
		p.chroma = meanChroma(p.raster)
		shown := 0
		for _, s := range p.allSheets() {
			if s.ground.hides {
				continue
			}
			w.drawMaps(&s.grey)
			for i, v := range viewsOf(shown) {
				p.guesses = append(p.guesses, guess{sheet: s, view: v})
				g := &p.guesses[len(p.guesses)-1]
				w.sign(&g.signature, v)
				g.energy = g.signature.energy()
				g.slack = slackOf(&g.signature, i == 0)
			}
			shown++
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

	tileRows [side + 2*atlasReach][side]tile
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace { return workspaces.Get().(*workspace) }
