package feature

import (
	"image"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
)

const (
	side      = raster.Side
	sheetSide = side / 2
)

var wholeRaster = image.Rect(0, 0, side, side)

// A sheet is one way to see a picture: on white or on black if it is
// transparent, and with or without its border. An index has a row for each.
type sheet struct {
	raster *raster.Raster
	ground *ground
	frame  image.Rectangle // the samples of the raster that the sheet shows
	grey   grey
	row    Signature // of the plain view

	reliefs [len(levels) - 1]struct { // the finest is of the part that two sheets share
		drawn   sync.Once
		samples [middleSide * middleSide]float32
	}
}

type grey [sheetSide * sheetSide]float32

func (s *sheet) reset(r *raster.Raster, g *ground, frame image.Rectangle) {
	s.raster, s.ground, s.frame = r, g, frame
	if frame == wholeRaster {
		s.halve()
	} else {
		s.resample()
	}
	for i := range s.reliefs {
		s.reliefs[i].drawn = sync.Once{}
	}
	w := borrowWorkspace()
	defer workspaces.Put(w)
	w.drawMaps(&s.grey)
	w.sign(&s.row, views()[0])
}

// halve is resample for a sheet that shows the whole raster.
func (s *sheet) halve() {
	for y := range sheetSide {
		rows, out := (*[2 * side]uint8)(s.ground.soft[2*y*side:]), (*[sheetSide]float32)(s.grey[y*sheetSide:])
		for x := range out {
			out[x] = float32(int32(rows[2*x])+int32(rows[2*x+1])+int32(rows[side+2*x])+int32(rows[side+2*x+1])) / 4
		}
	}
}

// A span is the samples of a raster that one sample of a sheet averages.
type span struct {
	at     [3]uint8
	weight [3]int32 // their sum is the length of the frame
}

func spans(from, to int) (all [sheetSide]span) {
	for i := range all {
		start, end := i*(to-from), (i+1)*(to-from)
		for k := range all[i].at {
			at := start/sheetSide + k
			all[i].at[k] = uint8(min(from+at, side-1))
			all[i].weight[k] = int32(max(min(end, (at+1)*sheetSide)-max(start, at*sheetSide), 0))
		}
	}
	return all
}

// resample averages the frame into grey.
func (s *sheet) resample() {
	across, down := spans(s.frame.Min.X, s.frame.Max.X), spans(s.frame.Min.Y, s.frame.Max.Y)
	scale := 1 / float32(s.frame.Dx()*s.frame.Dy())
	var line [256]int32 // any uint8 is an index
	for y, v := range down {
		row := func(k int) *[side]uint8 { return (*[side]uint8)(s.ground.soft[int(v.at[k])*side:]) }
		a, b, c := row(0), row(1), row(2)
		for x := range side {
			line[x] = v.weight[0]*int32(a[x]) + v.weight[1]*int32(b[x]) + v.weight[2]*int32(c[x])
		}
		out := (*[sheetSide]float32)(s.grey[y*sheetSide:])
		for x := range across {
			h := &across[x]
			out[x] = scale * float32(h.weight[0]*line[h.at[0]]+h.weight[1]*line[h.at[1]]+h.weight[2]*line[h.at[2]])
		}
	}
}
