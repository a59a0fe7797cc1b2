package hevc

import (
	"context"
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// offsets are the sample adaptive offsets of one plane of a tree (section 8.7.3). They go
// by a sample's band of values, or by how it compares with two neighbours.
type offsets struct {
	kind    uint8
	choice  uint8 // the first of four bands, or the direction of the neighbours
	amounts [4]int16
}

// The kinds of offsets.
const (
	noOffsets = iota
	byBand
	byNeighbours
)

// readOffsets follows section 7.3.8.3, for the tree in a column and a row.
func (d *Decoder) readOffsets(x, y int) {
	if d.slice.offsets == [2]bool{} {
		return
	}
	at := y*d.across + x
	all := &d.trees[at].offsets
	if d.sees(x-1, y) && d.flag(offsetsMergeModel) {
		*all = d.trees[at-1].offsets
		return
	}
	if d.sees(x, y-1) && d.flag(offsetsMergeModel) {
		*all = d.trees[at-d.across].offsets
		return
	}
	for c := range d.Planes {
		o := &all[c]
		switch {
		case c == 2: // Cr is of the same kind as Cb
			o.kind, o.choice = all[1].kind, all[1].choice
		case d.slice.offsets[c] && d.flag(offsetsKindModel):
			o.kind = byBand + uint8(d.plain(1))
		}
		if o.kind != noOffsets {
			d.readAmounts(o, c)
		}
	}
}

func (d *Decoder) readAmounts(o *offsets, plane int) {
	for i := range o.amounts {
		most := 1<<(min(d.Depth, 10)-5) - 1
		amount := d.unary(min(most, leastAhead))
		if amount == leastAhead {
			amount += d.unary(most - leastAhead)
		}
		o.amounts[i] = int16(amount << d.slice.offsetShift[min(plane, 1)])
	}
	for i, amount := range o.amounts {
		if o.kind == byNeighbours && i >= 2 || o.kind == byBand && amount != 0 && d.plain(1) == 1 {
			o.amounts[i] = -amount
		}
	}
	switch {
	case o.kind == byBand:
		o.choice = uint8(d.plain(5))
	case plane < 2:
		o.choice = uint8(d.plain(2))
	}
}

func (d *Decoder) addOffsets(ctx context.Context) {
	for c := 0; c < len(d.Planes) && d.offsets; c++ {
		p, shift := &d.Planes[c], d.shift(c)
		d.spare = scale.Resize(d.spare, len(p.Samples))
		for y := 0; y < p.Height && ctx.Err() == nil; y++ {
			copy(d.spare[y*p.Width:], p.Row(y))
		}
		size := image.Pt(1<<d.tree>>shift.X, 1<<d.tree>>shift.Y)
		for i := 0; i < len(d.trees) && ctx.Err() == nil; i++ {
			corner := image.Pt(i%d.across*size.X, i/d.across*size.Y)
			r := image.Rectangle{Min: corner, Max: corner.Add(size)}.Intersect(image.Rect(0, 0, p.Width, p.Height))
			switch o := &d.trees[i].offsets[c]; o.kind {
			case noOffsets:
				continue
			case byBand:
				d.addByBand(p, r, o)
			default:
				d.addByNeighbours(c, r, o)
			}
			d.restoreUnfiltered(c, r)
		}
	}
}

func (d *Decoder) addByBand(p *Plane, r image.Rectangle, o *offsets) {
	var amounts [32]int
	for i, amount := range o.amounts {
		amounts[(int(o.choice)+i)%len(amounts)] = int(amount)
	}
	shift, top := uint(d.Depth-5)&15, 1<<d.Depth-1
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := p.Row(y)[r.Min.X:r.Max.X]
		for x, v := range row {
			row[x] = uint16(clamp(int(v)+amounts[v>>shift&31], 0, top))
		}
	}
}

func (d *Decoder) addByNeighbours(plane int, r image.Rectangle, o *offsets) {
	p, shift, top := &d.Planes[plane], d.shift(plane), int32(1)<<d.Depth-1
	towards := [...]image.Point{{1, 0}, {0, 1}, {1, 1}, {-1, 1}}[o.choice]
	amounts := [8]int32{int32(o.amounts[0]), int32(o.amounts[1]), 0, int32(o.amounts[2]), int32(o.amounts[3])}
	own := d.treeAt(r.Min.X<<shift.X, r.Min.Y<<shift.Y)
	usable := func(x, y int) bool {
		return uint(x) < uint(p.Width) && uint(y) < uint(p.Height) && joins(own, d.treeAt(x<<shift.X, y<<shift.Y))
	}
	sign := func(v int32) int32 { return v>>31 - -v>>31 }
	step := towards.Y*p.Width + towards.X
	for y := r.Min.Y; y < r.Max.Y; y++ {
		// Only the first and the last of a row can have neighbours in other trees than the rest.
		for _, run := range [...][2]int{{r.Min.X, 1}, {r.Min.X + 1, r.Dx() - 2}, {r.Max.X - 1, 1}} {
			x, length := run[0], run[1]
			if !usable(x+towards.X, y+towards.Y) || !usable(x-towards.X, y-towards.Y) {
				continue
			}
			at := y*p.Width + x
			out, before, after := p.Samples[at:][:length], d.spare[at-step:][:length], d.spare[at+step:][:length]
			for i, sample := range out {
				v := int32(sample)
				out[i] = uint16(clamp(v+amounts[(2+sign(v-int32(before[i]))+sign(v-int32(after[i])))&7], 0, top))
			}
		}
	}
}

// restoreUnfiltered takes the offsets back from the cells of a tree that must stay as they were.
func (d *Decoder) restoreUnfiltered(plane int, r image.Rectangle) {
	p, shift := &d.Planes[plane], d.shift(plane)
	if !d.rawUnfiltered && !d.treeAt(r.Min.X<<shift.X, r.Min.Y<<shift.Y).slice.allowsLossless {
		return
	}
	width := 1 << cellLog >> shift.X
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x += width {
			if d.cellAt(x<<shift.X, y<<shift.Y).unfiltered {
				copy(p.Row(y)[x:][:width], d.spare[y*p.Width+x:])
			}
		}
	}
}
