// Package colour converts samples to sRGB as a browser does, from an ICC profile,
// from the codes of ITU-T H.273, or from PNG's gamma and chromaticities.
//
// Colours outside sRGB are clipped. The results are the same on every processor.
package colour

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"sync"
)

// A Space says what colours a file's samples stand for. Nil is sRGB, and is also
// what a broken description gives. A Space does not change, and files share it.
type Space struct {
	id   uint64
	wide bool
	// channels is 1 for grey, 3 for RGB and 4 for CMYK.
	channels int
	// One of these two does the conversion.
	shaper *shaper
	grid   *grid
}

// srgb stands for sRGB within this package, where nil stands for a broken description.
var srgb = new(Space)

// Memory is the most that making and using a Space allocates, its profile aside.
const Memory = 3 << 20

// ID identifies the conversion, whatever described it. It is zero for sRGB.
func (s *Space) ID() uint64 {
	if s == nil {
		return 0
	}
	return s.id
}

// Wide reports whether the space is RGB with primaries well outside sRGB.
func (s *Space) Wide() bool { return s != nil && s.wide }

// Slow reports whether converting a pixel takes far longer than decoding one.
func (s *Space) Slow() bool { return s != nil && s.grid != nil }

// Inks reports whether the space is CMYK.
func (s *Space) Inks() bool { return s != nil && s.channels == 4 }

// wideBelow is the share of a linear sRGB primary below which a colour is well
// outside sRGB. Display P3 reaches -0.22, and the primaries of television -0.06.
const wideBelow = -0.1

// nearIdentity allows for how much the many sRGB profiles in use differ.
func nearIdentity(m matrix) bool {
	for i := range 9 {
		if !(math.Abs(m[i/3][i%3]-identity[i/3][i%3]) < 0.004) {
			return false
		}
	}
	return true
}

// newMatrixSpace returns the space in which each channel passes a curve and then
// all pass a matrix.
func newMatrixSpace(curves [3]curve, toXYZ matrix) *Space {
	m := fromXYZ.times(toXYZ)
	isSRGB := nearIdentity(m)
	if isSRGB {
		m = identity
	}
	s := &Space{channels: 3}
	var summary []int32
	for i := range m {
		row := &m[i]
		if !fitsLight(*row) {
			return nil
		}
		// Rounding in the profile must not tint white.
		white := row[0] + row[1] + row[2]
		for j := range row {
			if math.Abs(white-1) < 0.005 {
				row[j] /= white
			}
			s.wide = s.wide || row[j] < wideBelow
			summary = append(summary, round(row[j], 256))
		}
	}
	for _, f := range curves {
		for v := range int32(256) {
			shown := int32(encoding()[zeroLight+round(clamp(f(float64(v)/255), 0, 1), fullLight)])
			isSRGB = isSRGB && max(shown-v, v-shown) <= 1
			summary = append(summary, shown)
		}
		if summary[len(summary)-1] == summary[len(summary)-256] {
			return nil // the curve shows nothing
		}
	}
	if isSRGB {
		return srgb
	}
	s.id, s.shaper = digest(summary), newShaper(curves, m)
	return s
}

// digest returns a number other than zero that stands for a slice of numbers.
func digest(numbers any) uint64 {
	h := sha256.New()
	_ = binary.Write(h, binary.LittleEndian, numbers) // a hash never fails
	return binary.LittleEndian.Uint64(h.Sum(nil)) | 1
}

// recent holds spaces by what described them. A collection has few, and each takes
// longer to make than a small picture takes to decode.
var recent struct {
	spacesLock sync.Mutex
	spaces     map[any]*Space
}

const maxRecent = 16

// remembered returns a space as callers see it, and whether its description is sound.
func remembered(key any, build func() *Space) (s *Space, sound bool) {
	s = lookUp(key, build)
	if s == srgb {
		return nil, true
	}
	return s, s != nil
}

func lookUp(key any, build func() *Space) *Space {
	recent.spacesLock.Lock()
	s, found := recent.spaces[key]
	recent.spacesLock.Unlock()
	if found {
		return s
	}
	s = build()
	recent.spacesLock.Lock()
	defer recent.spacesLock.Unlock()
	if recent.spaces == nil || len(recent.spaces) == maxRecent {
		recent.spaces = map[any]*Space{}
	}
	recent.spaces[key] = s
	return s
}
