package raster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"slices"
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
	Coding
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
	return DecodeContext(context.Background(), data, limits)
}

// DecodeContext is like Decode, but returns the context's error soon after it ends.
func DecodeContext(ctx context.Context, data []byte, limits Limits) (*Raster, error) {
	j, err := open(data, limits, rasterTarget)
	if err != nil {
		return nil, err
	}
	r := new(Raster)
	facts, alpha, err := j.render(ctx, r.Y[:], r.Cb[:], r.Cr[:])
	if err != nil {
		return nil, err
	}
	r.Facts = facts
	if alpha != nil {
		r.Alpha = (*[Side * Side]uint8)(alpha)
	}
	return r, nil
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
		j.Coding = Coding{
			Lossless: j.file.Lossless, Depth: cmp.Or(j.file.Depth, 8), Raw: j.file.Raw,
			Space: j.file.Colour.ID(), WideGamut: j.file.Colour.Wide(),
		}
		j.Memory, err = limits.admit(j.file, target)
		return err
	})
	if err != nil {
		return job{}, err
	}
	return j, nil
}

// exact reports whether the samples are free of noise from compression.
func (j *job) exact() bool { return j.file.Lossless || j.file.Indexed }

// render fills the planes, and returns alpha if the picture has any.
func (j *job) render(ctx context.Context, y, cb, cr []uint8) (facts Facts, alpha []uint8, err error) {
	facts = Facts{Version: Version, Format: j.Format, Width: j.Width, Height: j.Height, Coding: j.Coding, Frames: 1}
	err = guard(j.Format, func() error {
		if err := j.digestLaterFrames(ctx, &facts); err != nil {
			return err
		}
		c := canvas.New(ctx, j.target, canvas.Source{Orientation: j.file.Orientation, Colour: j.file.Colour, Exact: j.exact()})
		defer c.Release()
		if err := c.Draw(j.file.Paint); err != nil {
			return err
		}
		alpha = c.Finish(y, cb, cr)
		facts.Stretched = c.Stretched()
		facts.Colours, facts.Shades = c.Count()
		digest := newDigest(ctx)
		digest.Write(j.data)
		digest.Sum(facts.Hash[:0])
		return nil
	})
	if ctx.Err() != nil {
		return Facts{}, nil, ctx.Err()
	}
	return facts, alpha, err
}

func (j *job) digestLaterFrames(ctx context.Context, facts *Facts) error {
	if j.file.Later == nil {
		return nil
	}
	digest := newDigest(ctx)
	n, err := j.file.Later(digest)
	if n > 0 {
		facts.Frames += n
		copy(facts.LaterFrames[:], digest.Sum(nil))
	}
	return err
}

// A digest is a SHA-256 that skips its work once a context has ended.
type digest struct {
	hash.Hash
	ctx context.Context
}

func newDigest(ctx context.Context) hash.Hash { return digest{sha256.New(), ctx} }

func (d digest) Write(data []byte) (int, error) {
	for piece := range slices.Chunk(data, 1<<20) {
		if d.ctx.Err() != nil {
			break
		}
		d.Hash.Write(piece)
	}
	return len(data), nil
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
