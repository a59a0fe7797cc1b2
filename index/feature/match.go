package feature

import (
	"strconv"

	"github.com/axialdb/axialdb/codec/raster"
)

// A Match says how near two pictures are, and how one lies on the other.
type Match struct {
	// Distance is 0 for equal pictures and at most 1.
	Distance float64
	// Orientation is what turns the query to face the way the stored picture does.
	Orientation Orientation
	// Query and Stored are the part of each picture that the other covers.
	Query, Stored Rect
}

// A Rect is part of a picture, in fractions of its width and height from the
// top left corner.
type Rect struct{ X0, Y0, X1, Y1 float64 }

// An Orientation is one of the eight ways to mirror a picture and turn it by
// quarters. The zero value leaves it upright.
type Orientation uint8

// The bits of an Orientation, in the order in which they apply.
const (
	transposed Orientation = 1 << iota
	mirrored               // left and right change places
	flipped                // top and bottom change places

	orientations = 8
)

// String names the orientation. Turns are clockwise.
func (o Orientation) String() string {
	names := [orientations]string{
		0:                               "upright",
		mirrored:                        "mirrored",
		flipped:                         "flipped",
		transposed:                      "transposed",
		transposed | mirrored:           "turned 90",
		mirrored | flipped:              "turned 180",
		transposed | flipped:            "turned 270",
		transposed | mirrored | flipped: "transversed",
	}
	if o >= orientations {
		return "Orientation(" + strconv.Itoa(int(o)) + ")"
	}
	return names[o]
}

// inverse returns the orientation that undoes o.
func (o Orientation) inverse() Orientation {
	if o == transposed|mirrored || o == transposed|flipped {
		return o ^ (mirrored | flipped)
	}
	return o
}

func (o Orientation) turnRect(r Rect) Rect {
	if o&transposed != 0 {
		r = Rect{r.Y0, r.X0, r.Y1, r.X1}
	}
	if o&mirrored != 0 {
		r.X0, r.X1 = 1-r.X1, 1-r.X0
	}
	if o&flipped != 0 {
		r.Y0, r.Y1 = 1-r.Y1, 1-r.Y0
	}
	return r
}

func (o Orientation) turnRaster(r *raster.Raster) *raster.Raster {
	if o == 0 {
		return r
	}
	turned := &raster.Raster{Facts: r.Facts}
	if o&transposed != 0 {
		turned.Width, turned.Height = r.Height, r.Width
	}
	o.turnPlane(turned.Y[:], r.Y[:], side)
	o.turnPlane(turned.Cb[:], r.Cb[:], raster.ChromaSide)
	o.turnPlane(turned.Cr[:], r.Cr[:], raster.ChromaSide)
	if r.Alpha != nil {
		turned.Alpha = new([side * side]uint8)
		o.turnPlane(turned.Alpha[:], r.Alpha[:], side)
	}
	return turned
}

func (o Orientation) turnPlane(dst, src []uint8, n int) {
	first, right, down := 0, 1, n // where src has the first sample of dst, and its neighbours
	if o&transposed != 0 {
		right, down = down, right
	}
	if o&mirrored != 0 {
		first, right = first+(n-1)*right, -right
	}
	if o&flipped != 0 {
		first, down = first+(n-1)*down, -down
	}
	for y := range n {
		for x := range n {
			dst[y*n+x] = src[first+y*down+x*right]
		}
	}
}
