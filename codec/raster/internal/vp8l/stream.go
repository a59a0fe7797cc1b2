package vp8l

import (
	"cmp"
	"slices"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// A group holds the codes for some of the pixels.
type group struct {
	green, red, blue, alpha, distance code

	// fixed holds the channels after green that have one value, and varied counts the others:
	// none, red and blue, or all three.
	fixed  uint32
	varied int
}

func (g *group) findFixed() {
	red, redFixed := g.red.only()
	blue, blueFixed := g.blue.only()
	alpha, alphaFixed := g.alpha.only()
	switch {
	case alphaFixed && redFixed && blueFixed:
		g.fixed, g.varied = alpha<<24|red<<16|blue, 0
	case alphaFixed:
		g.fixed, g.varied = alpha<<24, 2
	default:
		g.fixed, g.varied = 0, 3
	}
}

// A stream gives the rows of one coded picture: the main one, or one that describes its
// tiles. A pixel is a word of alpha, red, green and blue, from the top.
type stream struct {
	reader
	start         uint64 // of the first pixel, in bits
	width, height int
	groups        []*group
	choices       *tiling // of a group for each tile; nil if there is only one
	cache         []uint32
	cacheShift    uint8

	// window holds the latest pixels: all that a copy can reach.
	window  []uint32
	dropped int // pixels before the window
	rows    int // given so far
}

// The longest copy, and how far back it can start (RFC 9649, section 3.6.2.2).
const (
	maxCopy     = 1 << 12
	maxDistance = 1 << 20
)

// windowSize returns the pixels that a stream holds at most.
func windowSize(width, height int) int { return min(width*height, maxDistance+maxDistance/4) }

// A tiling holds a pixel for each square tile of a picture.
type tiling struct {
	*stream
	shift   int // the side of a tile is two to this power
	current []uint32
}

// row returns the tiles that row y of the picture crosses. Rows must come in order.
func (t *tiling) row(y int) (tiles []uint32, err error) {
	if t.rows <= y>>t.shift {
		t.current, err = t.next()
	}
	return t.current, err
}

// rewind goes back to the first row. A picture that fits its window is not decoded again.
func (s *stream) rewind() {
	s.rows = 0
	if s.dropped > 0 {
		s.at, s.window, s.dropped = s.start, s.window[:0], 0
		clear(s.cache)
	}
}

// next returns the next row, which is valid until the next call and must not be changed.
func (s *stream) next() ([]uint32, error) {
	first := s.rows*s.width - s.dropped
	if first+s.width+maxCopy > cap(s.window) && s.dropped+cap(s.window) < s.width*s.height {
		drop := first - maxDistance
		s.window = s.window[:copy(s.window, s.window[drop:])]
		s.dropped += drop
		first -= drop
	}
	tiles, shift := []uint32{0}, sideBits
	if s.choices != nil {
		var err error
		tiles, err = s.choices.row(s.rows)
		if err != nil {
			return nil, err
		}
		shift = s.choices.shift
	}
	for x := len(s.window) - first; x < s.width; x = len(s.window) - first {
		// Neighbouring tiles often share a group. The search is short, as a copy may pass it by.
		tile := x >> shift
		end, last := tile+1, min(tile+64, len(tiles))
		for end < last && tiles[end] == tiles[tile] {
			end++
		}
		if !s.decode(s.groups[uint16(tiles[tile]>>8)], first+min(end<<shift, s.width)) {
			return nil, s.failure()
		}
	}
	if s.overrun() {
		return nil, fault.ErrCutOff
	}
	s.rows++
	return s.window[first : first+s.width], nil
}

func (s *stream) failure() error {
	if s.overrun() {
		return fault.ErrCutOff
	}
	return fault.Damaged("a copy reaches outside the picture")
}

const cacheFactor = 0x1e35a7bd

// decode fills the window up to end, or past it with a copy. It reports whether all copies were valid.
func (s *stream) decode(g *group, end int) bool {
	data, at, out := s.data, s.at, s.window[:cap(s.window)]
	n := len(s.window)
	for n < end {
		before, window := at, peek(data, at)
		green, length := g.green.lookup(window)
		at += length
		var pixel uint32
		switch {
		case green < literals:
			pixel = g.fixed | green<<8
			if g.varied == 0 {
				break
			}
			window >>= length
			red, redLength := g.red.lookup(window)
			blue, blueLength := g.blue.lookup(window >> redLength)
			at += redLength + blueLength
			pixel |= red<<16 | blue
			if g.varied == 3 {
				alpha, alphaLength := g.alpha.lookup(peek(data, at))
				at += alphaLength
				pixel |= alpha << 24
			}
		case green >= literals+lengthCodes:
			pixel = s.cache[green-literals-lengthCodes]
		default:
			s.at = at
			count := s.repeat(g, out, n, end, green-literals, before)
			if count == 0 {
				return false
			}
			at, n = s.at, n+count
			continue
		}
		out[n] = pixel
		n++
		// What takes no bits goes on to the end.
		for ; at == before && n < end; n++ {
			out[n] = pixel
		}
		s.cache[uint64(pixel*cacheFactor)>>(s.cacheShift&63)] = pixel
	}
	s.at, s.window = at, out[:n]
	return true
}

// repeat copies earlier pixels to out[n:]. It returns their number, or zero if they are not there.
// The copy's code began at bit before. If it takes no bits, it is repeated up to end.
func (s *stream) repeat(g *group, out []uint32, n, end int, lengthCode uint32, before uint64) int {
	count := s.amount(lengthCode)
	distanceCode, length := g.distance.lookup(peek(s.data, s.at))
	s.at += length
	distance := s.amount(distanceCode) - len(neighbours)
	if distance <= 0 {
		near := neighbours[distance+len(neighbours)-1]
		distance = max(near.up*s.width+near.left, 1)
	}
	if s.at == before {
		count *= (end - n + count - 1) / count
	}
	if distance > n || count > min(len(out), s.width*s.height-s.dropped)-n {
		return 0
	}
	for done := 0; done < count; {
		done += copy(out[n+done:n+count], out[n-distance:n+done])
	}
	if len(s.cache) > 1 {
		// The last turn of a pattern leaves the cache as all of them would.
		for _, pixel := range out[n+max(count-distance, 0) : n+count] {
			s.cache[uint64(pixel*cacheFactor)>>(s.cacheShift&63)] = pixel
		}
	}
	return count
}

// amount reads the rest of a length or a distance.
func (s *stream) amount(code uint32) int {
	if code < 4 {
		return int(code) + 1
	}
	extra := int(code-2) / 2
	return int(2+code&1)<<extra + s.number(extra) + 1
}

type offset struct{ left, up int }

// neighbours are the pixels that the shortest distances name, from the nearest.
var neighbours = func() (all []offset) {
	for up := range 8 {
		for left := 8; left > -8 && (up > 0 || left > 0); left-- {
			all = append(all, offset{left, up})
		}
	}
	slices.SortFunc(all, func(a, b offset) int {
		return cmp.Or(a.left*a.left+a.up*a.up-b.left*b.left-b.up*b.up, b.up-a.up, b.left-a.left)
	})
	return all
}()
