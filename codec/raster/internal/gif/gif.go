// Package gif decodes the first frame of a GIF file. Unlike image/gif it accepts
// what browsers accept, and it finds the later frames without decoding them.
package gif

import (
	"bytes"
	"compress/lzw"
	"encoding/binary"
	"hash"
	"image"
	"io"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/colour"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// The bytes that introduce blocks, and the labels of the extensions that matter.
const (
	extension      = 0x21
	descriptor     = 0x2c
	trailer        = 0x3b
	graphicControl = 0xf9
	application    = 0xff
)

// profileName is the first block of the extension that holds an ICC profile (ICC.1, annex B).
const profileName = "\x0bICCRGBG1012"

// hasPalette is a flag of the screen and of a frame.
const hasPalette = 0x80

type frame struct {
	bounds      image.Rectangle
	interlaced  bool
	palette     []byte
	transparent int // an index, or -1
	disposal    byte
	literalBits int
	head        []byte // the descriptor
	blocks      []byte // the pixels, in counted blocks
}

// frameParts is what a frame counts as, because a dozen bytes have a whole palette digested.
const frameParts = 16

// A reader walks over a file. Past the end it sets cutOff and returns zeros.
type reader struct {
	data    []byte
	cutOff  bool
	profile []byte // in counted blocks
	parts   int    // frames, short blocks and stray bytes so far
}

func (r *reader) take(n int) []byte {
	if n > len(r.data) {
		r.data, r.cutOff = nil, true
		return make([]byte, n)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) palette(flags byte) []byte {
	if flags&hasPalette == 0 {
		return nil
	}
	return r.take(3 << (flags&7 + 1))
}

// blocks returns a series of counted blocks.
func (r *reader) blocks() []byte {
	at := 0
	for at < len(r.data) && r.data[at] > 0 {
		const usual = 254
		if r.data[at] < usual {
			r.parts++
		}
		if r.parts > source.MaxParts {
			return nil
		}
		at += 1 + int(r.data[at])
	}
	if at >= len(r.data) {
		r.data, r.cutOff = nil, true
		return nil
	}
	return r.take(at + 1)
}

// err says why the reader has stopped short, if it has.
func (r *reader) err() error {
	switch {
	case r.parts > source.MaxParts:
		return source.ErrTooManyParts
	case r.cutOff:
		return fault.ErrCutOff
	}
	return nil
}

// joined reads the contents of counted blocks, until the decoding is cancelled.
type joined struct {
	canvas        *canvas.Canvas
	current, rest []byte
}

func (j *joined) ReadByte() (byte, error) {
	if len(j.current) == 0 {
		end := 1 + int(j.rest[0])
		if end == 1 || j.canvas.Err() != nil {
			return 0, io.EOF
		}
		j.current, j.rest = j.rest[1:end], j.rest[end:]
	}
	b := j.current[0]
	j.current = j.current[1:]
	return b, nil
}

func (j *joined) Read(dst []byte) (n int, err error) {
	for ; n < len(dst); n++ {
		dst[n], err = j.ReadByte()
		if err != nil {
			break
		}
	}
	return n, err
}

func (r *reader) extension(f *frame) {
	label := r.take(1)[0]
	body := r.blocks()
	if label == application && r.profile == nil && bytes.HasPrefix(body, []byte(profileName)) {
		r.profile = body[len(profileName):]
	}
	if label == graphicControl && len(body) >= 5 {
		f.disposal, f.transparent = body[1]>>2&7, -1
		if body[1]&1 != 0 {
			f.transparent = int(body[4])
		}
	}
}

// frame returns the next frame, or false at the end. As in browsers, the trailer
// may be missing and stray bytes between blocks are ignored.
func (r *reader) frame(global []byte) (f frame, ok bool) {
	f.transparent = -1
	for ; len(r.data) > 0 && r.err() == nil; r.parts++ {
		switch r.take(1)[0] {
		case trailer:
			return f, false
		case extension:
			r.extension(&f)
		case descriptor:
			r.parts += frameParts
			f.head = r.take(9)
			corner := point(f.head)
			f.bounds = image.Rectangle{Min: corner, Max: corner.Add(point(f.head[4:]))}
			f.interlaced = f.head[8]&0x40 != 0
			f.palette = r.palette(f.head[8])
			if f.palette == nil {
				f.palette = global
			}
			f.literalBits = int(r.take(1)[0])
			f.blocks = r.blocks()
			return f, r.err() == nil
		}
	}
	return f, false
}

func point(b []byte) image.Point {
	return image.Pt(int(binary.LittleEndian.Uint16(b)), int(binary.LittleEndian.Uint16(b[2:])))
}

// Open reads the headers of a GIF file.
func Open(data []byte) (*source.File, error) {
	r := reader{data: data}
	head := r.take(13)
	global := r.palette(head[10])
	first, ok := r.frame(global)
	switch {
	case r.err() != nil:
		return nil, r.err()
	case !ok || first.bounds.Empty() || first.palette == nil:
		return nil, fault.Damaged("the file has no picture")
	}
	// Browsers enlarge a screen that is too small for the first frame.
	screen := image.Rectangle{Max: point(head[6:])}.Union(first.bounds).Max
	profile := r.joinProfile()
	return &source.File{
		Width: screen.X, Height: screen.Y, Indexed: true, Colour: colour.FromICC(profile, 3),
		Memory: source.Fixed(1<<19 + int64(cap(profile)) + 16*int64(screen.X)),
		Paint:  func(c *canvas.Canvas) error { return first.paint(c, screen) },
		Later:  func(h hash.Hash) (int, error) { return r.later(h, first, global) },
	}, nil
}

func (r *reader) joinProfile() []byte {
	if r.profile == nil || len(r.profile) > colour.MaxProfile {
		return nil
	}
	profile := make([]byte, 0, len(r.profile))
	for b := r.profile; b[0] > 0; b = b[1+int(b[0]):] {
		profile = append(profile, b[1:1+int(b[0])]...)
	}
	return profile
}

func (r *reader) later(h hash.Hash, first frame, global []byte) (n int, err error) {
	h.Write([]byte{first.disposal})
	for f, ok := r.frame(global); ok; f, ok = r.frame(global) {
		h.Write(f.head)
		h.Write([]byte{f.disposal, byte(f.transparent), byte(f.transparent >> 8), byte(f.literalBits)})
		h.Write(f.palette)
		h.Write(f.blocks)
		n++
	}
	return n, r.err()
}

// paint draws the frame on a transparent screen.
func (f *frame) paint(c *canvas.Canvas, screen image.Point) error {
	passes, err := f.passes(c)
	if err != nil {
		return err
	}
	palette := pixels.NewPalette()
	for i := range len(f.palette) / 3 {
		palette.Set(i, f.palette[3*i], f.palette[3*i+1], f.palette[3*i+2], 255)
	}
	if f.transparent >= 0 {
		palette.Set(f.transparent, 0, 0, 0, 0)
	}
	out, row, indices := c.Rows(pixels.RGBA, screen.X, screen.Y), make([]byte, 4*screen.X), make([]byte, f.bounds.Dx())
	for y := -f.bounds.Min.Y; !out.Done() && c.Err() == nil; y++ {
		if y == f.bounds.Dy() {
			clear(row)
		}
		if 0 <= y && y < f.bounds.Dy() {
			_, err := io.ReadFull(passes[y%len(passes)], indices)
			if err != nil {
				return err
			}
			palette.Expand(row[4*f.bounds.Min.X:], indices, pixels.RGBA)
		}
		out.Write(row)
	}
	return c.Err()
}

// passes returns the readers of the rows' indices, which take turns. Each pass of an
// interlaced frame has its own, so that no more than a row is ever held.
func (f *frame) passes(c *canvas.Canvas) ([]io.Reader, error) {
	if f.literalBits < 2 || f.literalBits > 8 {
		return nil, fault.Damaged("bad LZW code size %d", f.literalBits)
	}
	const maxRatio = 4096 // no code stands for more pixels
	width, height := f.bounds.Dx(), f.bounds.Dy()
	if width*height/maxRatio > len(f.blocks) {
		return nil, fault.ErrCutOff
	}
	start := func() io.Reader { return lzw.NewReader(&joined{canvas: c, rest: f.blocks}, lzw.LSB, f.literalBits) }
	if !f.interlaced {
		return []io.Reader{start()}, nil
	}
	var p [4]io.Reader
	row := make([]byte, width)
	for i, earlierRows := range [len(p)]int{0, (height + 7) / 8, (height + 3) / 4, (height + 1) / 2} {
		p[i] = start()
		for range earlierRows {
			_, err := io.ReadFull(p[i], row)
			if err != nil {
				return nil, err
			}
		}
	}
	return []io.Reader{p[0], p[3], p[2], p[3], p[1], p[3], p[2], p[3]}, nil
}
