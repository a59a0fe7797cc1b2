package raster

import (
	"context"
	"fmt"
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
)

// A Picture is the upright first frame of a file at a chosen size, or a part of
// that. Its planes are as in a Raster, but all of them are Width by Height.
type Picture struct {
	Width, Height int
	Y, Cb, Cr     []uint8
	Alpha         []uint8 // nil if this part of the picture is opaque
	Facts         Facts
}

// A View is a size at which to see a picture, and the part of it that is wanted.
type View struct {
	Width, Height int
	// Part lies within Width by Height. If it is empty, the whole is wanted. Its
	// pixels are exactly those of the whole, and only they take memory, but the
	// file is decoded anew for each part.
	Part image.Rectangle
}

// InspectView is like Inspect, but Header.Memory is what DecodeView needs, its
// result included.
func InspectView(data []byte, view View, limits Limits) (Header, error) {
	j, err := openView(data, view, limits)
	return j.Header, err
}

// DecodeView returns the upright first frame, area-averaged to the view's size, or
// interpolated where that is larger. At the picture's own size it returns the exact
// pixels. The limits bound the result as well as the file. It returns the context's
// error soon after that ends.
func DecodeView(ctx context.Context, data []byte, view View, limits Limits) (*Picture, error) {
	j, err := openView(data, view, limits)
	if err != nil {
		return nil, err
	}
	size := j.target.Bounds().Size()
	n := size.X * size.Y
	p := &Picture{Width: size.X, Height: size.Y, Y: make([]uint8, n), Cb: make([]uint8, n), Cr: make([]uint8, n)}
	p.Facts, p.Alpha, err = j.render(ctx, p.Y, p.Cb, p.Cr)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func openView(data []byte, v View, limits Limits) (job, error) {
	if v.Width < 1 || v.Height < 1 {
		return job{}, fmt.Errorf("cannot decode to %dx%d pixels: both must be positive", v.Width, v.Height)
	}
	if !v.Part.In(image.Rect(0, 0, v.Width, v.Height)) {
		return job{}, fmt.Errorf("cannot decode the part %v of %dx%d pixels: it must lie within them", v.Part, v.Width, v.Height)
	}
	if err := limits.checkSize(v.Width, v.Height, 0); err != nil {
		return job{}, err
	}
	return open(data, limits, canvas.Target{Width: v.Width, Height: v.Height, ChromaStep: 1, Exacting: true, Part: v.Part})
}
