package feature

import "strconv"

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

// source returns the index of the sample that o moves to (x, y) in a square
// of the given side.
func (o Orientation) source(x, y, side int) int {
	if o&flipped != 0 {
		y = side - 1 - y
	}
	if o&mirrored != 0 {
		x = side - 1 - x
	}
	if o&transposed != 0 {
		x, y = y, x
	}
	return y*side + x
}
