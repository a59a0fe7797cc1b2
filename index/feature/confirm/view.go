package confirm

import (
	"context"
	"image"
	"iter"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
)

// A view is a file's picture at one size. It decodes no more at once than its room,
// which is all of the picture unless memory is short. What it returns does not
// depend on the room.
type view struct {
	file       file
	size, room image.Point
	limits     raster.Limits
	cost       int64 // the bytes that one decoding allocates
	heap       *heap

	facts    raster.Facts // known once started
	latest   piece        // what was decoded last
	gathered []piece
}

// A piece is a part of a picture.
type piece struct {
	at image.Rectangle
	picture
}

// part returns a part of the piece, given in the whole picture's pixels.
func (p piece) part(r image.Rectangle) picture { return p.crop(r.Sub(p.at.Min)) }

// newView returns a view whose room has at most the given pixels, unless that would
// make a side shorter than in least.
func newView(f file, size image.Point, most int64, least image.Point) *view {
	room := size
	for pixels(room) > most && (room.X > least.X || room.Y > least.Y) {
		if room.X > least.X && room.X > room.Y || room.Y <= least.Y {
			room.X = max((room.X+1)/2, least.X)
		} else {
			room.Y = max((room.Y+1)/2, least.Y)
		}
	}
	return &view{file: f, size: size, room: room}
}

func (v *view) bounds() image.Rectangle { return image.Rectangle{Max: v.size} }

// keeps returns the most bytes that the view holds between decodings.
func (v *view) keeps() int64 {
	if v.room == v.size {
		return bytesPerPixel * pixels(v.room)
	}
	return 2 * bytesPerPixel * pixels(v.room) // the latest piece, and the gathered ones
}

func (v *view) request(part image.Rectangle) raster.View {
	size := v.file.turn.size(v.size)
	return raster.View{Width: size.X, Height: size.Y, Part: v.file.turn.before(part, v.size)}
}

func (v *view) hasRoomFor(r image.Rectangle) bool { return r.Dx() <= v.room.X && r.Dy() <= v.room.Y }

// start decodes the first part, and so learns the facts.
func (v *view) start(ctx context.Context) error { return v.load(ctx, image.Rect(0, 0, 1, 1)) }

// release frees what the view holds.
func (v *view) release() {
	v.latest = piece{}
	v.gathered = nil
}

// load makes the latest piece cover r, for which there must be room.
func (v *view) load(ctx context.Context, r image.Rectangle) error {
	if r.In(v.latest.at) {
		return nil
	}
	v.latest = piece{}
	v.heap.take(v.cost)
	corner := image.Pt(min(r.Min.X, v.size.X-v.room.X), min(r.Min.Y, v.size.Y-v.room.Y))
	at := image.Rectangle{Min: corner, Max: corner.Add(v.room)}
	decoded, err := raster.DecodeView(ctx, v.file.data, v.request(at), v.limits)
	if err != nil {
		return v.file.blame(err)
	}
	v.facts = decoded.Facts
	turned, err := v.file.turn.picture(ctx, planesOf(decoded))
	if err != nil {
		return err
	}
	v.latest = piece{at, turned}
	return nil
}

// part returns the pixels in r, for which there must be room. They are not copied.
func (v *view) part(ctx context.Context, r image.Rectangle) (picture, error) {
	if err := ctx.Err(); err != nil {
		return picture{}, err
	}
	for _, p := range v.gathered {
		if r.In(p.at) {
			return p.part(r), nil
		}
	}
	if err := v.load(ctx, r); err != nil {
		return picture{}, err
	}
	return v.latest.part(r), nil
}

// gather keeps copies of parts that will be asked for many times, if there is room.
func (v *view) gather(ctx context.Context, parts []image.Rectangle) error {
	v.gathered = nil
	var total int64
	for _, r := range parts {
		total += pixels(r.Size())
	}
	if v.room == v.size || total > pixels(v.room) {
		return nil
	}
	pieces := make([]piece, len(parts))
	for i, r := range parts {
		pieces[i] = piece{r, newPicture(r.Size())}
	}
	for block := range divide(v.bounds(), v.room) {
		if !slices.ContainsFunc(parts, block.Overlaps) {
			continue
		}
		if err := v.load(ctx, block); err != nil {
			return err
		}
		for i := range pieces {
			p := &pieces[i]
			if shared := p.at.Intersect(block); !shared.Empty() {
				p.paste(v.latest.part(shared), shared.Min.Sub(p.at.Min))
			}
		}
	}
	v.gathered = pieces
	return nil
}

// divide cuts r into rectangles of the given size, row by row. The last of each row
// and column may be smaller.
func divide(r image.Rectangle, size image.Point) iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		for y := r.Min.Y; y < r.Max.Y; y += size.Y {
			for x := r.Min.X; x < r.Max.X; x += size.X {
				if !yield(image.Rect(x, y, x+size.X, y+size.Y).Intersect(r)) {
					return
				}
			}
		}
	}
}

// maxSourcePixels bounds what is resized in one step, and so its time and memory.
const maxSourcePixels = 1 << 20

// resized returns a part of the picture after resizing. If lumaOnly is set, the
// other planes may be missing.
func (v *view) resized(ctx context.Context, r resizing, part image.Rectangle, lumaOnly bool) (picture, error) {
	luma := r.sampler(v.size, part)
	chroma := luma
	if !lumaOnly && !r.linear && !r.aliased && r.x.step > 1 && pixels(v.size) > 1<<20 {
		// Chroma is compared coarsely, so where time counts it takes the cheapest filter.
		chroma = resizing{filter: area, x: r.x, y: r.y}.sampler(v.size, part)
	}
	source := luma.source.Union(chroma.source)
	tooLarge := !v.hasRoomFor(source) || pixels(source.Size()) > maxSourcePixels
	if tooLarge && pixels(part.Size()) > 1 {
		return v.resizedByHalves(ctx, r, part, source, lumaOnly)
	}
	whole, err := v.part(ctx, source)
	if err != nil {
		return picture{}, err
	}
	from := piece{source, whole}
	src := from.part(luma.source)
	var out picture
	if r.linear {
		out = luma.resizeLight(src, r.clips)
	} else {
		out.y = luma.resize(src.y)
	}
	if lumaOnly {
		return out, nil
	}
	if src.alpha.pix != nil {
		out.alpha = luma.resize(src.alpha)
	}
	if !r.linear {
		src = from.part(chroma.source)
		out.cb = chroma.resize(src.cb)
		out.cr = chroma.resize(src.cr)
	}
	return out, nil
}

// resizedByHalves is resized for a part whose source is too large.
func (v *view) resizedByHalves(ctx context.Context, r resizing, part, source image.Rectangle, lumaOnly bool) (picture, error) {
	half := part.Size()
	tooWide := source.Dx() > v.room.X || source.Dy() <= v.room.Y && source.Dx() > source.Dy()
	if tooWide && half.X > 1 || half.Y == 1 {
		half.X = (half.X + 1) / 2
	} else {
		half.Y = (half.Y + 1) / 2
	}
	out := newPicture(part.Size())
	for at := range divide(part, half) {
		made, err := v.resized(ctx, r, at, lumaOnly)
		if err != nil {
			return picture{}, err
		}
		out.paste(made, at.Min.Sub(part.Min))
	}
	return out, nil
}
