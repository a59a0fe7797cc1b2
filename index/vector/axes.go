package vector

import (
	"math"
	"slices"

	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// Axes are a few orthonormal directions that hold most of the length of a feature's
// vectors. They change the speed of a search, and never its answer.
type Axes struct {
	count   int       // a multiple of kernel.RowLanes; the last may be zeros
	rows    []float32 // an axis after another
	columns []float32 // their transpose, with zeros for the two floats that end a value

	residual float64 // the typical length of what they leave out of a unit vector
}

const (
	// SampleSize is the most values that Train has a use for.
	SampleSize = 2048

	// There is an axis for every floatsPerAxis floats, up to mostAxes.
	floatsPerAxis = 4
	mostAxes      = 256

	// Training on longer vectors would hold up a search for seconds.
	longestWithAxes = 2048

	// rounds of subspace iteration come within a few percent of the residual of the true
	// principal components.
	rounds = 3

	// batchRows are multiplied at once, and stay in the cache.
	batchRows = 64
)

// HasAxes reports whether the vectors are of a length that axes help.
func (v *Feature) HasAxes() bool { return v.length >= 2*kernel.RowLanes && v.length <= longestWithAxes }

// Train returns axes near the principal components of some values, which lie end to end. It
// returns nil if the feature has no axes, or the vectors are too few.
func (v *Feature) Train(sample []byte) *Axes {
	count := min(roundUp(v.length/floatsPerAxis, kernel.RowLanes), mostAxes)
	var units []float32
	for row := range len(sample) / v.Size() {
		if x := v.valueAt(sample, row); x.length() > 0 {
			for _, f := range x {
				units = append(units, f/x.length())
			}
		}
	}
	stride := v.padded() + 2
	batches := len(units) / stride / batchRows
	if !v.HasAxes() || batches*batchRows < 2*count {
		return nil
	}
	held, taught := units[:batchRows*stride], units[batchRows*stride:batches*batchRows*stride]

	// The vectors themselves are a better start than random directions.
	directions := make([][]float64, count)
	for i := range directions {
		x := value(taught[i*(len(taught)/stride/count)*stride:][:stride])
		for _, f := range x.floats() {
			directions[i] = append(directions[i], float64(f))
		}
	}
	a := newAxes(directions)
	for range rounds {
		a = newAxes(a.stretched(taught))
	}

	projections := make([]float32, batchRows*count)
	kernel.Multiply(projections, held, a.columns, count)
	a.residual = math.Sqrt(max(1-kernel.DotFloats(projections, projections)/batchRows, 0))
	return a
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// newAxes makes some directions orthonormal. Zeros replace those that depend on the others.
func newAxes(directions [][]float64) *Axes {
	count, length := len(directions), len(directions[0])
	a := &Axes{count: count, rows: make([]float32, count*length), columns: make([]float32, (length+2)*count)}
	basis, err := axial.NewBasis(directions)
	if err != nil { // all are zero
		return a
	}
	for i, axis := range basis.Axes() {
		for j, f := range axis {
			a.rows[i*length+j] = float32(f)
			a.columns[j*count+i] = float32(f)
		}
	}
	return a
}

// stretched multiplies each axis by the second moments of whole batches of values, which
// turns it toward the directions that they fill most.
func (a *Axes) stretched(values []float32) [][]float64 {
	length := len(a.rows) / a.count
	sums := make([]float64, len(a.rows))
	projections, transposed := make([]float32, batchRows*a.count), make([]float32, a.count*batchRows)
	vectors, products := make([]float32, batchRows*length), make([]float32, len(sums))
	for batch := range slices.Chunk(values, batchRows*(length+2)) {
		kernel.Multiply(projections, batch, a.columns, a.count)
		for row := range batchRows {
			copy(vectors[row*length:][:length], batch[row*(length+2):])
			for i, p := range projections[row*a.count:][:a.count] {
				transposed[i*batchRows+row] = p
			}
		}
		kernel.Multiply(products, transposed, vectors, length)
		for i, p := range products {
			sums[i] += float64(p)
		}
	}
	return slices.Collect(slices.Chunk(sums, length))
}
