// Package tiff decodes the first page of a TIFF or BigTIFF file, a strip or a row
// of tiles at a time. It covers what scanners and editors write, of which
// golang.org/x/image/tiff lacks CMYK, JPEG, floats and separate planes.
package tiff

import (
	"cmp"
	"encoding/binary"
	"hash"

	"github.com/axialdb/axialdb/codec/raster/internal/colour"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/ifd"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// Tags.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamplesPerPixel = 277
	tagRowsPerStrip    = 278
	tagStripSizes      = 279
	tagPlanar          = 284
	tagT4Options       = 292
	tagPredictor       = 317
	tagColourMap       = 320
	tagTileWidth       = 322
	tagTileHeight      = 323
	tagTileOffsets     = 324
	tagTileSizes       = 325
	tagSubDirectories  = 330
	tagExtraSamples    = 338
	tagSampleFormat    = 339
	tagJPEGTables      = 347
	tagOldJPEGOffset   = 513
	tagProfile         = 34675
)

// lists are the tags whose values can lie outside the directory, and so be cut off.
var lists = []uint16{
	tagBitsPerSample, tagSampleFormat, tagExtraSamples, tagColourMap, tagJPEGTables,
	tagStripOffsets, tagStripSizes, tagTileOffsets, tagTileSizes,
}

// Photometric interpretations.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	indexed     = 3
	inks        = 5
	yCbCr       = 6
)

// colourChannels gives the channels of each interpretation that is read.
var colourChannels = map[int]int{whiteIsZero: 1, blackIsZero: 1, rgb: 3, indexed: 1, inks: 4, yCbCr: 3}

// Bits of the subfile type, for directories that are not pages.
const (
	thumbnail = 1
	mask      = 4
)

const maxChannels = 16

// A page is one picture, cut into blocks: strips or tiles.
type page struct {
	ifd.Directory
	width, height           int
	depth, channels         int
	photometric             int
	compression, predictor  int
	float                   bool
	planes                  int // 1, or one for each channel
	blockWidth, blockHeight int
	tiled                   bool
	offsets, sizes          ifd.Field
	band                    []byte // the rows being expanded; a second painting reuses it
}

// Open reads the headers of a TIFF file.
func Open(data []byte) (*source.File, error) {
	first, err := ifd.First(data)
	if err != nil {
		return nil, err
	}
	w := &walker{next: first, more: true, budget: 4 * len(data)}
	d, ok := w.page()
	if w.err != nil {
		return nil, w.err
	}
	if !ok {
		d, err = behindThumbnail(first)
		if err != nil {
			return nil, err
		}
	}
	p := newPage(d)
	out, err := p.open(data)
	if err != nil {
		return nil, err
	}
	out.Orientation = d.Orientation()
	out.Later = func(h hash.Hash) (int, error) { return w.later(p, h) }
	if profile := d.Field(tagProfile).Bytes; profile != nil {
		out.Colour = colour.FromICC(profile, p.colours())
	}
	return out, nil
}

func (p *page) open(data []byte) (*source.File, error) {
	if p.compression == oldJPEG {
		return openOldJPEG(p.Directory, data)
	}
	if err := p.check(); err != nil {
		return nil, err
	}
	out := &source.File{
		Width: p.width, Height: p.height, Lossless: p.compression != newJPEG,
		Memory: source.Fixed(p.memory()), Paint: p.paint,
	}
	if p.photometric != indexed {
		out.Depth = p.depth
	}
	return out, p.checkWork()
}

// colours returns the channels that a profile must have.
func (p *page) colours() int {
	if p.photometric == indexed {
		return colourChannels[rgb]
	}
	return colourChannels[p.photometric]
}

// behindThumbnail returns the picture of a file that has no page. Scanners that follow
// TIFF/EP put a thumbnail first, and the full picture in a directory below it.
func behindThumbnail(first ifd.Directory) (ifd.Directory, error) {
	const mostChildren = 16
	children := first.Field(tagSubDirectories)
	for i := range min(children.Len(), mostChildren) {
		d, err := first.At(children.At(i))
		if err != nil || isPage(d) {
			return d, err
		}
	}
	return first, nil // a thumbnail is all there is
}

func isPage(d ifd.Directory) bool {
	return d.Int(tagSubfileType, 0)&(thumbnail|mask) == 0 && d.Int(tagWidth, 0) > 0
}

func newPage(d ifd.Directory) *page {
	const floatFormat, separate = 3, 2
	p := &page{
		Directory: d, width: d.Int(tagWidth, 0), height: d.Int(tagHeight, 0),
		depth: d.Int(tagBitsPerSample, 1), channels: d.Int(tagSamplesPerPixel, 1),
		compression: d.Int(tagCompression, uncompressed), predictor: d.Int(tagPredictor, 1),
		float: d.Int(tagSampleFormat, 1) == floatFormat, planes: 1,
		blockWidth: d.Int(tagTileWidth, 0), blockHeight: d.Int(tagTileHeight, 0),
		offsets: d.Field(tagTileOffsets), sizes: d.Field(tagTileSizes),
	}
	likeliest := whiteIsZero
	if p.channels >= 3 {
		likeliest = rgb
	} else if p.depth > 1 {
		likeliest = blackIsZero
	}
	p.photometric = d.Int(tagPhotometric, likeliest)
	if d.Int(tagPlanar, 1) == separate {
		p.planes = p.channels
	}
	p.tiled = p.blockWidth > 0
	if !p.tiled {
		p.blockWidth, p.blockHeight = p.width, min(cmp.Or(d.Int(tagRowsPerStrip, 0), p.height), p.height)
	}
	if p.offsets.Len() == 0 {
		p.offsets, p.sizes = d.Field(tagStripOffsets), d.Field(tagStripSizes)
	}
	return p
}

func (p *page) check() error {
	const signedFormat = 2
	colours := colourChannels[p.photometric]
	for _, tag := range lists {
		if p.Field(tag).CutOff {
			return fault.ErrCutOff
		}
	}
	switch {
	case colours == 0 || p.photometric == yCbCr && (p.compression != newJPEG || p.planes > 1):
		return fault.Unsupported("TIFF in colour space %d (%s)", p.photometric, cmp.Or(colourSpaces[p.photometric], "unknown"))
	case p.width == 0 || p.height == 0 || p.blockHeight == 0 || p.channels < colours:
		return fault.Damaged("the picture is empty")
	case p.channels > maxChannels:
		return fault.Unsupported("TIFF with %d channels", p.channels)
	case p.Int(tagSampleFormat, 1) == signedFormat:
		return fault.Unsupported("TIFF with signed samples")
	case !p.depthIsRead():
		return fault.Unsupported("TIFF with %d channels of %d bits", p.channels, p.depth)
	case p.photometric == indexed && p.Field(tagColourMap).Len() < 3<<p.depth:
		return fault.Damaged("the palette is missing")
	case p.tiled && (p.blockWidth > p.width+maxTilePadding || p.blockHeight > p.height+maxTilePadding ||
		p.blockWidth*p.depth%8 != 0):
		return fault.Damaged("bad tile size")
	case p.offsets.Len()/p.planes/p.across() < ceilDiv(p.height, p.blockHeight):
		return fault.Damaged("strips or tiles are missing")
	}
	return p.checkCompression()
}

// maxTilePadding allows a tile of any usual size around a tiny picture.
const maxTilePadding = 4096

var colourSpaces = map[int]string{yCbCr: "YCbCr without JPEG", 8: "Lab", 9: "Lab", 10: "Lab", 32844: "LogL", 32845: "LogLuv"}

func (p *page) depthIsRead() bool {
	depths := p.Field(tagBitsPerSample)
	for i := range min(depths.Len(), p.channels) {
		if depths.At(i) != uint64(p.depth) {
			return false
		}
	}
	switch p.depth {
	case 1, 2, 4:
		return !p.float && p.predictor == 1
	case 8:
		return !p.float
	case 16, 32:
		return p.photometric != indexed
	}
	return false
}

func (p *page) across() int { return ceilDiv(p.width, p.blockWidth) }

// rowSize returns the bytes in one row of one block.
func (p *page) rowSize() int { return ceilDiv(p.blockWidth*p.channels/p.planes*p.depth, 8) }

func (p *page) memory() int64 {
	if p.blockWidth == 0 || p.planes == 0 {
		return 0
	}
	band := int64(p.rowSize()) * int64(p.across()) * int64(p.planes) * int64(p.bandHeight())
	return 1<<20 + 2*int64(p.FileSize()) + band + 8*maxChannels*int64(p.across()*p.blockWidth)
}

// block returns the coded bytes of block i.
func (p *page) block(i int) ([]byte, error) {
	size := uint64(p.rowSize()) * uint64(p.blockHeight) // some writers omit the sizes of plain strips
	if i < p.sizes.Len() {
		size = p.sizes.At(i)
	}
	b, ok := p.Slice(p.offsets.At(i), size)
	if !ok {
		return nil, fault.ErrCutOff
	}
	return b, nil
}

// A walker visits the pages of a file.
type walker struct {
	next   ifd.Directory
	more   bool
	budget int // bytes left to read, which ends loops and bounds shared blocks
	err    error
}

func (w *walker) spend(size int) bool {
	w.budget -= size + 1
	if w.budget < 0 {
		w.err = fault.Damaged("pages overlap or form a loop")
	}
	return w.err == nil
}

// page returns the next directory that is a page.
func (w *walker) page() (ifd.Directory, bool) {
	for w.more && w.spend(w.next.Size()) {
		d := w.next
		w.more = d.HasNext()
		if w.more {
			w.next, w.err = d.Next()
		}
		if isPage(d) {
			return d, true
		}
	}
	return ifd.Directory{}, false
}

// later digests the pages after the first. Channels of the first that are not shown, such
// as a satellite's further bands, count as one more page.
func (w *walker) later(first *page, h hash.Hash) (n int, err error) {
	if first.compression != oldJPEG && first.channels > first.layout().Channels() {
		if err := w.digest(first, h); err != nil {
			return 0, err
		}
		n++
	}
	for d, ok := w.page(); ok; d, ok = w.page() {
		p := newPage(d)
		if p.offsets.Len() == 0 || p.planes == 0 {
			return 0, fault.Damaged("page %d has no picture", n+2)
		}
		if err := w.digest(p, h); err != nil {
			return 0, err
		}
		n++
	}
	return n, w.err
}

func (w *walker) digest(p *page, h hash.Hash) error {
	for _, v := range []int{p.width, p.height, p.depth, p.channels, p.photometric, p.compression, p.Int(tagOrientation, 1)} {
		h.Write(binary.LittleEndian.AppendUint32(nil, uint32(v)))
	}
	palette := p.Field(tagColourMap).Bytes
	if w.spend(len(palette)) {
		h.Write(palette)
	}
	for i := 0; i < p.offsets.Len() && w.err == nil; i++ {
		b, err := p.block(i)
		if err != nil {
			return err
		}
		w.spend(len(b))
		h.Write(b)
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
