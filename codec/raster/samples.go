package raster

import (
	"context"
	"encoding/binary"
	"image"
	"math"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
)

// A SampleResult says how the samples of two files compare.
type SampleResult struct {
	// Comparable is false, and nothing is decoded, unless the files have one size and one
	// colour space and each is lossless or a GIF. It is also false for CMYK against RGB.
	Comparable bool
	// Same says that the files are comparable and all their samples agree.
	Same bool
	// Where is an upright pixel whose samples do not agree, if there is one.
	Where image.Point
}

// SameSamples compares the first frames of two files as they are stored, before any
// conversion of colours. Samples of one depth agree if they are equal. Otherwise they must
// be less than a step of the lesser depth apart, which allows for rounding either way.
// Grey agrees with equal red, green and blue, and colours count in proportion to their alpha.
//
// It needs SameSamplesMemory, and works under any limits at which Decode accepts both
// files. The less memory they allow, the more often it decodes each.
func SameSamples(ctx context.Context, a, b []byte, limits Limits) (SampleResult, error) {
	c, err := planComparison(a, b, limits)
	if err != nil || c.pixelsAtOnce == 0 {
		return SampleResult{}, err
	}
	c.result = SampleResult{Comparable: true, Same: true}
	width, height := c.size.X, c.size.Y
	columns, rows := min(c.pixelsAtOnce, width), max(c.pixelsAtOnce/width, 1)
	for y := 0; y < height && c.result.Same; y += rows {
		for x := 0; x < width && c.result.Same; x += columns {
			err := c.comparePart(ctx, image.Rect(x, y, min(x+columns, width), min(y+rows, height)))
			if err != nil {
				return SampleResult{}, err
			}
		}
	}
	return c.result, nil
}

// SameSamplesMemory returns the most bytes that SameSamples needs at once, besides the
// files. That is no more than Limits.MaxMemory.
func SameSamplesMemory(a, b []byte, limits Limits) (int64, error) {
	c, err := planComparison(a, b, limits)
	return c.memory, err
}

// A comparison keeps a part of the shallower file, and checks the other against it.
type comparison struct {
	shallow, deep []byte
	limits        Limits
	size          image.Point
	pixelsAtOnce  int // zero if the files are not comparable
	memory        int64

	kept   []byte // the part, upright, with each sample in as few bytes as hold it
	layout canvas.Layout
	result SampleResult
}

// maxChannels is for CMYK with alpha.
const maxChannels = 5

func planComparison(a, b []byte, limits Limits) (comparison, error) {
	shallow, err := open(a, limits, rasterTarget)
	if err != nil {
		return comparison{}, err
	}
	deep, err := open(b, limits, rasterTarget)
	if err != nil {
		return comparison{}, err
	}
	if !shallow.exact() || !deep.exact() || shallow.Width != deep.Width || shallow.Height != deep.Height || shallow.Space != deep.Space {
		return comparison{}, nil
	}
	if shallow.Depth > deep.Depth {
		shallow, deep = deep, shallow
	}
	c := comparison{shallow: shallow.data, deep: deep.data, limits: limits, size: image.Pt(deep.Width, deep.Height)}
	perPixel := int64(maxChannels)
	if shallow.Depth > 8 {
		perPixel *= 4
	}
	// Header.Memory leaves room for a part.
	decoding := max(shallow.Memory, deep.Memory) - partMemory
	pixels := min((limits.maxMemory()-decoding)/perPixel, int64(c.size.X)*int64(c.size.Y), math.MaxInt32/perPixel)
	c.pixelsAtOnce, c.memory = int(pixels), decoding+pixels*perPixel
	return c, nil
}

func (c *comparison) comparePart(ctx context.Context, part image.Rectangle) error {
	err := c.visit(ctx, c.shallow, part, func(l canvas.Layout, row []uint32, at, step int) bool {
		size := l.Channels() * bytesIn(l)
		if c.kept == nil {
			c.layout, c.kept = l, make([]byte, part.Dx()*part.Dy()*size)
		}
		if step == 1 {
			pack(c.kept[at*size:][:len(row)*bytesIn(l)], row)
			return true
		}
		for ; len(row) > 0; row, at = row[l.Channels():], at+step {
			pack(c.kept[at*size:][:size], row[:l.Channels()])
		}
		return true
	})
	if err != nil {
		return err
	}
	return c.visit(ctx, c.deep, part, func(l canvas.Layout, row []uint32, at, step int) bool {
		if (l.Colours == 4) != (c.layout.Colours == 4) {
			c.result = SampleResult{}
			return false
		}
		at, same := c.compareRow(l, row, at, step)
		if !same {
			c.result = SampleResult{Comparable: true, Where: part.Min.Add(image.Pt(at%part.Dx(), at/part.Dx()))}
		}
		return same
	})
}

// visit decodes a file and passes on each stored row of a part, with the place of its first
// pixel in the upright part and the step to the next, until take returns false.
func (c *comparison) visit(ctx context.Context, data []byte, part image.Rectangle, take func(l canvas.Layout, row []uint32, at, step int) bool) error {
	// The file is opened anew, so that it holds no memory while the other is decoded.
	j, err := open(data, c.limits, rasterTarget)
	if err != nil {
		return err
	}
	stored, walk := j.file.Orientation.Walk(part, j.Width, j.Height)
	wanted, stop := context.WithCancel(ctx)
	defer stop()
	y := 0
	err = guard(j.Format, func() error {
		return canvas.Tap(wanted, j.file.Paint, func(l canvas.Layout, row []uint32) {
			if stored.Min.Y <= y && y < stored.Max.Y && wanted.Err() == nil {
				row = row[stored.Min.X*l.Channels() : stored.Max.X*l.Channels()]
				if !take(l, row, walk.Start+(y-stored.Min.Y)*walk.Down, walk.Across) {
					stop()
				}
			}
			y++
		})
	})
	if wanted.Err() != nil {
		return ctx.Err()
	}
	if err == nil && y < stored.Max.Y {
		c.result = SampleResult{} // the picture is planar
	}
	return err
}

func bytesIn(l canvas.Layout) int {
	switch {
	case l.Float || l.Bits > 16:
		return 4
	case l.Bits > 8:
		return 2
	}
	return 1
}

// pack stores words in all of dst, and unpack reverses that.
func pack(dst []byte, words []uint32) {
	switch len(dst) {
	case len(words):
		for i, word := range words {
			dst[i] = uint8(word)
		}
	case 2 * len(words):
		for i, word := range words {
			binary.LittleEndian.PutUint16(dst[2*i:], uint16(word))
		}
	default:
		for i, word := range words {
			binary.LittleEndian.PutUint32(dst[4*i:], word)
		}
	}
}

func unpack(words []uint32, src []byte) {
	for i := range words {
		switch len(src) {
		case len(words):
			words[i] = uint32(src[i])
		case 2 * len(words):
			words[i] = uint32(binary.LittleEndian.Uint16(src[2*i:]))
		default:
			words[i] = binary.LittleEndian.Uint32(src[4*i:])
		}
	}
}

// equalBytes is a shortcut for the commonest pairs: 8-bit samples that are equal, though
// only one row may have alpha.
func (c *comparison) equalBytes(l canvas.Layout, row []uint32, at int) bool {
	k := c.layout
	if l.Bits != 8 || k.Bits != 8 || l.Colours != k.Colours || l.Alpha && k.Alpha && l.Premultiplied != k.Premultiplied {
		return false
	}
	n, keptN := l.Channels(), k.Channels()
	kept := c.kept[at*keptN:][:len(row)/n*keptN]
	var differing uint32
	for channel := range min(n, keptN) {
		for i, j := channel, channel; i < len(row); i, j = i+n, j+keptN {
			differing |= row[i] ^ uint32(kept[j])
		}
	}
	for i := keptN; n > keptN && i < len(row); i += n {
		differing |= row[i] ^ 255
	}
	for j := n; keptN > n && j < len(kept); j += keptN {
		differing |= uint32(kept[j]) ^ 255
	}
	return differing == 0
}

// compareRow returns false and the place of a pixel that does not agree, or else true.
func (c *comparison) compareRow(l canvas.Layout, row []uint32, at, step int) (int, bool) {
	if step == 1 && c.equalBytes(l, row, at) {
		return 0, true
	}
	var buffer [maxChannels]uint32
	words, size := buffer[:c.layout.Channels()], c.layout.Channels()*bytesIn(c.layout)
	judge := canvas.NewJudge(c.layout, l)
	for ; len(row) > 0; row, at = row[l.Channels():], at+step {
		unpack(words, c.kept[at*size:][:size])
		if !judge.Agree(words, row[:l.Channels()]) {
			return at, false
		}
	}
	return 0, true
}
