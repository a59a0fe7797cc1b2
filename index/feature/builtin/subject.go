package builtin

import (
	_ "embed"
	"math"

	"github.com/axialdb/axialdb/index/internal/kernel"
)

const (
	subjectAxes  = 32
	subjectInput = 512 // the values before subject's own, padded with zeros
)

// subjectTable is written by bench/retrieval -train, and has to be trained again
// when another feature's values change. Its rows have subjectInput bytes: the
// mean of the values, then each axis, with 128 added.
//
//go:embed subject.bin
var subjectTable []byte

var axes, axisMeans = func() (axes [subjectAxes][subjectInput]int8, means [subjectAxes]int32) {
	mean := signed(subjectTable[:subjectInput])
	for i := range axes {
		axes[i] = signed(subjectTable[(i+1)*subjectInput:][:subjectInput])
		means[i] = kernel.Dot(axes[i][:], mean[:])
	}
	return axes, means
}()

func signed(values []byte) (s [subjectInput]int8) {
	for i, v := range values {
		s[i] = int8(v - 128)
	}
	return s
}

// subject projects the other values on the axes along which photos of different
// things differ most, and photos of one thing least. Only the direction counts,
// or every bland picture would be near all others.
func subject(p *picture, value []byte) {
	input := signed(p.earlier)
	var projection [subjectAxes]int64
	var squares int64
	for i := range axes {
		projection[i] = int64(kernel.Dot(axes[i][:], input[:]) - axisMeans[i])
		squares += projection[i] * projection[i]
	}
	length := int64(math.Sqrt(float64(squares))) + 1
	for i, v := range projection {
		value[i] = clamp(128 + int(v*160/length))
	}
}
