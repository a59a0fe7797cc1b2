package raster

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// The default Limits.
const (
	DefaultMaxPixels   = 500_000_000
	DefaultMaxFileSize = 1 << 30
)

// Limits bound the work that one file can cause. A zero field means its default.
type Limits struct {
	MaxPixels   int64 // width times height of one frame
	MaxFileSize int64 // in bytes
}

// A Header is what Inspect learns without decoding the picture.
type Header struct {
	Format        string
	Width, Height int   // of the upright picture, in pixels
	Memory        int64 // upper estimate of the bytes that Decode needs, besides the file
}

// A Picture is the upright first frame of a file at a chosen size. Its planes
// are as in a Raster, but all of them are Width by Height.
type Picture struct {
	Width, Height int
	Y, Cb, Cr     []uint8
	Alpha         []uint8 // nil if the picture is opaque
	Facts         Facts
}

var formats = []struct {
	name, magic string
	config      func(io.Reader) (image.Config, error)
	decode      func(io.Reader) (image.Image, error)
}{
	{"jpeg", "\xff\xd8", jpeg.DecodeConfig, jpeg.Decode},
	{"png", "\x89PNG", png.DecodeConfig, png.Decode},
	{"gif", "GIF8", gif.DecodeConfig, gif.Decode},
}

// Inspect reads a file's headers and checks them against the limits.
func Inspect(data []byte, limits Limits) (Header, error) {
	h, _, err := open(data, limits)
	return h, err
}

func open(data []byte, limits Limits) (Header, func(io.Reader) (image.Image, error), error) {
	if int64(len(data)) > cmp.Or(limits.MaxFileSize, DefaultMaxFileSize) {
		return Header{}, nil, fault.TooLarge("the file has %d bytes", len(data))
	}
	for _, f := range formats {
		if !bytes.HasPrefix(data, []byte(f.magic)) {
			continue
		}
		c, err := f.config(bytes.NewReader(data))
		if err != nil {
			return Header{}, nil, fault.Classify(err)
		}
		pixels := int64(c.Width) * int64(c.Height)
		if pixels == 0 {
			return Header{}, nil, fault.Damaged("the picture is empty")
		}
		if pixels > cmp.Or(limits.MaxPixels, DefaultMaxPixels) {
			return Header{}, nil, fault.TooLarge("%dx%d pixels", c.Width, c.Height)
		}
		return Header{f.name, c.Width, c.Height, 16*pixels + 1<<20}, f.decode, nil
	}
	return Header{}, nil, ErrNotImage
}

// Decode turns an image file into its canonical raster.
func Decode(data []byte, limits Limits) (*Raster, error) {
	r := new(Raster)
	facts, alpha, err := render(data, limits, Side, Side, 2, r.Y[:], r.Cb[:], r.Cr[:])
	if err != nil {
		return nil, err
	}
	if r.Facts = facts; alpha != nil {
		r.Alpha = (*[Side * Side]uint8)(alpha)
	}
	return r, nil
}

// DecodePicture returns the upright first frame, area-averaged to width by
// height. At the picture's own size it returns the exact pixels.
func DecodePicture(data []byte, width, height int, limits Limits) (p *Picture, err error) {
	if width < 1 || height < 1 {
		return nil, fmt.Errorf("cannot decode to %dx%d pixels", width, height)
	}
	n := width * height
	p = &Picture{Width: width, Height: height, Y: make([]uint8, n), Cb: make([]uint8, n), Cr: make([]uint8, n)}
	if p.Facts, p.Alpha, err = render(data, limits, width, height, 1, p.Y, p.Cb, p.Cr); err != nil {
		return nil, err
	}
	return p, nil
}

func render(data []byte, limits Limits, width, height, chromaStep int, y, cb, cr []uint8) (Facts, []uint8, error) {
	h, decode, err := open(data, limits)
	if err != nil {
		return Facts{}, nil, err
	}
	img, err := decode(bytes.NewReader(data))
	if err != nil {
		return Facts{}, nil, fault.Classify(err)
	}
	c := canvas.New(width, height, chromaStep, canvas.Orientation{})
	defer c.Release()
	c.Draw(img)
	f := Facts{Format: h.Format, Width: h.Width, Height: h.Height, Hash: sha256.Sum256(data), Frames: 1}
	alpha := c.Finish(y, cb, cr)
	f.Colours, f.Shades = c.Count()
	return f, alpha, nil
}
