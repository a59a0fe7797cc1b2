package local

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/local/internal/plane"
	"github.com/axialdb/axialdb/index/local/keypoint"
)

// A query is seen larger than a stored picture, and has more features, as the stored
// picture may be a small part of it.
const (
	querySide       = 320
	rasterQuerySide = 224
)

var queryPoints = keypoint.Wanted{Count: 450, Favour: 50, Rival: 80}

// What makes a pair, and its weight. A weight is about the logarithm of how much more
// often copies give such a pair than unrelated pictures do, if it lies where it should.
const (
	nearShare  = 22 // hundredths of a code's sure bits that may differ
	baseWeight = 8  // and 1 more for each that could have differed and does not
)

// A Query is a picture that is ready to be compared with many. It never changes.
type Query struct {
	views []*view // the picture, and then its mirror image if that is wanted
}

// A view is a query's picture, facing one way.
type view struct {
	shape    shape
	mirrored bool
	pyramid  *keypoint.Pyramid
	opacity  opacity
	detail   float64 // the size of the finest that it shows, in its pixels
	spots    []spot
	probes   []probe // in the order of their words
}

// A spot is a keypoint, with its place in units.
type spot struct {
	Point
	scale int
	angle uint8
}

// A probe is one of the words that a query's feature may have in a stored picture.
type probe struct {
	key   uint64 // the word above the code
	sure  uint64 // the bits of the code that count
	limit uint8  // fewer of those than this may differ
	spot  uint16
}

func wordOf(key uint64) uint16 { return uint16(key >> codeBits) }

// weigh returns how much it says that a stored feature has this code, or 0 if the
// two are no pair.
func (p *probe) weigh(code uint64) uint8 {
	differing := uint8(bits.OnesCount64((code ^ p.key) & p.sure))
	if differing >= p.limit {
		return 0
	}
	return baseWeight + p.limit - differing
}

// QueryView is how to decode a picture of some size for NewQuery.
func QueryView(width, height int) raster.View { return shapeOf(width, height, querySide).view() }

// NewQuery prepares a picture that was decoded to its QueryView. The query finds mirror
// images too if mirrors is true.
func NewQuery(picture *raster.Picture, mirrors bool) *Query {
	grey := plane.Flatten(new(plane.Arena), picture.Y, picture.Alpha, picture.Width, picture.Height)
	detail := max(float64(picture.Width)/float64(picture.Facts.Width), 1)
	return newQuery(grey, opacity{alpha: picture.Alpha, width: picture.Width, height: picture.Height}, detail, mirrors)
}

// NewRasterQuery is NewQuery for an image whose file is gone. It finds less.
func NewRasterQuery(r *raster.Raster, mirrors bool) *Query {
	grey := restore(new(plane.Arena), r, rasterQuerySide)
	detail := shape{uint16(grey.Width), uint16(grey.Height)}.unit() / raster.Side
	return newQuery(grey, rasterOpacity(r), max(detail, 1), mirrors)
}

func newQuery(grey plane.Plane, o opacity, detail float64, mirrors bool) *Query {
	q := new(Query)
	if min(grey.Width, grey.Height) < shortestSide {
		return q
	}
	q.views = append(q.views, newView(grey, o, detail))
	if mirrors {
		o.mirrored = true
		q.views = append(q.views, newView(grey.Mirror(new(plane.Arena)), o, detail))
	}
	return q
}

func newView(grey plane.Plane, o opacity, detail float64) *view {
	w := workspaces.Get().(*workspace)
	defer w.release()
	v := &view{shape: shape{uint16(grey.Width), uint16(grey.Height)}, mirrored: o.mirrored, opacity: o, detail: detail}
	v.pyramid = keypoint.NewPyramid(grey, new(plane.Arena), &w.scratch)
	points, descriptors := v.pyramid.Describe(queryPoints)
	v.probes = make([]probe, 0, len(points)*mostWords)
	vocabulary, unit := theVocabulary(), v.shape.unit()
	var keys []uint64
	vocabulary.read(descriptors, func(i int, r reading) {
		var words [mostWords]choice
		vocabulary.nearest(words[:], r)
		for rank, word := range words {
			code, sure := vocabulary.code(word.index, r)
			key := uint64(word.index)<<codeBits | code
			if rank == 0 {
				if repeats(keys, key) {
					return
				}
				keys = append(keys, key)
			}
			limit := uint8((bits.OnesCount64(sure)*nearShare + 50) / 100)
			v.probes = append(v.probes, probe{key, sure, limit, uint16(len(v.spots))})
		}
		p := points[i]
		at := Point{(float64(p.X) + 0.5) / unit, (float64(p.Y) + 0.5) / unit}
		v.spots = append(v.spots, spot{at, int(p.Scale), p.Angle})
	})
	slices.SortFunc(v.probes, func(a, b probe) int { return cmp.Compare(a.key, b.key) })
	return v
}

// A Candidate is a stored picture whose features suggest that it shares a part with a query.
type Candidate struct {
	ID        uint64 // in the Lists that gave it
	proposals []proposal
}

// Candidate takes the first two steps for one stored picture.
func (q *Query) Candidate(f *Features) (c Candidate, ok bool) {
	for _, v := range q.views {
		var pairs []pair
		for i, key := range f.keys {
			first, _ := slices.BinarySearchFunc(v.probes, wordOf(key), func(p probe, word uint16) int {
				return cmp.Compare(wordOf(p.key), word)
			})
			for _, p := range v.probes[first:] {
				if wordOf(p.key) != wordOf(key) {
					break
				}
				if weight := p.weigh(key); weight > 0 {
					pairs = append(pairs, pair{p.spot, f.places[i], weight})
				}
			}
		}
		c.proposals = append(c.proposals, v.propose(pairs, f.shape)...)
	}
	return c, len(c.proposals) > 0
}

// An opacity tells where a picture is opaque.
type opacity struct {
	alpha         []uint8 // nil if it is so everywhere
	width, height int
	mirrored      bool
}

func rasterOpacity(r *raster.Raster) opacity {
	return opacity{alpha: alphaOf(r), width: raster.Side, height: raster.Side}
}

// opaque takes a point in fractions of the sides.
func (o *opacity) opaque(p Point) bool {
	if o.alpha == nil {
		return true
	}
	if o.mirrored {
		p.X = 1 - p.X
	}
	x := min(max(int(p.X*float64(o.width)), 0), o.width-1)
	y := min(max(int(p.Y*float64(o.height)), 0), o.height-1)
	return o.alpha[y*o.width+x] >= 240
}
