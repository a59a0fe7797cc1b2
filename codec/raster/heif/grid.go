package heif

import (
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// A tile is one coded picture whose headers have been read.
type tile struct {
	size   image.Point // that decode fills
	coded  image.Point // that the decoder allocates for
	memory int64       // of a sandbox that is large enough
	// decode writes opaque RGBA rows that start stride bytes apart.
	decode func(in *sandbox, dst []uint8, stride int) error
}

// baseMemory is what a decoder needs for the smallest picture, with room to spare.
const baseMemory = 16 << 20

// codecs opens an item of each kind. The colour description may be nil.
var codecs = map[string]func(it *item, size image.Point, colour []byte) (tile, error){
	"hvc1": openHEVC,
	"av01": openAV1,
}

// A grid is a picture made of equal tiles, or of one.
type grid struct {
	size    image.Point
	columns int
	tiles   []tile
}

func newGrid(it *item) (*grid, error) {
	g, parts := &grid{size: declaredSize(it), columns: 1}, []*item{it}
	if it.kind == "grid" {
		r := bitstream.New(it.data())
		field := width16or32(r.Bits(16)&1 != 0)
		rows, columns := r.Bits(8)+1, r.Bits(8)+1
		g.size, g.columns, parts = image.Pt(r.Bits(field), r.Bits(field)), columns, it.inputs
		if len(parts) != rows*columns {
			return nil, fault.Damaged("tiles are missing")
		}
	}
	for _, part := range parts {
		t, err := openTile(part, colourOf(it))
		if err != nil {
			return nil, err
		}
		if g.tiles = append(g.tiles, t); t.size != g.tiles[0].size {
			return nil, fault.Damaged("the tiles differ in size")
		}
	}
	if t := g.tiles[0].size; g.size.X < 1 || g.size.Y < 1 || g.size.X > g.columns*t.X || g.size.Y > len(g.tiles)/g.columns*t.Y {
		return nil, fault.Damaged("the tiles do not cover the picture")
	}
	return g, nil
}

func openTile(it *item, colour []byte) (tile, error) {
	open, size := codecs[it.kind], declaredSize(it)
	switch {
	case it.kind == "" || len(it.extents) == 0 && open != nil:
		return tile{}, fault.Damaged("a picture is missing")
	case open == nil:
		return tile{}, fault.Unsupported("HEIF with a picture of kind %q", it.kind)
	case max(size.X, size.Y) > source.MaxSide:
		return tile{}, fault.TooLarge("a tile is %dx%d pixels", size.X, size.Y)
	}
	if colour == nil {
		colour = colourOf(it)
	}
	t, err := open(it, size, colour)
	t.memory += 8 * it.size() // the libraries copy the coded data several times
	return t, err
}

func declaredSize(it *item) image.Point {
	r, _, _ := versioned(it.properties.Find("ispe"))
	return image.Pt(r.Bits(32), r.Bits(32))
}

// colourOf returns the property that gives an item's matrix and range, or nil.
func colourOf(it *item) []byte {
	for _, p := range it.properties {
		if p.Kind == "colr" && len(p.Body) >= 11 && string(p.Body[:4]) == "nclx" {
			return p.Body
		}
	}
	return nil
}

// pixels returns how many are decoded, which a crop does not lessen.
func (g *grid) pixels() (n int64) {
	for _, t := range g.tiles {
		n += int64(t.coded.X) * int64(t.coded.Y)
	}
	return n
}

func (g *grid) sandboxSize() (most int64) {
	for _, t := range g.tiles {
		most = max(most, t.memory)
	}
	return most
}

func (g *grid) memory() int64 {
	size := g.tiles[0].size
	return g.sandboxSize() + 4*int64(g.columns)*int64(size.X)*int64(size.Y)
}

// decode passes on each row as opaque RGBA, which write may change.
func (g *grid) decode(write func(y int, row []uint8)) error {
	size := g.tiles[0].size
	stride := 4 * g.columns * size.X
	band, in := make([]uint8, stride*size.Y), newSandbox(g.sandboxSize())
	for y := range g.size.Y {
		if y%size.Y == 0 {
			for i, t := range g.tiles[y/size.Y*g.columns:][:g.columns] {
				if err := t.decode(in, band[4*i*size.X:], stride); err != nil {
					return err
				}
			}
		}
		write(y, band[y%size.Y*stride:][:4*g.size.X])
	}
	return nil
}
