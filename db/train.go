package db

import (
	"context"

	"github.com/axialdb/axialdb/db/internal/derived"
)

// Training says how to choose a basis. The zero value is the best one known.
type Training struct {
	Scheme string // "pca" (the default), "random", "splitting", "pairwise" or "blocking"
	Size   int    // coefficients, from 16 to 256; 64 by default
	Seed   uint64

	// Progress, if not nil, is called as done rises to total.
	Progress func(done, total int)
}

// Trained is the outcome of Train.
type Trained struct {
	Scheme string
	Size   int // less than asked for if the images have too little variety
	Sample int // how many images it learnt from
	Held   int // how many others it was tried on

	// Before and After are the shares of unrelated pairs that the old and the new
	// basis fail to rule out at Edited, among the images held back.
	Before, After float64
}

// Train fits the basis of the index to a bounded sample of the stored images.
// That changes the speed of searches, never their results. Transactions go on
// meanwhile, and if it is cancelled or killed, nothing is lost.
//
// There is no need to call it: an open store trains by itself when that gains.
func (db *DB) Train(ctx context.Context, t Training) (Trained, error) {
	trained, err := db.set.Train(ctx, derived.Training(t))
	return Trained(trained), err
}
