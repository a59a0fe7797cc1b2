package content

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/vector"
)

// A caller's Extract and Distance run on goroutines that the caller does not own. So
// whatever goes wrong in them is made an error here.

var errPanicked = errors.New("panicked")

// recoverAs is to be deferred around a call of one of a feature's functions.
func (c *Custom) recoverAs(function string, report func(error)) {
	if cause := recover(); cause != nil {
		report(fmt.Errorf("%w: %s of %q %w: %v", fault.ErrInvalidVector, function, c.Name, errPanicked, cause))
	}
}

// A Failure keeps the first thing that went wrong. It is safe for concurrent use.
type Failure struct{ first atomic.Pointer[error] }

// Note keeps the first failure.
func (f *Failure) Note(err error) { f.first.CompareAndSwap(nil, &err) }

// Take returns the failure, if there is one, and forgets it.
func (f *Failure) Take() error {
	if f == nil {
		return nil
	}
	if err := f.first.Swap(nil); err != nil {
		return *err
	}
	return nil
}

func newCustom(c *Custom, number int, failure *Failure) *Feature {
	var distance func(a, b []float32) float64
	if c.Distance != nil {
		distance = func(a, b []float32) float64 { return c.distance(a, b, failure) }
	}
	floats := vector.New(c.Name, c.Length, distance)
	return &Feature{Feature: floats, Number: number, Custom: c, vector: floats, Failure: failure}
}

// Watched returns the same feature, but one whose distances report to a failure of
// one call's own.
func (f *Feature) Watched(failure *Failure) feature.Feature {
	if f.Custom == nil {
		return f
	}
	return newCustom(f.Custom, f.Number, failure)
}

// roundingSlack is how far outside 0 to 1 the rounding of float32 sums may take a distance.
const roundingSlack = 1e-4

// distance is the greatest if the caller's function fails.
func (c *Custom) distance(a, b []float32, failure *Failure) (d float64) {
	d = 1
	defer c.recoverAs("Distance", failure.Note)
	got := c.Distance(a, b)
	if got >= -roundingSlack && got <= 1+roundingSlack {
		return got
	}
	if failure.first.Load() == nil {
		failure.Note(fmt.Errorf("%w: Distance of %q gave %v, and must give 0 to 1", fault.ErrInvalidVector, c.Name, got))
	}
	return d
}

// extract computes a custom feature's value once for each picture.
func (f *Feature) extract(p *Picture) (floats []float32, err error) {
	if known, ok := p.custom.Load(f); ok {
		return known.([]float32), nil
	}
	defer f.Custom.recoverAs("Extract", func(failure error) { err = failure })
	floats = slices.Clone(f.Custom.Extract(p.RGBA()))
	if err := f.Check(floats); err != nil {
		return nil, err
	}
	p.custom.Store(f, floats)
	return floats, nil
}
