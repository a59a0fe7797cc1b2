package confirm

import (
	"context"

	"github.com/axialdb/axialdb/codec/raster"
)

// Options are the settings of Compare.
type Options struct {
	Limits raster.Limits
	// AnyOrientation also accepts a copy that is mirrored or turned by quarters.
	AnyOrientation bool
}

// A Side names one of the two files of a comparison.
type Side int

// The sides, in the order of the arguments.
const (
	Unknown Side = iota
	First
	Second
)

// A Comparison is a Result, and for a copy how it came about.
type Comparison struct {
	Result
	// Source is the file that the other was made from, and so holds all the detail of
	// both. Of two sizes it is the larger, unless that is an enlargement of the smaller.
	// It is Unknown where the pixels are equal or do not tell.
	Source Side
	// Close says of an Unknown source that the pictures are equal, or differ by no more
	// than the rounding of either. Otherwise each may have detail that the other lacks.
	Close bool
	// Orientation is the EXIF orientation, from 1 to 8, that turns the second
	// picture into the first.
	Orientation int
}

// Compare is FilesContext for a caller that must choose between two copies. Exchanging
// the files exchanges the sides, and changes nothing else.
func Compare(ctx context.Context, a, b []byte, options Options) (Comparison, error) {
	p, err := newPair(a, b, options.Limits)
	if err != nil {
		return Comparison{}, err
	}
	p.findsSource = true
	upright, err := p.compare(ctx)
	if err != nil || upright.Same || !options.AnyOrientation {
		return upright, err
	}
	likely, err := p.likelyTurns(ctx)
	if err != nil {
		return Comparison{}, err
	}
	for _, t := range likely {
		turned, err := p.turned(t).compare(ctx)
		if err != nil || turned.Same {
			return turned, err
		}
	}
	return upright, nil
}

// same returns the comparison of two copies.
func (p pair) same(source Side) Comparison {
	t := p.large.turn
	if p.large.side == First {
		t = t.inverse()
	}
	c := Comparison{Result: Result{Same: true}, Source: source, Orientation: t.orientation()}
	if source == either {
		c.Source = Unknown
		c.Close = true
	}
	return c
}

// either is the source of two pictures that are close.
const either = Second + 1
