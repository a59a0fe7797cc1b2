package derived

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/axial"
	"github.com/axialdb/axialdb/index/feature"
)

// Training is db.Training.
type Training struct {
	Scheme   string
	Size     int
	Seed     uint64
	Progress func(done, total int)
}

// Trained is db.Trained.
type Trained struct {
	Scheme             string
	Size, Sample, Held int
	Before, After      float64
}

// Train is db.DB.Train.
func (set *Set) Train(ctx context.Context, t Training) (Trained, error) {
	if progress := t.Progress; progress != nil {
		t.Progress = func(done, total int) {
			if ctx.Err() == nil { // or the call has returned
				progress(done, total)
			}
		}
	}
	var trained Trained
	train := func(ctx context.Context) (err error) {
		var basis *index.Basis
		basis, trained, err = set.learn(ctx, t)
		if err != nil {
			return err
		}
		return set.adopt(ctx, basis, trained.Scheme)
	}
	err := promptly(ctx, func() error { return set.Maintain(ctx, engine.Training, train) })
	if err != nil {
		return Trained{}, err
	}
	return trained, nil
}

// worthwhile is the gain in pruning that pays for rewriting every vector.
const worthwhile = 1.5

func trainingIsDue(h codec.Head) bool {
	return h.Rebase != 0 || h.Images >= records.LeastToTrain && h.NextID >= h.Review
}

func (set *Set) trainIfItGains(ctx context.Context) error {
	s := set.Current()
	if s.Head.Rebase != 0 {
		return set.rebase(ctx)
	}
	if !trainingIsDue(s.Head) {
		return nil
	}
	basis, trained, err := set.learn(ctx, Training{Size: max(s.Basis.Size(), index.DefaultSize)})
	if err == nil && trained.After*worthwhile < trained.Before {
		set.Log.Info("trained a basis", "sample", trained.Sample, "before", trained.Before, "after", trained.After)
		return set.adopt(ctx, basis, trained.Scheme)
	}
	postponed := set.Amend(ctx, func(b *records.Batch, _ *commit.Snapshot) error {
		b.PostponeTraining()
		return nil
	})
	return cmp.Or(err, postponed)
}

// One in so many of the sample is held back, to try the bases on.
const heldBack = 5

func (set *Set) learn(ctx context.Context, t Training) (*index.Basis, Trained, error) {
	how := axial.Training{
		Scheme:   cmp.Or(axial.Scheme(t.Scheme), axial.PCA),
		Size:     cmp.Or(t.Size, index.DefaultSize),
		Seed:     t.Seed,
		Progress: t.Progress,
	}
	if err := how.Check(); err != nil {
		return nil, Trained{}, fmt.Errorf("%w: %w", fault.ErrInvalidArgument, err)
	}
	var signatures []feature.Signature
	err := set.WithSnapshot(func(s *commit.Snapshot) (err error) {
		signatures, err = sample(ctx, s, axial.MaxSample*heldBack/(heldBack-1), t.Seed)
		return err
	})
	if err != nil {
		return nil, Trained{}, err
	}
	if len(signatures) == 0 {
		return nil, Trained{}, fmt.Errorf("%w: the store has no image to train on", fault.ErrInvalidArgument)
	}
	held, learnt := signatures[:len(signatures)/heldBack], signatures[len(signatures)/heldBack:]
	images := make([][]float64, len(learnt))
	for i := range learnt {
		images[i] = index.Floats(&learnt[i])
	}
	b, err := axial.Train(ctx, images, how)
	if err != nil {
		return nil, Trained{}, err
	}
	next := &index.Basis{Basis: b}
	return next, Trained{
		Scheme: string(how.Scheme), Size: b.Size(), Sample: len(learnt), Held: len(held),
		Before: falseAlarms(set.Current().Basis.Basis, held),
		After:  falseAlarms(next, held),
	}, ctx.Err()
}

// sampleRun is how many neighbours are read at each place.
const sampleRun = 4

// sample returns a signature each of up to n images, shuffled. It reads short runs
// at random IDs, so its cost does not grow with the store.
func sample(ctx context.Context, s *commit.Snapshot, n int, seed uint64) (signatures []feature.Signature, err error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	reader := s.Reader(ctx)
	decoder := reader.Vectors(s.Basis)
	run := sampleRun
	if s.Head.Images <= uint64(n) {
		run = n
	}
	var next uint64
	for runs := n / run; runs > 0 && next < s.Head.NextID; runs-- {
		left := run
		for r, err := range reader.Records(records.Vector, next) {
			if err != nil {
				return nil, err
			}
			if rows, damage := decoder.Decode(r.ID, r.Body); damage == nil {
				views := feature.WithoutGrain(rows.Signatures)
				signatures = append(signatures, views[rng.IntN(len(views))])
			}
			next = r.ID + 1
			left--
			if left == 0 {
				break
			}
		}
		next += rng.Uint64N(2*(s.Head.NextID-next)/uint64(runs+1) + 1)
	}
	rng.Shuffle(len(signatures), func(i, j int) { signatures[i], signatures[j] = signatures[j], signatures[i] })
	return signatures, nil
}

const (
	loosest      = 0.6 // the correlation that the index is asked for at Edited
	probesAtOnce = 256 // about as many as the columns search fastest
)

func falseAlarms(b *index.Basis, signatures []feature.Signature) float64 {
	columns := new(index.Columns).Apply(func(yield func(index.Image) bool) {
		for i := range signatures {
			one := signatures[i : i+1]
			yield(index.Image{ID: uint64(i + 1), Signatures: one, Basis: b, Coefficients: b.Coefficients(one)})
		}
	}, nil)
	alarms := 0
	for some := range slices.Chunk(signatures, probesAtOnce) {
		probes := make([]feature.Probe, len(some))
		for i := range some {
			probes[i] = feature.Probe{Signature: some[i], MinCorrelation: loosest}
		}
		alarms += columns.FalseAlarms(probes)
	}
	return float64(alarms) / float64(max(len(signatures)*(len(signatures)-1), 1))
}
