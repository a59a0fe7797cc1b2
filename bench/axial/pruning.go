package main

import (
	"context"
	"fmt"
	"log"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/index/feature"
)

// maxHeldOut gives eight million pairs.
const maxHeldOut = 4000

// signatures returns the plain views of up to n files, at unit length. It skips
// those that cannot be decoded, as large public sets have a few.
func signatures(files []file, n int) (out [][]float64, err error) {
	for _, f := range files {
		data, err := f.read()
		if err != nil {
			return nil, err
		}
		r, err := raster.Decode(data, raster.Limits{})
		if err != nil {
			log.Printf("skipping %s: %v", f.name, err)
			continue
		}
		x := index.Floats(&feature.Signatures(r)[0])
		floats.Scale(1/floats.Norm(x, 2), x)
		if out = append(out, x); len(out) == n {
			break
		}
	}
	return out, nil
}

// pruning prints the share of pairs that a basis fails to rule out, among images
// that it was not trained on. Pairs that do reach the correlation pass under any
// basis, and are left out.
func pruning(name string, files []file, correlation float64) error {
	all, err := signatures(files, maxHeldOut+axial.MaxSample)
	if err != nil {
		return err
	}
	heldOut := min(len(all)/2, maxHeldOut)
	test, training := all[:heldOut], all[heldOut:]
	pairs, related := heldOut*(heldOut-1)/2, pairsReaching(test, correlation)
	if pairs == related {
		return fmt.Errorf("the %s have no unrelated pair to measure", name)
	}

	columns := []string{"basis"}
	for _, size := range sizes {
		columns = append(columns, strconv.Itoa(size))
	}
	header(fmt.Sprintf("Pairs of %s that pass the bound at %v but correlate less, of %d (%d more reach it); trained on %d others",
		name, correlation, pairs-related, related, len(training)), columns...)
	row := func(name string, basis func(size int) (*axial.Basis, error)) error {
		fmt.Printf("| %s |", name)
		for _, size := range sizes {
			b, err := basis(size)
			if err != nil {
				return err
			}
			projected := make([][]float64, len(test))
			for i, x := range test {
				p, r := b.Project(x)
				projected[i] = append(p, r)
			}
			passed := pairsReaching(projected, correlation) - related
			fmt.Printf(" %.3g%% (%d) |", 100*float64(passed)/float64(pairs-related), passed)
		}
		fmt.Println()
		return nil
	}
	if err := row("fixed", func(size int) (*axial.Basis, error) { return axial.Fixed(feature.SignatureSide, size) }); err != nil {
		return err
	}
	for _, scheme := range axial.Schemes() {
		err := row(string(scheme), func(size int) (*axial.Basis, error) {
			return axial.Train(context.Background(), training, axial.Training{Scheme: scheme, Size: size})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func pairsReaching(vectors [][]float64, product float64) (n int) {
	for i, x := range vectors {
		for _, y := range vectors[:i] {
			if floats.Dot(x, y) >= product {
				n++
			}
		}
	}
	return n
}
