package raster

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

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

var rasterTarget = canvas.Target{Width: Side, Height: Side, ChromaStep: Side / ChromaSide}

// Inspect reads a file's headers and checks them against the limits. Decode may
// still find the picture damaged.
func Inspect(data []byte, limits Limits) (Header, error) {
	j, err := open(data, limits, rasterTarget)
	return j.Header, err
}

// Decode turns an image file into its canonical raster. It does not change or
// keep data.
func Decode(data []byte, limits Limits) (*Raster, error) {
	j, err := open(data, limits, rasterTarget)
	if err != nil {
		return nil, err
	}
	r := new(Raster)
	facts, alpha, err := j.render(r.Y[:], r.Cb[:], r.Cr[:])
	if err != nil {
		return nil, err
	}
	if r.Facts = facts; alpha != nil {
		r.Alpha = (*[Side * Side]uint8)(alpha)
	}
	return r, nil
}

// DecodePicture returns the upright first frame, area-averaged to width by
// height, or interpolated where that is larger. At the picture's own size it
// returns the exact pixels. The limits bound the result as well as the file.
func DecodePicture(data []byte, width, height int, limits Limits) (*Picture, error) {
	if width < 1 || height < 1 {
		return nil, fmt.Errorf("cannot decode to %dx%d pixels: both must be positive", width, height)
	}
	if err := limits.checkSize(width, height, 0); err != nil {
		return nil, err
	}
	j, err := open(data, limits, canvas.Target{Width: width, Height: height, ChromaStep: 1, Exacting: true})
	if err != nil {
		return nil, err
	}
	n := width * height
	p := &Picture{Width: width, Height: height, Y: make([]uint8, n), Cb: make([]uint8, n), Cr: make([]uint8, n)}
	if p.Facts, p.Alpha, err = j.render(p.Y, p.Cb, p.Cr); err != nil {
		return nil, err
	}
	return p, nil
}

// A job is a file that is within the limits, and the output wanted from it.
type job struct {
	Header
	data   []byte
	file   *source.File
	target canvas.Target
}

func open(data []byte, limits Limits, target canvas.Target) (job, error) {
	format, opener, err := identify(data)
	if err != nil {
		return job{}, err
	}
	j := job{Header: Header{Format: format}, data: data, target: target}
	err = guard(format, func() (err error) {
		if err = limits.checkFile(len(data)); err != nil {
			return err
		}
		if j.file, err = opener(data); err != nil {
			return err
		}
		j.Width, j.Height = j.file.Orientation.Size(j.file.Width, j.file.Height)
		j.Memory, err = limits.admit(j.file, target)
		return err
	})
	if err != nil {
		return job{}, err
	}
	return j, nil
}

// render fills the planes, and returns alpha if the picture has any.
func (j *job) render(y, cb, cr []uint8) (facts Facts, alpha []uint8, err error) {
	facts = Facts{Format: j.Format, Width: j.Width, Height: j.Height, Frames: 1}
	err = guard(j.Format, func() error {
		if err := j.digestLaterFrames(&facts); err != nil {
			return err
		}
		c := canvas.New(j.target, j.file.Orientation)
		defer c.Release()
		if err := j.file.Paint(c); err != nil {
			return err
		}
		alpha = c.Finish(y, cb, cr)
		facts.Colours, facts.Shades = c.Count()
		facts.Hash = sha256.Sum256(j.data)
		return nil
	})
	return facts, alpha, err
}

func (j *job) digestLaterFrames(facts *Facts) error {
	if j.file.Later == nil {
		return nil
	}
	digest := sha256.New()
	n, err := j.file.Later(digest)
	if n > 0 {
		facts.Frames += n
		copy(facts.LaterFrames[:], digest.Sum(nil))
	}
	return err
}

// guard runs a decoder. Whatever goes wrong, a panic included, comes back as one
// of the package's errors that names the format.
func guard(format string, run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.Damaged("the decoder panicked: %v", cause)
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", strings.ToUpper(format), fault.Classify(err))
		}
	}()
	return run()
}
