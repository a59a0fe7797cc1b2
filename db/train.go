package db

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/index/feature"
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
func (db *DB) Train(ctx context.Context, t Training) (trained Trained, err error) {
	err = db.maintain(ctx, db.training, func(ctx context.Context) error {
		b, err := db.learn(ctx, t, &trained)
		if err != nil {
			return err
		}
		return db.adopt(ctx, b, trained.Scheme)
	})
	return trained, err
}

// worthwhile is the gain in pruning that pays for rewriting every vector.
const worthwhile = 1.5

func (db *DB) trainChore(ctx context.Context) error {
	due := func(s *snapshot) bool { return s.head.Images >= leastToTrain && s.head.NextID >= s.head.Review }
	if _, s := db.ends(); !due(s) && s.head.Rebase == 0 {
		return nil
	}
	if err := wait(ctx, time.After(settle)); err != nil {
		return err
	}
	return db.maintain(ctx, db.training, func(ctx context.Context) error {
		if _, s := db.ends(); s.head.Rebase != 0 {
			return db.rebase(ctx)
		} else if !due(s) {
			return nil
		}
		var trained Trained
		b, err := db.learn(ctx, Training{Size: max(db.basis.Load().Size(), index.DefaultSize)}, &trained)
		if err == nil && trained.After*worthwhile < trained.Before {
			db.log.Info("trained a basis", "sample", trained.Sample, "before", trained.Before, "after", trained.After)
			return db.adopt(ctx, b, trained.Scheme)
		} else if ctx.Err() != nil {
			return ctx.Err()
		}
		return host{db}.Commit(func(b *store.Batch) error {
			b.Head.Review = nextReview(b.Head)
			return nil
		})
	})
}

func (db *DB) learn(ctx context.Context, t Training, trained *Trained) (*index.Basis, error) {
	how := axial.Training{
		Scheme: cmp.Or(axial.Scheme(t.Scheme), axial.PCA), Size: cmp.Or(t.Size, index.DefaultSize), Seed: t.Seed, Progress: t.Progress,
	}
	if err := how.Check(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidArgument, err)
	}
	sample, err := db.sample(ctx, axial.MaxSample*5/4, t.Seed)
	if err != nil {
		return nil, err
	}
	if len(sample) == 0 {
		return nil, fmt.Errorf("%w: the store has no image to train on", ErrInvalidArgument)
	}
	held, learnt := sample[:len(sample)/5], sample[len(sample)/5:]
	images := make([][]float64, len(learnt))
	for i := range learnt {
		images[i] = index.Floats(&learnt[i])
	}
	b, err := axial.Train(ctx, images, how)
	if err != nil {
		return nil, err
	}
	next := &index.Basis{Basis: b}
	*trained = Trained{string(how.Scheme), b.Size(), len(learnt), len(held), falseAlarms(db.basis.Load().Basis, held), falseAlarms(next, held)}
	return next, nil
}

// sample returns a signature each of up to n images, shuffled. It reads runs of
// a few at random IDs, so its cost does not grow with the store.
func (db *DB) sample(ctx context.Context, n int, seed uint64) (sample []feature.Signature, err error) {
	s, _ := db.pin()
	defer db.release(s)
	rng, reader, run := rand.New(rand.NewPCG(seed, 0)), db.newVectorReader(s.records), 4
	if s.head.Images <= uint64(n) {
		run = n
	}
	var next uint64
	for runs := n / run; runs > 0 && next < s.head.NextID; runs-- {
		left := run
		for r, err := range s.records.Records(store.Vector, next) {
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			if rows, bad := reader.decode(r.ID, r.Body); bad == nil {
				sample = append(sample, rows.Signatures[rng.IntN(len(rows.Signatures))])
			}
			if next, left = r.ID+1, left-1; left == 0 {
				break
			}
		}
		next += rng.Uint64N(2*(s.head.NextID-next)/uint64(runs+1) + 1)
	}
	rng.Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
	return sample, nil
}

// loosest is the correlation that the index is asked for at Edited.
const loosest = 0.6

func falseAlarms(b *index.Basis, signatures []feature.Signature) float64 {
	columns := new(index.Columns).Apply(func(yield func(index.Image) bool) {
		for i := range signatures {
			one := signatures[i : i+1]
			yield(index.Image{ID: uint64(i + 1), Signatures: one, Basis: b, Coefficients: b.Coefficients(one)})
		}
	}, nil)
	alarms := 0
	for some := range slices.Chunk(signatures, 256) {
		probes := make([]feature.Probe, len(some))
		for i := range some {
			probes[i] = feature.Probe{Signature: some[i], MinCorrelation: loosest}
		}
		alarms += columns.FalseAlarms(probes)
	}
	return float64(alarms) / float64(max(len(signatures)*(len(signatures)-1), 1))
}
