// Package confirm decides whether two image files hold the same picture.
//
// No small raster tells apart two invoices that differ in one digit, so
// whatever acts on a match, above all by deleting, confirms it here first.
package confirm

import (
	"bytes"
	"cmp"
	"fmt"
	"image"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/internal/backdrop"
)

// A Result says whether two files hold the same picture.
type Result struct {
	Same bool
	// Reason says why not, for people. It is empty if Same.
	Reason string
	// Where is the worst difference, in the smaller picture's pixels. It is empty
	// if Same, and the whole picture if the difference has no one place.
	Where image.Rectangle
}

// Files reports whether one of two image files is the other re-encoded or
// resized, by comparing them at the smaller one's full resolution.
//
// The result does not depend on the order of the files or on the CPU. It is not
// transitive: two pictures whose difference is too small to show in a thumbnail
// are both the same as that thumbnail. Before deleting a file, confirm it
// against the very file that is kept.
//
// Time and memory are linear in the pixels. Files with equal bytes are not
// decoded past their headers. Errors match those of package raster.
func Files(a, b []byte, limits raster.Limits) (Result, error) {
	small, err := open("first", a, limits)
	if err != nil {
		return Result{}, err
	}
	if bytes.Equal(a, b) {
		return Result{Same: true}, nil
	}
	large, err := open("second", b, limits)
	if err != nil {
		return Result{}, err
	}
	if large.smallerThan(small) {
		small, large = large, small
	}
	whole := image.Rectangle{Max: small.size}
	if !sameShape(small.size, large.size) {
		return Result{Reason: "the shapes differ", Where: whole}, nil
	}
	if long(small.size) < minSide && long(large.size) > oversampling*long(small.size) {
		return Result{Reason: "one picture is too small to stand for the other", Where: whole}, nil
	}

	smallPicture, err := small.decode(small.size)
	if err != nil {
		return Result{}, err
	}
	// A much larger file decodes faster at a reduced size, which is enough unless
	// the copy was made by skipping pixels.
	sizes := []image.Point{large.size}
	if muchLarger(large.size, small.size) {
		sizes = []image.Point{small.size.Mul(oversampling), large.size}
	}
	h := history{
		lossy:   small.lossy() || large.lossy(),
		palette: small.format == "gif" || large.format == "gif",
		resized: small.size != large.size,
	}
	var result Result
	for _, size := range sizes {
		largePicture, err := large.decode(size)
		if err != nil {
			return Result{}, err
		}
		if smallPicture.Facts.LaterFrames != largePicture.Facts.LaterFrames {
			return Result{Reason: "the later frames or pages differ", Where: whole}, nil
		}
		p, q := planesOf(smallPicture), planesOf(largePicture)
		if h.resized {
			q = shrink(q, large.size, p.y)
		}
		if !backdrop.KeepsAlpha(small.format) || !backdrop.KeepsAlpha(large.format) {
			p, q = flattenedLike(p, q, h), flattenedLike(q, p, h)
		}
		worst := compare(p, q, h)
		if worst.score <= tolerated {
			return Result{Same: true}, nil
		}
		result = Result{Reason: worst.reason, Where: worst.where.Intersect(whole)}
	}
	return result, nil
}

const (
	// oversampling is how many pixels of the larger picture, along each side,
	// are enough to work out one of the smaller.
	oversampling = 4
	// minSide is the longer side below which thumbnails of unrelated pictures agree.
	minSide = 16
)

func muchLarger(large, small image.Point) bool {
	return large.X >= 2*oversampling*small.X && large.Y >= 2*oversampling*small.Y
}

type file struct {
	name   string
	data   []byte
	limits raster.Limits
	format string
	size   image.Point
}

func open(name string, data []byte, limits raster.Limits) (file, error) {
	h, err := raster.Inspect(data, limits)
	if err != nil {
		return file{}, fmt.Errorf("confirm: %s file: %w", name, err)
	}
	return file{name, data, limits, h.Format, image.Pt(h.Width, h.Height)}, nil
}

func (f file) decode(size image.Point) (*raster.Picture, error) {
	p, err := raster.DecodePicture(f.data, size.X, size.Y, f.limits)
	if err != nil {
		return nil, fmt.Errorf("confirm: %s file: %w", f.name, err)
	}
	return p, nil
}

// smallerThan is a total order on different files, which makes Files symmetric.
func (f file) smallerThan(g file) bool {
	return cmp.Or(
		cmp.Compare(int64(f.size.X)*int64(f.size.Y), int64(g.size.X)*int64(g.size.Y)),
		cmp.Compare(f.size.X, g.size.X),
		bytes.Compare(f.data, g.data),
	) < 0
}

// lossy reports whether the file's format may have changed the pixels.
func (f file) lossy() bool { return f.format != "png" && f.format != "bmp" && f.format != "tiff" }

func long(size image.Point) int { return max(size.X, size.Y) }

// sameShape reports whether small is large, or large scaled down with its sides
// rounded either way. The sides of large may have been rounded too.
func sameShape(small, large image.Point) bool {
	if long(small) == long(large) || small.X > large.X || small.Y > large.Y {
		return small == large
	}
	skew := int64(small.X)*int64(large.Y) - int64(small.Y)*int64(large.X)
	return max(skew, -skew) <= int64(long(large)+long(small)/2)
}
