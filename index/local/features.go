package local

import (
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"math/bits"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/local/internal/plane"
	"github.com/axialdb/axialdb/index/local/keypoint"
)

// Version is raised whenever a picture may give other Features than it did before.
const Version = 1

// mostFeatures keeps an image's record and its part of a checkpoint within 3 KB together.
const mostFeatures = 128

// A picture is seen at the area of a square of one of these sides.
const (
	fileSide   = 192
	rasterSide = 160
)

var storedPoints = keypoint.Wanted{Count: mostFeatures + 8, Favour: 75, Rival: 90}

// Features are what is indexed of a stored picture. They never change.
type Features struct {
	shape  shape
	keys   []uint64 // each a word above a code
	places []place
}

// Len is the number of features. A blank or tiny picture has none.
func (f *Features) Len() int { return len(f.keys) }

// Equal reports whether two pictures have the same features, in whatever order.
func (f *Features) Equal(other *Features) bool {
	type feature struct {
		key uint64
		at  place
	}
	counts := map[feature]int{}
	for i, key := range f.keys {
		counts[feature{key, f.places[i]}]++
	}
	for i, key := range other.keys {
		counts[feature{key, other.places[i]}]--
	}
	maps.DeleteFunc(counts, func(_ feature, count int) bool { return count == 0 })
	return len(counts) == 0 && f.shape == other.shape
}

// A shape is the size at which a picture is seen, in pixels.
type shape struct{ width, height uint16 }

const (
	longestSide  = 2048 // of a shape
	shortestSide = 16   // of a shape that has features
)

// shapeOf scales a picture to the area of a square, but enlarges it only so far.
func shapeOf(width, height, side int) shape {
	const mostEnlarged = 2
	scale := float64(side) / math.Sqrt(float64(width)*float64(height))
	scale = min(scale, mostEnlarged, longestSide/float64(max(width, height)))
	scaled := func(pixels int) uint16 { return uint16(max(math.Round(float64(pixels)*scale), 1)) }
	return shape{scaled(width), scaled(height)}
}

func (s shape) view() raster.View { return raster.View{Width: int(s.width), Height: int(s.height)} }

// unit is the side of the square that has the shape's area.
func (s shape) unit() float64 { return math.Sqrt(float64(s.width) * float64(s.height)) }

// extent is the bottom right corner, in units.
func (s shape) extent() Point {
	return Point{float64(s.width) / s.unit(), float64(s.height) / s.unit()}
}

// A place is a keypoint in 24 bits. From the lowest: 7 each for x and y, in 128ths of
// the sides; 4 for the scale, in thirds of an octave; and 6 for the angle.
type place [3]byte

const (
	placeSteps = 128
	scaleStep  = keypoint.Octave / 3
	angleStep  = 4
)

func newPlace(p keypoint.Point, s shape) place {
	along := func(at float32, side uint16) uint32 { return uint32((float64(at) + 0.5) / float64(side) * placeSteps) }
	scale := min(uint32(p.Scale)/scaleStep, 15)
	v := along(p.X, s.width) | along(p.Y, s.height)<<7 | scale<<14 | uint32(p.Angle/angleStep)<<18
	return place{byte(v), byte(v >> 8), byte(v >> 16)}
}

func (p place) bits() uint32 { return uint32(p[0]) | uint32(p[1])<<8 | uint32(p[2])<<16 }

func (p place) angle() uint8 { return uint8(p.bits()>>18)*angleStep + angleStep/2 }

// spot returns the middle of all that rounds to p.
func (p place) spot(extent Point) spot {
	v := p.bits()
	along := func(step uint32, side float64) float64 {
		return mul(float64(2*(step%placeSteps)+1), side/(2*placeSteps))
	}
	return spot{
		Point: Point{along(v, extent.X), along(v>>7, extent.Y)},
		scale: int(v>>14%16)*scaleStep + scaleStep/2,
		angle: p.angle(),
	}
}

// A workspace is the memory for the planes of one job.
type workspace struct{ kept, scratch plane.Arena }

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (w *workspace) release() {
	w.kept.Reset()
	w.scratch.Reset()
	workspaces.Put(w)
}

// StoredView is how to decode a picture of some size for Extract.
func StoredView(width, height int) raster.View { return shapeOf(width, height, fileSide).view() }

// Extract returns the features of a picture that was decoded to its StoredView.
func Extract(picture *raster.Picture) *Features {
	w := workspaces.Get().(*workspace)
	defer w.release()
	return extract(plane.Flatten(&w.kept, picture.Y, picture.Alpha, picture.Width, picture.Height), w)
}

// ExtractRaster returns the features of an image whose file is gone. They find less.
func ExtractRaster(r *raster.Raster) *Features {
	w := workspaces.Get().(*workspace)
	defer w.release()
	return extract(restore(&w.kept, r, rasterSide), w)
}

func alphaOf(r *raster.Raster) []uint8 {
	if r.Alpha == nil {
		return nil
	}
	return r.Alpha[:]
}

func flatten(a *plane.Arena, r *raster.Raster) plane.Plane {
	return plane.Flatten(a, r.Y[:], alphaOf(r), raster.Side, raster.Side)
}

// restore gives a raster the shape of its picture.
func restore(a *plane.Arena, r *raster.Raster, side int) plane.Plane {
	s := shapeOf(max(r.Width, 1), max(r.Height, 1), side)
	return flatten(a, r).Resize(a, int(s.width), int(s.height))
}

func extract(grey plane.Plane, w *workspace) *Features {
	f := &Features{shape: shape{uint16(grey.Width), uint16(grey.Height)}}
	if min(grey.Width, grey.Height) < shortestSide {
		return f
	}
	points, descriptors := keypoint.NewPyramid(grey, &w.kept, &w.scratch).Describe(storedPoints)
	f.keys, f.places = make([]uint64, 0, mostFeatures), make([]place, 0, mostFeatures)
	v := theVocabulary()
	v.read(descriptors, func(i int, r reading) {
		var word [1]choice
		v.nearest(word[:], r)
		code, _ := v.code(word[0].index, r)
		key := uint64(word[0].index)<<codeBits | code
		if len(f.keys) < mostFeatures && !repeats(f.keys, key) {
			f.keys = append(f.keys, key)
			f.places = append(f.places, newPlace(points[i], f.shape))
		}
	})
	return f
}

// repeats reports whether a picture has enough features like this one already. Those
// of bricks or of a grid would each pair with all the others, and tell nothing.
func repeats(keys []uint64, key uint64) bool {
	const enough, near = 2, 14 // features, and bits
	alike := 0
	for _, k := range keys {
		if (k^key)>>codeBits == 0 && bits.OnesCount64(k^key) <= near {
			alike++
		}
	}
	return alike >= enough
}

// The sizes of the parts of encoded features, in bytes.
const (
	headerSize  = 1 + 2 + 2
	featureSize = 8 + len(place{})
)

// The errors of DecodeFeatures.
var (
	ErrMalformed = errors.New("malformed local features")
	ErrVersion   = errors.New("local features of another version")
)

// Append appends the features to b. docs/format.md draws the bytes.
func (f *Features) Append(b []byte) []byte {
	b = append(b, Version)
	b = binary.LittleEndian.AppendUint16(b, f.shape.width)
	b = binary.LittleEndian.AppendUint16(b, f.shape.height)
	for i, key := range f.keys {
		b = binary.LittleEndian.AppendUint64(b, key)
		b = append(b, f.places[i][:]...)
	}
	return b
}

// DecodeFeatures reverses Append. It does not keep b.
func DecodeFeatures(b []byte) (*Features, error) {
	if len(b) > 0 && b[0] != Version {
		return nil, ErrVersion
	}
	count := (len(b) - headerSize) / featureSize
	if len(b) != headerSize+count*featureSize || count > mostFeatures {
		return nil, ErrMalformed
	}
	f := &Features{
		shape: shape{binary.LittleEndian.Uint16(b[1:]), binary.LittleEndian.Uint16(b[3:])},
		keys:  make([]uint64, count), places: make([]place, count),
	}
	if !f.shape.valid() {
		return nil, ErrMalformed
	}
	for i := range count {
		feature := b[headerSize+i*featureSize:]
		f.keys[i], f.places[i] = binary.LittleEndian.Uint64(feature), place(feature[8:])
	}
	return f, nil
}

func (s shape) valid() bool {
	return min(s.width, s.height) >= 1 && max(s.width, s.height) <= longestSide
}
