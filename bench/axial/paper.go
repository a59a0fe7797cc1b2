package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/axial"
)

// The paper leaves these open.
const (
	side     = 32 // of an image, in pixels of luminance
	reported = 20 // answers to a query
)

// An experiment is a database that holds, for each query, one copy by each of
// the common edits. Those are the query's actual matches.
type experiment struct {
	queryFiles, files []file
	queries, database [][]float64
	matches           int     // query q's are the database's from q*matches on
	byPixels          [][]int // each query's answers by the correlation of whole images
}

// scores are the paper's measures, as means over the queries.
type scores struct {
	recall, falseRecall float64
	effort              float64
	medianEffort        float64
	agreement           float64 // the share of the answers that whole images give too
	microseconds        float64
}

func (s *scores) add(o scores, weight float64) {
	s.recall += o.recall * weight
	s.falseRecall += o.falseRecall * weight
	s.effort += o.effort * weight
	s.medianEffort += o.medianEffort * weight
	s.agreement += o.agreement * weight
	s.microseconds += o.microseconds * weight
}

func (s scores) print(scheme any, size int, spread float64) {
	fmt.Printf("| %v | %d | %.1f%% | %.1f | %.1f%% | %.1f%% | %.0f | %.0f | %.1f%% | %.0f µs |\n", scheme, size,
		100*s.recall, 100*spread, 100*(1-s.recall), 100*s.falseRecall, s.effort, s.medianEffort, 100*s.agreement, s.microseconds)
}

func paper(photos []file, queries, seeds int, out string) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	e, err := newExperiment(photos, queries)
	if err != nil {
		return err
	}
	header(fmt.Sprintf("%d queries, each with %d matches among %d images; %d answers reported", queries, e.matches, len(e.database), reported),
		"scheme", "size", "recall", "range over seeds", "false misses", "false recall", "mean effort", "median effort", "agreement", "search time")
	var whole scores
	whole, e.byPixels = e.search(func(x []float64) []float64 { return x })
	whole.print("whole images", side*side, 0)

	results := map[axial.Scheme][]scores{}
	var sheet [][]int
	for _, scheme := range axial.Schemes() {
		runs := seeds
		if scheme == axial.Blocking || scheme == axial.PCA {
			runs = 1 // a seed only picks their sample
		}
		for _, size := range sizes {
			var mean scores
			var recalls []float64
			for seed := range runs {
				b, err := axial.Train(context.Background(), e.database, axial.Training{Scheme: scheme, Size: size, Seed: uint64(seed)})
				if err != nil {
					return err
				}
				s, answers := e.search(b.Coefficients)
				mean.add(s, 1/float64(runs))
				recalls = append(recalls, s.recall)
				if scheme == axial.Pairwise && size == 64 { // the paper's choice
					sheet = answers
				}
			}
			mean.print(scheme, size, slices.Max(recalls)-slices.Min(recalls))
			results[scheme] = append(results[scheme], mean)
		}
	}
	return errors.Join(
		drawFigure(filepath.Join(out, "axial-recall.png"), "Recall, %", results, whole, func(s scores) float64 { return 100 * s.recall }),
		drawFigure(filepath.Join(out, "axial-effort.png"), "Mean effort to completion, images", results, whole, func(s scores) float64 { return s.effort }),
		e.drawSheet(filepath.Join(out, "axial-results.jpg"), sheet),
	)
}

func newExperiment(photos []file, queries int) (*experiment, error) {
	if len(photos) < queries+reported {
		return nil, fmt.Errorf("%d queries need at least %d images, and there are %d", queries, queries+reported, len(photos))
	}
	edits := imagetest.Edits()
	e := &experiment{queryFiles: photos[:queries], matches: len(edits)}
	for q, f := range e.queryFiles {
		img, err := f.image()
		if err != nil {
			return nil, err
		}
		for _, edit := range edits {
			data := edit.Apply(img, uint64(q))
			e.files = append(e.files, file{f.name + ", " + edit.Name, func() ([]byte, error) { return data, nil }})
		}
	}
	e.files = append(e.files, photos[queries:]...)
	var err error
	if e.queries, err = vectors(e.queryFiles); err == nil {
		e.database, err = vectors(e.files)
	}
	return e, err
}

func (f file) image() (image.Image, error) {
	data, err := f.read()
	if err != nil {
		return nil, err
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return img, nil
}

// vectors turns each file into its pixels.
func vectors(files []file) ([][]float64, error) {
	out := make([][]float64, len(files))
	for i, f := range files {
		data, err := f.read()
		if err == nil {
			out[i], err = pixels(data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return out, nil
}

// pixels returns the mean-normalised luminance of a file, at unit length.
func pixels(data []byte) ([]float64, error) {
	p, err := raster.DecodeView(context.Background(), data, raster.View{Width: side, Height: side}, raster.Limits{})
	if err != nil {
		return nil, err
	}
	x := make([]float64, len(p.Y))
	for i, v := range p.Y {
		x[i] = float64(v)
	}
	floats.AddConst(-stat.Mean(x, nil), x)
	if length := floats.Norm(x, 2); length > 0 {
		floats.Scale(1/length, x)
	}
	return x, nil
}

// search ranks the database by the Euclidean distance between indices, and
// returns the answers reported to each query.
func (e *experiment) search(index func([]float64) []float64) (s scores, answers [][]int) {
	indices, squares := make([][]float64, len(e.database)), make([]float64, len(e.database))
	for i, x := range e.database {
		indices[i] = index(x)
		squares[i] = floats.Dot(indices[i], indices[i])
	}
	distances, order := make([]float64, len(indices)), make([]int, len(indices))
	var efforts []float64
	for q, x := range e.queries {
		start := time.Now()
		a := index(x)
		for i, b := range indices {
			order[i], distances[i] = i, squares[i]-2*floats.Dot(a, b)
		}
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(distances[i], distances[j]) })
		one := scores{microseconds: float64(time.Since(start).Microseconds())}

		for rank, i := range order {
			if e.isMatch(q, i) {
				one.effort = float64(rank + 1)
			}
		}
		for _, i := range order[:reported] {
			if e.isMatch(q, i) {
				one.recall += 1 / float64(e.matches)
			} else {
				one.falseRecall += 1.0 / reported
			}
			if e.byPixels == nil || slices.Contains(e.byPixels[q], i) {
				one.agreement += 1.0 / reported
			}
		}
		s.add(one, 1/float64(len(e.queries)))
		efforts, answers = append(efforts, one.effort), append(answers, slices.Clone(order[:reported]))
	}
	slices.Sort(efforts)
	s.medianEffort = efforts[len(efforts)/2]
	return s, answers
}

func (e *experiment) isMatch(query, i int) bool { return i/e.matches == query }
