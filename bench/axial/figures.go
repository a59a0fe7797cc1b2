package main

import (
	"image"
	"image/color"
	"os"
	"strconv"

	"golang.org/x/image/draw"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/index/axial"
)

// drawFigure plots one measure against the size of the index, for each scheme.
func drawFigure(path, label string, results map[axial.Scheme][]scores, whole scores, measure func(scores) float64) error {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "Coefficients", label
	p.X.Scale = plot.LogScale{}
	var ticks plot.ConstantTicks
	var level plotter.XYs
	for _, size := range sizes {
		ticks = append(ticks, plot.Tick{Value: float64(size), Label: strconv.Itoa(size)})
		level = append(level, plotter.XY{X: float64(size), Y: measure(whole)})
	}
	p.X.Tick.Marker = ticks
	var lines []any
	for _, scheme := range axial.Schemes() {
		var points plotter.XYs
		for i, s := range results[scheme] {
			points = append(points, plotter.XY{X: float64(sizes[i]), Y: measure(s)})
		}
		lines = append(lines, string(scheme), points)
	}
	if err := plotutil.AddLinePoints(p, append(lines, "whole images", level)...); err != nil {
		return err
	}
	p.X.Max *= 2.2 // room for the legend
	p.Legend.Top = true
	return p.Save(16*vg.Centimeter, 10*vg.Centimeter, path)
}

// drawSheet shows the first queries, each framed in blue and followed by its
// answers in order: green for an actual match, red for another image.
func (e *experiment) drawSheet(path string, answers [][]int) error {
	const shown, columns, width, height, frame = 3, 7, 128, 100, 4
	const rows = (1 + reported + columns - 1) / columns
	answers = answers[:min(shown, len(answers))]
	const block = rows*height + height/4
	sheet := image.NewRGBA(image.Rect(0, 0, columns*width, len(answers)*block-height/4))
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	for q, found := range answers {
		for place := range 1 + len(found) {
			f, ink := e.queryFiles[q], color.RGBA{30, 90, 220, 255}
			if place > 0 {
				f, ink = e.files[found[place-1]], color.RGBA{215, 40, 40, 255}
				if e.isMatch(q, found[place-1]) {
					ink = color.RGBA{30, 170, 70, 255}
				}
			}
			img, err := f.image()
			if err != nil {
				return err
			}
			tile := image.Rect(0, 0, width, height).Add(image.Pt(place%columns*width, q*block+place/columns*height)).Inset(2)
			draw.Draw(sheet, tile, image.NewUniform(ink), image.Point{}, draw.Src)
			draw.BiLinear.Scale(sheet, tile.Inset(frame), img, img.Bounds(), draw.Src, nil)
		}
	}
	return os.WriteFile(path, imagetest.JPEG(sheet, 75), 0o666)
}
