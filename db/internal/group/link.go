package group

import (
	"errors"
	"fmt"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// A link says how one content stands to another that it matches.
type link struct {
	feature.Match // with the first as the query
	finding
	identical bool
}

// A finding is what two files show at full resolution.
type finding struct {
	Confirmed bool
	Source    side  // which of them the other was made from
	Close     bool  // if neither is known to be: their pictures are as good as equal
	Turn      uint8 // EXIF's number for what turns the second picture into the first
}

// A side is one of a pair.
type side uint8

const (
	neither side = iota
	first
	second
)

// EXIF's numbers for some orientations.
const (
	upright       = 1
	quarterTurn   = 6
	threeQuarters = 8

	unknownOrientation = 0xff // of an image that an earlier release stored
)

// reversed returns the finding for the pair in the other order.
func (f finding) reversed() finding {
	if f.Source != neither {
		f.Source = first + second - f.Source
	}
	if f.Turn == quarterTurn || f.Turn == threeQuarters {
		f.Turn = quarterTurn + threeQuarters - f.Turn
	}
	return f
}

// tagged reports whether a picture would lie another way without its metadata.
func (c *content) tagged() bool {
	return c.orientation > upright && c.orientation != unknownOrientation
}

// untagged reports whether a file says nothing of its orientation. A program that
// turns a picture at a person's wish says that it is upright.
func (c *content) untagged() bool { return c.orientation == 0 }

// lostTag reports whether the first picture is the second without its orientation.
func (l link) lostTag(a, b *content) bool {
	return a.untagged() && b.tagged() && l.Confirmed && int(l.reversed().Turn) == b.orientation
}

// A pair is the numbers of two contents.
type pair struct{ A, B uint32 }

func pairOf(a, b *content) pair { return pair{uint32(a.number), uint32(b.number)} }

// A match is the result of comparing two rasters.
type match struct {
	feature.Match
	Found bool
}

// results keeps what would be slow to work out again.
type results struct {
	mu       sync.Mutex // guards both maps
	matches  map[pair]match
	findings map[pair]finding // under one order of each pair
}

func (r *results) match(p pair) (match, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, known := r.matches[p]
	return m, known
}

func (r *results) setMatch(p pair, m match) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.matches[p] = m
}

func (r *results) finding(p pair) (finding, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if f, known := r.findings[pair{p.B, p.A}]; known {
		return f.reversed(), true
	}
	f, known := r.findings[p]
	return f, known
}

func (r *results) setFinding(p pair, f finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.findings[p] = f
}

const (
	// fewCandidates is the most for which confirming each pair decodes no more
	// than sketching each file would.
	fewCandidates = 2

	// pixelsPerComparison is about how many pixels are sketched in the time that
	// two rasters are compared.
	pixelsPerComparison = 20_000
)

// A seeker compares one content with others. It is not safe for concurrent use.
type seeker struct {
	*run
	content *content
	crowded bool // it has many candidates, so sketches will pay
	thrifty bool // it keeps even the pairs that do not match
	misses  int64

	query  func() *feature.Query // nil if the raster cannot be read
	turned func() *feature.Query // the same in any orientation
	gate   func() []feature.Probe
}

func (r *run) newSeeker(c *content) *seeker {
	s := &seeker{run: r, content: c}
	own := sync.OnceValue(func() *raster.Raster {
		picture, _ := readAny(c, r.raster)
		return picture
	})
	query := func(anyOrientation bool) func() *feature.Query {
		return sync.OnceValue(func() *feature.Query {
			if own() == nil {
				return nil
			}
			return feature.NewQuery(own(), anyOrientation)
		})
	}
	s.query = query(false)
	s.turned = query(true)
	s.gate = sync.OnceValue(func() []feature.Probe { return s.probes(true) })
	return s
}

// lostThreshold is how near a picture must be to one whose orientation it has lost.
func (r *run) lostThreshold() float64 { return min(r.Threshold, feature.Same) }

// probes returns searches that miss no match, nor with lostTags any such pair.
func (s *seeker) probes(lostTags bool) []feature.Probe {
	switch {
	case s.query() == nil:
		return nil
	case s.AnyOrientation, lostTags && s.Threshold <= feature.Same:
		return s.turned().Probes(s.Threshold)
	case lostTags:
		return append(s.query().Probes(s.Threshold), s.turned().Probes(s.lostThreshold())...)
	}
	return s.query().Probes(s.Threshold)
}

// mayMatch is the index's test, for a content whose signatures are at hand.
func (s *seeker) mayMatch(signatures []feature.Signature) bool {
	return index.Passes(s.gate(), signatures)
}

// link reports whether two contents belong in one group. Up to Same, that takes
// confirmation, if there are files to confirm by.
func (s *seeker) link(other *content) (link, bool) {
	if other == s.content {
		whole := feature.Rect{X1: 1, Y1: 1}
		return link{feature.Match{Query: whole, Stored: whole}, finding{Confirmed: true, Turn: upright}, true}, true
	}
	strict := s.Threshold <= feature.Same
	if strict && s.sketchesPay(other) && s.ruledOut(other) {
		return link{}, false
	}
	m := s.match(other)
	if !m.Found {
		s.misses++
		return link{}, false
	}
	l := link{Match: m.Match}
	onlyIfLost := m.Orientation != 0 && !s.AnyOrientation
	if !strict && !onlyIfLost {
		return l, true
	}
	err := s.confirm(other, &l)
	switch {
	case errors.Is(err, errNoFile):
		return l, !onlyIfLost
	case err != nil:
		return l, false
	case onlyIfLost:
		return l, l.lostTag(s.content, other) || link{finding: l.reversed()}.lostTag(other, s.content)
	case !l.Confirmed:
		s.content.differs.Store(true)
		other.differs.Store(true)
	}
	return l, l.Confirmed
}

// mayTurn reports whether a pair can match in another orientation.
func (s *seeker) mayTurn(other *content) bool {
	return s.AnyOrientation || s.content.tagged() && other.untagged() || s.content.untagged() && other.tagged()
}

// match prefers an upright match, as a symmetric picture has others too.
func (s *seeker) match(other *content) match {
	p := pairOf(s.content, other)
	m, known := s.results.match(p)
	if known || s.query() == nil {
		return m
	}
	picture, err := readAny(other, s.raster)
	if err != nil {
		return m
	}
	m.Match, m.Found = s.query().Compare(picture, s.Threshold)
	switch {
	case m.Found:
	case s.AnyOrientation:
		m.Match, m.Found = s.turned().Compare(picture, s.Threshold)
	case s.mayTurn(other):
		m.Match, m.Found = s.turned().Compare(picture, s.lostThreshold())
	}
	if s.thrifty {
		s.results.setMatch(p, m)
	}
	return m
}

// confirm fills in a link's finding.
func (s *seeker) confirm(other *content, l *link) error {
	p := pairOf(s.content, other)
	var known bool
	l.finding, known = s.results.finding(p)
	turned := l.Orientation != 0
	if known || s.crowded && !turned && s.ruledOut(other) {
		return nil
	}
	a, err := readAny(s.content, s.file)
	if err != nil {
		return err
	}
	b, err := readAny(other, s.file)
	if err != nil {
		return err
	}
	c, err := s.compare(a, b, turned)
	if err != nil {
		s.unconfirmed(s.content.Key, fmt.Errorf("comparing it with %q: %w", other.Key, err))
		s.content.failed.Store(true)
		return err
	}
	l.finding = finding{Confirmed: c.Same, Close: c.Close, Turn: uint8(c.Orientation)}
	switch c.Source {
	case confirm.First:
		l.Source = first
	case confirm.Second:
		l.Source = second
	}
	s.results.setFinding(p, l.finding)
	return nil
}

// sketchesPay reports whether to try a pair's sketches before its rasters. They
// are far quicker to compare, but cost a decoding to make.
func (s *seeker) sketchesPay(other *content) bool {
	if !s.crowded || s.mayTurn(other) {
		return false
	}
	sketched := s.content.sketch.Load() != nil && other.sketch.Load() != nil
	return sketched || s.misses*pixelsPerComparison > pixels(s.content.Entry)+pixels(other.Entry)
}

// ruledOut reports whether the sketches show that an upright pair would not be confirmed.
func (s *seeker) ruledOut(other *content) bool {
	a := s.sketchOf(s.content)
	b := s.sketchOf(other)
	return a != nil && b != nil && a.RulesOut(b)
}

// sketchOf returns nil if there is no file to sketch. Confirming will say why.
func (r *run) sketchOf(c *content) *confirm.Sketch {
	c.sketchOnce.Do(func() {
		file, err := readAny(c, r.file)
		if err != nil {
			return
		}
		sketch, err := r.sketch(file)
		if err == nil {
			c.sketch.Store(sketch)
		}
	})
	return c.sketch.Load()
}
