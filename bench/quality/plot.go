package main

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/axialdb/axialdb/index/feature"
)

// draw plots copies found against false pairs, as each method's threshold
// loosens.
func draw(path string, copies []scores, m *matches) error {
	point := func(pairs int, found func(scores) bool) plotter.XY {
		return plotter.XY{X: float64(max(pairs, 1)), Y: percent(copies, found)} // the scale has no zero
	}
	var ours plotter.XYs
	for threshold := feature.Same; threshold <= farthest; threshold += 0.01 {
		ours = append(ours, point(m.within(threshold), func(s scores) bool { return s.byCopy <= threshold }))
	}
	lines := []any{"axialdb", ours}
	for hash, name := range hashNames {
		var theirs plotter.XYs
		for bits := 0; bits <= 2*hashBits; bits += 2 {
			theirs = append(theirs, point(m.withinBits[hash][bits], func(s scores) bool { return s.bits[hash] <= bits }))
		}
		lines = append(lines, name, theirs)
	}

	p := plot.New()
	p.Add(plotter.NewGrid())
	if err := plotutil.AddLinePoints(p, lines...); err != nil {
		return err
	}
	p.X.Label.Text = "pairs of different files matched, real copies included"
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
	p.X.Min, p.X.Max = 1, math.Pow(10, math.Floor(math.Log10(p.X.Max))+1)
	p.Y.Label.Text = "copies found over 16 edits, %"
	p.Y.Min, p.Y.Max = 0, 100
	return p.Save(16*vg.Centimeter, 10*vg.Centimeter, path)
}
