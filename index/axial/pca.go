package axial

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"
)

// maxPCASide bounds the factorisation, whose time grows with the sixth power of
// the side and which cannot be cancelled.
const maxPCASide = 32

// pca returns the leading eigenvectors of the sample's second moments. The mean
// image is not taken out, as the bound on a correlation must capture it too.
func (t *trainer) pca() ([]vector, error) {
	if t.side > maxPCASide {
		return nil, fmt.Errorf("%w: %s takes images of side at most %d, not %d: reduce them", ErrBasis, PCA, maxPCASide, t.side)
	}
	const batch = 64
	dim := t.side * t.side
	sums := make([]float32, dim*dim)
	t.stage(60)
	for i := 0; i < len(t.sample); i += batch {
		if err := t.step(i, len(t.sample)); err != nil {
			return nil, err
		}
		images := t.sample[i:min(i+batch, len(t.sample))]
		blas32.Ssyrk(blas.Upper, blas.Trans, dim, len(images), 1, slices.Concat(images...), dim, 1, sums, dim)
	}
	moments := make([]float64, len(sums))
	for i, v := range sums {
		moments[i] = float64(v) / float64(len(t.sample))
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(dim, moments), true) {
		return nil, fmt.Errorf("%w: the principal components did not converge: try another scheme", ErrBasis)
	}
	var components mat.Dense
	eigen.VectorsTo(&components)
	// The values rise, and sum to 1. The least are rounding noise.
	const noise = 1e-6
	values := eigen.RawValues()
	var rows []vector
	for j := dim - 1; len(rows) < t.Size && values[j] > noise; j-- {
		row := make(vector, dim)
		for i := range row {
			row[i] = float32(components.At(i, j))
		}
		rows = append(rows, row)
	}
	return rows, t.ctx.Err()
}
