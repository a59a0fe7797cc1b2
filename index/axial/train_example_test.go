package axial_test

import (
	"context"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/axialdb/axialdb/index/axial"
)

func ExampleTrain() {
	// Images of side 16 that are all variations on ten motifs.
	noise := rand.New(rand.NewPCG(1, 0))
	images := make([][]float64, 1000)
	for i := range images {
		motif := rand.New(rand.NewPCG(uint64(i%10), 1))
		for range 16 * 16 {
			images[i] = append(images[i], motif.NormFloat64()+0.3*noise.NormFloat64())
		}
	}

	basis, err := axial.Train(context.Background(), images, axial.Training{Scheme: axial.Pairwise, Size: 16, Seed: 1})
	if err != nil {
		panic(err)
	}
	fmt.Println("coefficients:", len(basis.Coefficients(images[0])))

	// The basis alone rules out that images of different motifs are alike.
	p, r := basis.Project(images[0])
	for _, other := range []int{1, 10} {
		q, s := basis.Project(images[other])
		fmt.Printf("image %d may correlate above 0.8: %v\n", other, floats.Dot(p, q)+r*s > 0.8)
	}
	// Output:
	// coefficients: 16
	// image 1 may correlate above 0.8: false
	// image 10 may correlate above 0.8: true
}
