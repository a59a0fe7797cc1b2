package heif

import (
	"cmp"
	"context"
	"crypto/sha256"
	"image"
	"io"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
)

// DecodeByThumbnail is raster.DecodeContext, but many times faster on a phone's HEIC or
// AVIF. It makes the raster from the file's own thumbnail, if that agrees with two of the
// real tiles. Any other file is decoded in full.
//
// The raster is close to the true one, not equal to it. Damage or an edit in the tiles
// that are not checked goes unseen, and whoever made the file can forge its thumbnail. So
// use it only for files that you trust. Confirmation always reads the whole picture.
func DecodeByThumbnail(ctx context.Context, data []byte, limits raster.Limits) (*raster.Raster, error) {
	header, err := raster.Inspect(data, limits)
	if err != nil {
		return nil, err
	}
	if s, ok := newShortcut(data, header, limits); ok {
		// A thumbnail that does not decode says nothing about the picture.
		if r, err := s.take(ctx); err == nil && r != nil {
			return r, nil
		}
	}
	return raster.DecodeContext(ctx, data, limits)
}

// A shortcut is a file whose thumbnail may stand for its picture.
type shortcut struct {
	*file
	header    raster.Header
	hash      [sha256.Size]byte
	thumbnail []byte // as a file of its own
	limits    raster.Limits
}

const (
	// leastTiles is the fewest of which checking two saves much.
	leastTiles = 12
	// leastThumbnail is the shortest side that gives each sample of a raster two pixels.
	leastThumbnail = 2 * raster.Side
	// thumbnailMemory is what a thumbnail and a tile, as pictures, may add to a file's needs.
	thumbnailMemory = 16 << 20
)

func newShortcut(data []byte, header raster.Header, limits raster.Limits) (s shortcut, ok bool) {
	if header.Format != "heic" && header.Format != "avif" || header.Lossless {
		return s, false
	}
	c, err := readContainer(data)
	if err != nil || c.primary.thumbnail == nil || c.primary.alpha != nil || c.later(io.Discard) > 0 {
		return s, false
	}
	f, err := newFile(c.primary, len(data))
	if err != nil || len(f.colour.tiles) < leastTiles {
		return s, false
	}
	small := c.primary.thumbnail
	thumbnail := alone(small, small, "irot", "imir", "clap")
	return shortcut{f, header, sha256.Sum256(data), thumbnail, limits}, true
}

// alone returns a file of one coded picture, with the colours of the whole that it belongs
// to and with some of that one's transformations.
func alone(it, whole *item, transformations ...string) []byte {
	var kept bmff.Boxes
	keep := func(from *item, kinds ...string) {
		const most = 16 // wrap can number 126
		for _, p := range from.properties {
			if slices.Contains(kinds, p.Kind) && len(kept) < most {
				kept = append(kept, p)
			}
		}
	}
	keep(it, "hvcC", "av1C")
	keep(whole, "colr")
	if it != whole {
		keep(it, "colr")
	}
	keep(whole, transformations...)
	return wrap("heic", it, declaredSize(it), kept)
}

// take returns the raster, or nil if the thumbnail does not show the picture.
func (s shortcut) take(ctx context.Context) (*raster.Raster, error) {
	small, err := s.pictureOf(ctx, s.thumbnail)
	if err != nil {
		return nil, err
	}
	skew := int64(small.Width)*int64(s.header.Height) - int64(small.Height)*int64(s.header.Width)
	sameShape := max(skew, -skew) <= int64(max(s.header.Width, s.header.Height))
	if !sameShape || min(small.Width, small.Height) < leastThumbnail || small.Width > s.header.Width {
		return nil, nil
	}
	for _, i := range s.tilesToCheck() {
		tile, err := s.pictureOf(ctx, alone(s.colour.tiles[i].item, s.colour.item, "irot", "imir"))
		if err != nil || !s.agree(small, tile, s.placeOf(i)) {
			return nil, err
		}
	}
	r, err := raster.DecodeContext(ctx, s.thumbnail, s.limits)
	if err != nil {
		return nil, err
	}
	r.Format = s.header.Format
	r.Width = s.header.Width
	r.Height = s.header.Height
	r.Coding = s.header.Coding
	r.Hash = s.hash
	return r, nil
}

// pictureOf decodes a file at its own size, in no more memory than the whole file may take.
func (s shortcut) pictureOf(ctx context.Context, data []byte) (*raster.Picture, error) {
	limits := s.limits
	limits.MaxMemory = s.header.Memory
	limits.MaxPixels = int64(s.header.Width) * int64(s.header.Height) / 4
	h, err := raster.Inspect(data, limits)
	if err != nil {
		return nil, err
	}
	return raster.DecodeView(ctx, data, raster.View{Width: h.Width, Height: h.Height}, limits)
}

// tilesToCheck returns a tile that has some detail, going by its coded size, and one that
// the file's hash picks.
func (s shortcut) tilesToCheck() [2]int {
	tiles := s.colour.tiles
	order := make([]int, len(tiles))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(tiles[a].item.size(), tiles[b].item.size()) })
	detailed := order[len(order)*2/3]
	others := slices.DeleteFunc(order, func(i int) bool { return i == detailed })
	return [2]int{detailed, others[int(be.Uint16(s.hash[:]))%len(others)]}
}

// placeOf returns where a tile lies in the upright picture, which it may overhang.
func (s shortcut) placeOf(i int) image.Rectangle {
	size := s.colour.tiles[i].size
	corner := image.Pt(i%s.colour.columns*size.X, i/s.colour.columns*size.Y).Sub(s.crop.Min)
	back := s.orientation
	if back.Transpose {
		back = canvas.Orientation{Transpose: true, FlipX: back.FlipY, FlipY: back.FlipX}
	}
	place, _ := back.Walk(image.Rectangle{Min: corner, Max: corner.Add(size)}, s.crop.Dx(), s.crop.Dy())
	return place
}

// agree compares the means of each square of the thumbnail that a tile covers.
func (s shortcut) agree(small, tile *raster.Picture, place image.Rectangle) bool {
	const side = 4 // of a square, in the thumbnail's pixels
	// In levels. The thumbnails of iPhones were seen to be off by up to 23, 5.6 and 1.5.
	const worstGap, meanGap, meanBias = 40, 7, 3
	inWhole := func(x, y int) image.Point {
		return image.Pt((x*s.header.Width+small.Width/2)/small.Width, (y*s.header.Height+small.Height/2)/small.Height)
	}
	if place.Size() != image.Pt(tile.Width, tile.Height) {
		return false
	}
	squares, total := 0, 0
	var bias [3]int
	for y := 0; y+side <= small.Height; y += side {
		for x := 0; x+side <= small.Width; x += side {
			large := image.Rectangle{Min: inWhole(x, y), Max: inWhole(x+side, y+side)}
			if !large.In(place) {
				continue
			}
			gap := 0
			wanted := means(tile, large.Sub(place.Min))
			for c, mean := range means(small, image.Rect(x, y, x+side, y+side)) {
				gap = max(gap, mean-wanted[c], wanted[c]-mean)
				bias[c] += mean - wanted[c]
			}
			if gap > worstGap {
				return false
			}
			squares++
			total += gap
		}
	}
	return squares > 0 && total <= meanGap*squares && max(slices.Max(bias[:]), -slices.Min(bias[:])) <= meanBias*squares
}

// means returns the mean of each plane over a part that is not empty.
func means(p *raster.Picture, part image.Rectangle) (out [3]int) {
	for c, plane := range [][]uint8{p.Y, p.Cb, p.Cr} {
		for y := part.Min.Y; y < part.Max.Y; y++ {
			for _, v := range plane[y*p.Width:][part.Min.X:part.Max.X] {
				out[c] += int(v)
			}
		}
		n := part.Dx() * part.Dy()
		out[c] = (out[c] + n/2) / n
	}
	return out
}
