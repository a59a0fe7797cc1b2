package review

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/png"
	"math"
	"net/http"
	"slices"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/page"
)

// differences are where two pictures differ, as a PNG file to lay over each.
type differences struct {
	Verdict string    `json:"verdict"`
	Marks   [2][]byte `json:"marks"`
}

func (s *Session) differences(r *http.Request) (*differences, error) {
	ctx := r.Context()
	_, a, errA := s.read(r, "file")
	_, b, errB := s.read(r, "other")
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	store := s.library.Store
	confirmation, err := store.ConfirmContext(ctx, a, b)
	if err != nil {
		return nil, err
	}
	if confirmation.Same {
		return &differences{Verdict: "The same picture: they differ only by size or compression."}, nil
	}
	files := [2][]byte{a, b}
	var images [2]*db.Image
	for i, data := range files {
		images[i], err = store.DecodeContext(ctx, data)
		if err != nil {
			return nil, err
		}
	}
	match, err := align(images[0], images[1])
	if err != nil {
		return nil, err
	}
	if s.library.Partial && match.Distance > max(s.library.Threshold, db.Edited) {
		return &differences{Verdict: "They share only the part that is outlined in their group."}, nil
	}
	sides := [2]side{{part: match.Query}, {part: match.Stored}}
	// Both are drawn so that the shared part has as many pixels as in the smaller.
	shared := func(i int) float64 {
		info, part := images[i].Info(), sides[i].part
		return float64(info.Width) * float64(info.Height) * (part.X1 - part.X0) * (part.Y1 - part.Y0)
	}
	for i, data := range files {
		info := images[i].Info()
		long := float64(max(info.Width, info.Height)) * math.Sqrt(min(shared(0), shared(1), mostCompared)/shared(i))
		sides[i].picture, err = page.Draw(ctx, s.library.Decoder, data, info, int(math.Round(long)))
		if err != nil {
			return nil, err
		}
	}
	turn := turns[match.Orientation.String()]
	found := &differences{Verdict: "They differ where marked: " + confirmation.Reason + "."}
	if page.Outline(match.Query) != "" || page.Outline(match.Stored) != "" {
		found.Verdict = "They share only a part. The rest is shaded, and any differences within it are marked."
	}
	if match.Orientation != 0 {
		found.Verdict = "One is the other " + match.Orientation.String() + ". Any other differences are marked."
	}
	found.Marks[0], errA = marks(sides[0], sides[1], turn.apply)
	found.Marks[1], errB = marks(sides[1], sides[0], turn.undo)
	return found, cmp.Or(errA, errB)
}

// align says how one picture lies on another.
func align(a, b *db.Image) (db.Match, error) {
	c, err := db.Compare(a, b)
	if err == nil && c.Distance > db.Edited {
		c, err = db.Compare(a, b, db.AnyOrientation())
	}
	if c.Distance <= db.Same || c.Distance > db.Edited {
		c.Query = db.Rect{X1: 1, Y1: 1}
		c.Stored = c.Query
	}
	return c.Match, err
}

// A side is a picture, and the part of it that the other covers.
type side struct {
	picture *image.YCbCr
	part    db.Rect
}

// A turn takes a point of the unit square to another.
type turn struct{ transposed, mirrored, flipped bool }

// turns are by the names of the orientations.
var turns = map[string]turn{
	"mirrored": {false, true, false}, "flipped": {false, false, true}, "turned 180": {false, true, true},
	"transposed": {true, false, false}, "turned 90": {true, true, false}, "turned 270": {true, false, true},
	"transversed": {true, true, true},
}

func (t turn) apply(u, v float64) (float64, float64) {
	if t.transposed {
		u, v = v, u
	}
	if t.mirrored {
		u = 1 - u
	}
	if t.flipped {
		v = 1 - v
	}
	return u, v
}

func (t turn) undo(u, v float64) (float64, float64) {
	if t.transposed {
		t.mirrored, t.flipped = t.flipped, t.mirrored
	}
	return t.apply(u, v)
}

const (
	mostCompared = 16 << 20 // pixels
	blockSide    = 2        // a mean over this many pixels each way cancels most noise of compression
	cellSide     = 8        // of a mark, in pixels

	// A cell is marked if its greatest difference is several times that of the median
	// cell, which is noise, and within these levels.
	timesNoise           = 4
	leastLevel, topLevel = 12, 64
)

var (
	marked   = color.NRGBA{R: 255, B: 160, A: 40}
	rim      = color.NRGBA{R: 255, B: 160, A: 170}
	unshared = color.NRGBA{A: 150}
)

// marks returns a PNG file with a pixel for each cell of a picture.
func marks(own, other side, turned func(u, v float64) (float64, float64)) ([]byte, error) {
	size := own.picture.Rect.Size()
	overlay := image.NewNRGBA(image.Rect(0, 0, (size.X+cellSide-1)/cellSide, (size.Y+cellSide-1)/cellSide))
	peaks := slices.Repeat([]int{-1}, overlay.Rect.Dx()*overlay.Rect.Dy())
	for y := 0; y < size.Y; y += blockSide {
		for x := 0; x < size.X; x += blockSide {
			peak := &peaks[y/cellSide*overlay.Rect.Dx()+x/cellSide]
			*peak = max(*peak, blockDifference(own, other, turned, x, y))
		}
	}
	shared := slices.DeleteFunc(slices.Sorted(slices.Values(peaks)), func(peak int) bool { return peak < 0 })
	level := leastLevel
	if len(shared) > 0 {
		level = min(max(timesNoise*shared[len(shared)/2], leastLevel), topLevel)
	}
	paint(overlay, peaks, level)
	var file bytes.Buffer
	err := png.Encode(&file, overlay)
	return file.Bytes(), err
}

// paint leaves what differs readable, within a rim that shows even when a large picture
// is fitted to the screen.
func paint(overlay *image.NRGBA, peaks []int, level int) {
	const rimsAcross = 150
	width := overlay.Rect.Dx()
	reach := 1 + max(width, overlay.Rect.Dy())/rimsAcross
	for i, peak := range peaks {
		x, y := i%width, i/width
		switch {
		case peak < 0:
			overlay.SetNRGBA(x, y, unshared)
		case peak > level:
			around := image.Rect(x, y, x+1, y+1).Inset(-reach).Intersect(overlay.Rect)
			for y := around.Min.Y; y < around.Max.Y; y++ {
				for x := around.Min.X; x < around.Max.X; x++ {
					overlay.SetNRGBA(x, y, rim)
				}
			}
		}
	}
	for i, peak := range peaks {
		if peak > level {
			overlay.SetNRGBA(i%width, i/width, marked)
		}
	}
}

// blockDifference returns the greatest of the planes' mean differences, or -1 if the
// other picture does not cover the block.
func blockDifference(own, other side, turned func(u, v float64) (float64, float64), left, top int) int {
	size, otherSize := own.picture.Rect.Size(), other.picture.Rect.Size()
	var luma, blue, red, pixels int
	for y := top; y < min(top+blockSide, size.Y); y++ {
		for x := left; x < min(left+blockSide, size.X); x++ {
			u := ((float64(x)+0.5)/float64(size.X) - own.part.X0) / (own.part.X1 - own.part.X0)
			v := ((float64(y)+0.5)/float64(size.Y) - own.part.Y0) / (own.part.Y1 - own.part.Y0)
			if min(u, v) < 0 || max(u, v) >= 1 {
				return -1
			}
			u, v = turned(u, v)
			p := own.picture.YCbCrAt(x, y)
			q := other.picture.YCbCrAt(
				int((other.part.X0+u*(other.part.X1-other.part.X0))*float64(otherSize.X)),
				int((other.part.Y0+v*(other.part.Y1-other.part.Y0))*float64(otherSize.Y)))
			luma += int(p.Y) - int(q.Y)
			blue += int(p.Cb) - int(q.Cb)
			red += int(p.Cr) - int(q.Cr)
			pixels++
		}
	}
	return max(luma, -luma, blue, -blue, red, -red) / pixels
}
