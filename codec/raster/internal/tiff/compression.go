package tiff

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math/bits"

	"github.com/klauspost/compress/zlib"
	"golang.org/x/image/tiff/lzw"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/ifd"
	"github.com/axialdb/axialdb/codec/raster/internal/jpeg"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// Compression schemes.
const (
	uncompressed = 1
	faxRuns      = 2
	faxGroup3    = 3
	faxGroup4    = 4
	lzwCoded     = 5
	oldJPEG      = 6
	newJPEG      = 7
	deflate      = 8
	packBits     = 32773
	oldDeflate   = 32946
)

var refused = map[int]string{
	34661: "JBIG", 34712: "JPEG 2000", 34887: "LERC", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP", 50002: "JPEG XL",
}

func (p *page) checkCompression() error {
	switch p.compression {
	case faxRuns, faxGroup3, faxGroup4:
		if p.depth*p.channels != 1 {
			return fault.Damaged("a fax with more than two colours")
		}
	case newJPEG:
		if p.depth != 8 {
			return fault.Unsupported("TIFF with %d-bit JPEG", p.depth)
		}
	case lzwCoded, deflate, oldDeflate, uncompressed, packBits:
	default:
		return fault.Unsupported("TIFF with compression %d (%s)", p.compression, cmp.Or(refused[p.compression], "unknown"))
	}
	return nil
}

// An expander decompresses one block after another, reusing its memory.
type expander struct {
	*page
	ctx                   context.Context
	lowBitFirst, mixedFax bool
	jpegTables            []byte
	budget                int // coded bytes left to read
	inflater              io.ReadCloser
	reversed              []byte
}

func newExpander(ctx context.Context, p *page) *expander {
	return &expander{
		page: p, ctx: ctx, lowBitFirst: p.Int(tagFillOrder, 1) == 2, mixedFax: p.Int(tagT4Options, 0)&1 != 0,
		jpegTables: p.Field(tagJPEGTables).Bytes, budget: p.codedBudget(),
	}
}

// open returns a reader of the rows of a block in any scheme but JPEG.
func (e *expander) open(coded []byte) (r io.Reader, err error) {
	if e.lowBitFirst {
		e.reversed = append(e.reversed[:0], coded...)
		for i, b := range coded {
			e.reversed[i] = bits.Reverse8(b)
		}
		coded = e.reversed
	}
	switch e.compression {
	case faxRuns, faxGroup3, faxGroup4:
		return newFaxReader(coded, e.blockWidth, e.compression, e.mixedFax), nil
	case lzwCoded:
		return lzw.NewReader(bytes.NewReader(coded), lzw.MSB, 8), nil
	case packBits:
		return &packBitsReader{coded: coded}, nil
	case deflate, oldDeflate:
		if e.inflater != nil {
			return e.inflater, e.inflater.(zlib.Resetter).Reset(bytes.NewReader(coded), nil)
		}
		e.inflater, err = zlib.NewReader(bytes.NewReader(coded))
		return e.inflater, err
	}
	return bytes.NewReader(coded), nil
}

// A packBitsReader expands runs that are either literal or one byte repeated.
type packBitsReader struct {
	coded   []byte
	pending []byte
	repeats [128]byte
}

func (r *packBitsReader) Read(dst []byte) (int, error) {
	for len(r.pending) == 0 {
		if len(r.coded) < 2 {
			return 0, io.ErrUnexpectedEOF
		}
		n := int(int8(r.coded[0]))
		switch r.coded = r.coded[1:]; {
		case n >= 0:
			n = min(n+1, len(r.coded))
			r.pending, r.coded = r.coded[:n], r.coded[n:]
		case n > -128:
			r.pending = r.repeats[:1-n]
			for i := range r.pending {
				r.pending[i] = r.coded[0]
			}
			r.coded = r.coded[1:]
		}
	}
	n := copy(dst, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// openOldJPEG reads the withdrawn JPEG scheme of TIFF 6.0 in the form that
// scanners write: a whole JPEG file somewhere inside.
func openOldJPEG(d ifd.Directory, data []byte) (*source.File, error) {
	at := min(d.Int(tagOldJPEGOffset, d.Int(tagStripOffsets, 0)), len(data))
	f, err := jpeg.Open(data[at:])
	if err != nil || f.Width != d.Int(tagWidth, 0) || f.Height != d.Int(tagHeight, 0) {
		return nil, fault.Unsupported("TIFF with old-style JPEG in pieces")
	}
	return f, nil
}
