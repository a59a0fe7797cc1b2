package heif

import (
	"context"
	"image"

	"github.com/axialdb/axialdb/codec/raster/heif/internal/hevc"
	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// A tile is one coded picture whose headers have been read.
type tile struct {
	item  *item
	size  image.Point // that decode fills
	coded image.Point // that the decoder allocates for
	depth int
	codes
	grey, subsampled bool

	hevc   *hevc.Config // nil for AV1
	memory int64        // of a workspace that is large enough
	// decode writes opaque RGB, in the picture's own colour space.
	decode func(ctx context.Context, w *workspace, dst *image.RGBA) error
}

// A workspace is what one tile after another is decoded in.
type workspace struct {
	hevc    hevc.Decoder
	sandbox *sandbox // for AV1
	// rough allows shortcuts that do not show once many pixels are averaged.
	rough bool
}

func area(size image.Point) int64 { return int64(size.X) * int64(size.Y) }

// eachRow passes on the rows of a picture until the context ends.
func eachRow(ctx context.Context, img *image.RGBA, use func(y int, row []uint8)) error {
	for y := range img.Rect.Dy() {
		if err := ctx.Err(); err != nil {
			return err
		}
		use(y, img.Pix[y*img.Stride:][:4*img.Rect.Dx()])
	}
	return nil
}

// codecs opens an item of each kind, which is a part or all of a whole picture.
var codecs = map[string]func(it, whole *item) (*tile, error){
	"hvc1": openHEVC,
	"av01": openAV1,
}

// A grid is a picture made of equal tiles, or of one.
type grid struct {
	item    *item
	size    image.Point
	columns int
	tiles   []*tile

	// A second painting reuses these.
	band      *image.RGBA // a row of tiles
	workspace workspace
}

// newGrid reads the headers of a picture in a file of the given size.
func newGrid(it *item, fileSize int) (*grid, error) {
	g, parts := &grid{item: it, size: declaredSize(it), columns: 1}, []*item{it}
	if it.kind == "grid" {
		r := bitstream.New(it.data())
		field := width16or32(r.Bits(16)&1 != 0)
		rows := r.Bits(8) + 1
		g.columns = r.Bits(8) + 1
		g.size = image.Pt(r.Bits(field), r.Bits(field))
		parts = it.inputs
		if len(parts) != rows*g.columns {
			return nil, fault.Damaged("tiles are missing")
		}
	}
	if max(g.size.X, g.size.Y) > source.MaxSide {
		return nil, fault.TooLarge("the picture is %dx%d pixels", g.size.X, g.size.Y)
	}
	if err := checkParts(parts, g.size, fileSize); err != nil {
		return nil, err
	}
	for _, part := range parts {
		t, err := openTile(part, it)
		if err != nil {
			return nil, err
		}
		g.tiles = append(g.tiles, t)
		first := g.tiles[0]
		if t.size != first.size || t.coded != first.coded || part.kind != first.item.kind {
			return nil, fault.Damaged("the tiles differ in size or kind")
		}
	}
	each := g.tiles[0].size
	if g.size.X < 1 || g.size.Y < 1 || g.size.X > g.columns*each.X || g.size.Y > len(g.tiles)/g.columns*each.Y {
		return nil, fault.Damaged("the tiles do not cover the picture")
	}
	return g, nil
}

// checkParts refuses tiles that would take far longer than a picture of their size does,
// because there are so many or because they share their coded bytes.
func checkParts(parts []*item, size image.Point, fileSize int) error {
	const fewTiles, leastTile = 64, 64 * 64 // as in ISO/IEC 23000-22
	if int64(len(parts)) > fewTiles+area(size)/leastTile {
		return fault.TooLarge("%d tiles for %dx%d pixels", len(parts), size.X, size.Y)
	}
	unread := 2*int64(fileSize) + area(size)/256
	for _, part := range parts {
		unread -= part.size() + int64(len(part.extents))
		if unread < 0 {
			return fault.Damaged("the tiles overlap")
		}
	}
	return nil
}

func openTile(it, whole *item) (*tile, error) {
	open, size := codecs[it.kind], declaredSize(it)
	switch {
	case it.kind == "" || len(it.extents) == 0 && open != nil:
		return nil, fault.Damaged("a picture is missing")
	case open == nil:
		return nil, fault.Unsupported("HEIF with a picture of kind %q", it.kind)
	case max(size.X, size.Y) > source.MaxSide:
		return nil, fault.TooLarge("a tile is %dx%d pixels", size.X, size.Y)
	}
	return open(it, whole)
}

func declaredSize(it *item) image.Point {
	r, _, _ := versioned(it.properties.Find("ispe"))
	return image.Pt(r.Bits(32), r.Bits(32))
}

// pixels returns how many are decoded, which a crop does not lessen.
func (g *grid) pixels() (n int64) {
	for _, t := range g.tiles {
		n += area(t.coded)
	}
	return n
}

func (g *grid) workspaceSize() (most int64) {
	for _, t := range g.tiles {
		most = max(most, t.memory)
	}
	return most
}

func (g *grid) memory() int64 {
	memory := g.workspaceSize() + 4*int64(g.columns)*area(g.tiles[0].size)
	if g.tiles[0].hevc == nil {
		memory += compilerMemory
	}
	return memory
}

// prepare takes the memory, once.
func (g *grid) prepare() {
	if g.band != nil {
		return
	}
	first := g.tiles[0]
	g.band = image.NewRGBA(image.Rect(0, 0, g.columns*first.size.X, first.size.Y))
	if first.hevc == nil {
		g.workspace.sandbox = newSandbox(g.workspaceSize())
	}
}

// decode passes on each row as opaque RGBA, which write may change.
func (g *grid) decode(ctx context.Context, write func(y int, row []uint8)) error {
	g.prepare()
	size := g.tiles[0].size
	part := func(r image.Rectangle) *image.RGBA { return g.band.SubImage(r).(*image.RGBA) }
	for top := 0; top < g.size.Y; top += size.Y {
		for i, t := range g.tiles[top/size.Y*g.columns:][:g.columns] {
			if err := t.decode(ctx, &g.workspace, part(image.Rect(i*size.X, 0, (i+1)*size.X, size.Y))); err != nil {
				return err
			}
		}
		shown := part(image.Rect(0, 0, g.size.X, g.size.Y-top))
		if err := eachRow(ctx, shown, func(y int, row []uint8) { write(top+y, row) }); err != nil {
			return err
		}
	}
	return nil
}
