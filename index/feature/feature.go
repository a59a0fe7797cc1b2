package feature

// A Feature is one aspect of a picture, such as its colours or its texture, as
// a value of fixed size with a distance between values. A layer of a query model
// is a feature with a threshold and a weight.
type Feature interface {
	Name() string

	// Size is the number of bytes in a value.
	Size() int

	// Distances compares query with values of a column, which holds them end to
	// end. It sets dst[i] to the distance to value number rows[i] or, if rows is
	// nil, to value number i. A distance is from 0 to 1, is symmetric, and is 0
	// between equal values.
	Distances(dst []float32, query, column []byte, rows []uint16)

	// OrientationPoint is the value from which an image's distance is its class
	// in the order distribution. The caller must not change it.
	OrientationPoint() []byte

	// Elements returns a value as numbers, for people and for the relationship
	// model. There are equally many for every value.
	Elements(value []byte) []float64
}

// Absent is the distance to or from an image that has no value of a feature. It
// is past every threshold.
const Absent = 2
