package feature

import (
	"encoding/binary"

	"github.com/axialdb/axialdb/codec/raster"
)

// A ground is the luminance of a raster over a white or a black background.
type ground struct {
	luma *[side * side]uint8
	// soft is luma, slightly blurred. Lines of print are about as fine as a raster's
	// samples, and beat against them in a pattern that any crop changes.
	soft [side * side]uint8
	dark bool // the background is black

	// These are set only if the raster is see-through.
	shows int  // how much of the picture shows against the background
	hides bool // next to nothing does
}

func (g *ground) reset(luma *[side * side]uint8, dark bool) {
	g.luma, g.dark, g.hides = luma, dark, false
	soften(&g.soft, luma)
}

func overWhite(r *raster.Raster) *[side * side]uint8 {
	if r.Alpha == nil {
		return &r.Y
	}
	luma := new([side * side]uint8)
	for i, alpha := range r.Alpha {
		luma[i] = uint8(min(int(r.Y[i])+255-int(alpha), 255))
	}
	return luma
}

// soften weighs each sample and its neighbours 1, 2, 1 along both axes. The edges
// repeat. It takes eight samples at once, as the even and the odd ones in lanes of
// 16 bits.
func soften(dst, src *[side * side]uint8) {
	const (
		words = side / 8
		even  = 0x00ff00ff00ff00ff
		half  = 0x0008000800080008
	)
	word := binary.LittleEndian.Uint64
	for y := range side {
		above := (*[side]uint8)(src[max(y-1, 0)*side:])
		here := (*[side]uint8)(src[y*side:])
		below := (*[side]uint8)(src[min(y+1, side-1)*side:])
		var evens, odds [words + 1]uint64
		for i := range words {
			a, b, c := word(above[8*i:8*i+8]), word(here[8*i:8*i+8]), word(below[8*i:8*i+8])
			evens[i] = a&even + 2*(b&even) + c&even
			odds[i] = a>>8&even + 2*(b>>8&even) + c>>8&even
		}
		evens[words] = odds[words-1] >> 48
		before := evens[0] & 0xffff
		out := (*[side]uint8)(dst[y*side:])
		for i := range words {
			left := odds[i]<<16 | before
			right := evens[i]>>16 | evens[i+1]<<48
			softEvens := (left + 2*evens[i] + odds[i] + half) >> 4 & even
			softOdds := (evens[i] + 2*odds[i] + right + half) >> 4 & even
			binary.LittleEndian.PutUint64(out[8*i:8*i+8], softEvens|softOdds<<8)
			before = odds[i] >> 48
		}
	}
}

// A survey is what one sample in nine says of a ground.
type survey struct {
	steps  int // how far the luminance moves, across and down
	level  int // the samples where it does not move along one axis
	pale   int // the samples that could be paper with print on it
	sample int
}

const palePaper = 180

func (g *ground) survey() (s survey) {
	for y := 1; y < side; y += 3 {
		rows := (*[3 * side]uint8)(g.soft[(y-1)*side:])
		for x := 1; x < side-1; x += 3 {
			across := int(rows[side+x+1]) - int(rows[side+x-1])
			down := int(rows[2*side+x]) - int(rows[x])
			s.steps += max(across, -across) + max(down, -down)
			if across*down == 0 {
				s.level++
			}
			if rows[side+x] >= palePaper {
				s.pale++
			}
			s.sample++
		}
	}
	return s
}

// designed reports whether much of the ground is level or paper, as in a screenshot, a
// scan, a drawing or a product shot. So does a photo on white.
func (g *ground) designed() bool {
	s := g.survey()
	return 100*s.level >= 35*s.sample || 100*s.pale >= 85*s.sample
}

// A background hides a picture if the other shows this many times as much of it.
const hidingRatio = 8

// weighGrounds notes how much each ground of a transparent picture shows.
func weighGrounds(white, black *ground) {
	white.shows, black.shows = white.survey().steps, black.survey().steps
	white.hides = black.shows > hidingRatio*white.shows
	black.hides = white.shows > hidingRatio*black.shows
}
