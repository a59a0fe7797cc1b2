package tiff

import (
	"errors"
	"io"
	"slices"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/jpeg"
)

// streams reports whether each row can be used as soon as it is expanded.
func (p *page) streams() bool { return p.across() == 1 && p.planes == 1 && p.compression != newJPEG }

// bandHeight returns how many rows are expanded before any is used.
func (p *page) bandHeight() int {
	if p.streams() {
		return 1
	}
	return min(p.blockHeight, p.height)
}

// checkWork refuses a page whose blocks expand to far more than its picture shows,
// through padding or through channels that are not shown, unless the file is about as
// large. No writer has a reason for that, and it would let a tiny file take minutes.
func (p *page) checkWork() error {
	const (
		alwaysAllowed = 16 << 20 // a tile of 2,048 pixels each way, in RGBA
		perFileByte   = 16
		perShownByte  = 3
	)
	rows := p.height
	if p.compression == newJPEG { // it is decoded past the last row
		rows = ceilDiv(p.height, p.blockHeight) * p.blockHeight
	}
	// Sides are not yet checked against the limits, so integers could overflow.
	expanded := float64(p.rowSize()) * float64(p.across()) * float64(p.planes) * float64(rows)
	shown := float64(ceilDiv(p.width*p.layout().Channels()*p.depth, 8)) * float64(p.height)
	if expanded > alwaysAllowed+perFileByte*float64(p.FileSize())+perShownByte*shown {
		return fault.TooLarge("blocks of %dx%d pixels and %d channels expand to %.0f bytes, of which the picture shows %.0f",
			p.blockWidth, p.blockHeight, p.channels, expanded, shown)
	}
	return nil
}

// eachRow expands the page. For each row it passes on a function that returns that row's
// bytes in one block, which may be changed. Blocks count across, and then by plane.
func (e *expander) eachRow(use func(inBlock func(i int) []byte)) error {
	across, down, rowSize := e.across(), ceilDiv(e.height, e.blockHeight), e.rowSize()
	blockSize := rowSize * e.bandHeight()
	if e.band == nil {
		e.band = make([]byte, across*e.planes*blockSize)
	}
	y := 0
	inBlock := func(i int) []byte { return e.band[i*blockSize+y*rowSize:][:rowSize] }
	for j := range down {
		rows := min(e.blockHeight, e.height-j*e.blockHeight)
		if e.streams() {
			if err := e.expand(j, e.band, rows, func() { use(inBlock) }); err != nil {
				return err
			}
			continue
		}
		for i := range across * e.planes {
			index := (i/across*down+j)*across + i%across
			if err := e.expand(index, e.band[i*blockSize:][:rows*rowSize], 1, func() {}); err != nil {
				return err
			}
		}
		for y = range rows {
			if err := e.ctx.Err(); err != nil {
				return err
			}
			use(inBlock)
		}
	}
	return nil
}

// blockCost is what starting a decompressor is worth in coded bytes.
const blockCost = 128

// codedBudget returns how many coded bytes may be read. Blocks may share them, as the
// blank tiles of a map do, but only so far.
func (p *page) codedBudget() int { return 1<<20 + 4*p.FileSize() + p.width*p.height/8 }

// expand fills dst from a block the given number of times, and calls use after each.
func (e *expander) expand(index int, dst []byte, times int, use func()) error {
	coded, err := e.block(index)
	if err != nil {
		return err
	}
	if e.compression == uncompressed {
		coded = coded[:min(len(coded), times*len(dst))]
	} else {
		e.budget -= blockCost + len(coded) + len(e.jpegTables)
	}
	if e.budget < 0 {
		return fault.Damaged("strips or tiles overlap")
	}
	if e.compression == newJPEG {
		return e.expandJPEG(dst, coded)
	}
	r, err := e.open(coded)
	if err != nil {
		return fault.Classify(err)
	}
	for range times {
		if err := e.fill(dst, r); err != nil {
			return err
		}
		use()
	}
	if r != io.Reader(e.inflater) {
		return nil
	}
	// The checksum is verified at the end of the stream, unless padding comes first.
	_, err = r.Read(make([]byte, 1))
	if err != nil && !errors.Is(err, io.EOF) {
		return fault.Classify(err)
	}
	return nil
}

// fill reads all of dst, a piece at a time so that it can be cancelled.
func (e *expander) fill(dst []byte, r io.Reader) error {
	for piece := range slices.Chunk(dst, 1<<18) {
		if err := e.ctx.Err(); err != nil {
			return err
		}
		if _, err := io.ReadFull(r, piece); err != nil {
			return fault.Classify(err)
		}
	}
	return nil
}

func (e *expander) expandJPEG(dst, coded []byte) error {
	if err := e.ctx.Err(); err != nil {
		return err
	}
	// Some writers give a lone strip its declared height, though the picture is lower.
	f, err := jpeg.Open(coded)
	if err == nil && f.Height > e.blockHeight && (e.offsets.Len() > e.planes || f.Height > 4*e.blockHeight+256) {
		return fault.Damaged("a JPEG tile has the wrong size")
	}
	return jpeg.DecodeTile(e.ctx, dst, coded, e.jpegTables, e.blockWidth, e.channels/e.planes, e.photometric == yCbCr)
}
