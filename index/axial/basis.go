package axial

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// ErrBasis reports rows that make no basis.
var ErrBasis = errors.New("invalid basis")

// A Basis is a set of linearly independent images of unit length. It is safe
// for concurrent use.
type Basis struct {
	rows *mat.Dense // B
	axes *mat.Dense // an orthonormal basis of B's span: B whitened by the Cholesky factor of B Bᵀ
}

// independent is the least sine of the angle between a row and the span of the
// rows before it. Anything less is rounding noise, not a direction.
const independent = 1e-6

// NewBasis scales the given images to unit length, and drops those that are
// zero or depend on earlier ones. Images are vectors of one length.
func NewBasis(images [][]float64) (*Basis, error) {
	var rows, axes []float64
	for i, image := range images {
		dim, length := len(image), floats.Norm(image, 2)
		if dim != len(images[0]) || math.IsNaN(length) || math.IsInf(length, 0) {
			return nil, fmt.Errorf("%w: image %d is not %d finite values", ErrBasis, i, len(images[0]))
		}
		if math.IsInf(1/length, 0) {
			continue
		}
		row := floats.ScaleTo(make([]float64, dim), 1/length, image)
		// Gram-Schmidt, done twice, is orthogonal to rounding error however
		// close the rows are. Factoring B Bᵀ would square their condition.
		axis := slices.Clone(row)
		for range 2 {
			for earlier := range slices.Chunk(axes, dim) {
				floats.AddScaled(axis, -floats.Dot(axis, earlier), earlier)
			}
		}
		if sine := floats.Norm(axis, 2); sine > independent {
			floats.Scale(1/sine, axis)
			rows, axes = append(rows, row...), append(axes, axis...)
		}
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%w: there is no image, or all are blank", ErrBasis)
	}
	dim := len(images[0])
	return &Basis{mat.NewDense(len(rows)/dim, dim, rows), mat.NewDense(len(rows)/dim, dim, axes)}, nil
}

// Size is the number of basis images, and so of coefficients.
func (b *Basis) Size() int { return b.rows.RawMatrix().Rows }

// Images returns a copy of the basis images.
func (b *Basis) Images() [][]float64 { return rowsOf(b.rows) }

// Axes returns a copy of the orthonormal vectors on which Project projects.
func (b *Basis) Axes() [][]float64 { return rowsOf(b.axes) }

func rowsOf(m *mat.Dense) [][]float64 {
	rows := make([][]float64, m.RawMatrix().Rows)
	for i := range rows {
		rows[i] = mat.Row(nil, i, m)
	}
	return rows
}

// Coefficients is the paper's index (equation 1): the cosine of the angle
// between x and each basis image. They are correlations if x and the basis
// images have mean zero, and all zero if x is. x is as long as a basis image.
func (b *Basis) Coefficients(x []float64) []float64 { return cosines(b.rows, x) }

// Project returns the whitened coefficients p of x, scaled to unit length, and
// the length r of what the basis leaves out. For any two images,
//
//	cos(x, y) <= px·py + rx*ry
//
// since x and y split into parts inside and outside the basis's span, and the
// product of the parts outside is at most that of their lengths. r is rounded
// up by more than the rounding error of the whole expression.
func (b *Basis) Project(x []float64) (p []float64, r float64) {
	p = cosines(b.axes, x)
	return p, Residual(p)
}

// Residual is Project's r. The first n of Project's coefficients are those for
// the first n basis images, so it gives a bound for any such n too.
func Residual(p []float64) float64 { return math.Sqrt(max(1-floats.Dot(p, p), 0) + 1e-9) }

func cosines(rows *mat.Dense, x []float64) []float64 {
	var a mat.VecDense
	a.MulVec(rows, mat.NewVecDense(len(x), x))
	if square := floats.Dot(x, x); square > 0 {
		a.ScaleVec(1/math.Sqrt(square), &a)
	}
	return a.RawVector().Data
}
