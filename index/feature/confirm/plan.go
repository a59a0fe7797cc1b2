package confirm

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"runtime"

	"github.com/axialdb/axialdb/codec/raster"
)

// A plan is the views through which a pair is compared within its limits.
type plan struct {
	small *view
	// large are tried in turn. A much larger file decodes faster at a reduced size,
	// which is enough unless the copy was made by skipping pixels.
	large  []*view
	memory int64
}

const (
	// minRoom is the side of the least part that is decoded. It holds the smallest
	// tile with its halo.
	minRoom = 64

	bytesPerPixel = 4 // of a picture
	// What is made of one tile: its resized, pasted, halved and flattened planes,
	// and its cells.
	bytesPerTilePixel = 20
	// What resizing in linear light makes of its source.
	bytesPerSourcePixel = 8
	// The judge's tallies and a tile's windows.
	fixedBytes = 256 << 10
)

// plan gives the views the largest rooms that the limit on memory allows.
func (p pair) plan() (plan, error) {
	limit := cmp.Or(p.limits.MaxMemory, raster.DefaultMaxMemory)
	for most := pixels(p.large.size); ; most /= 2 {
		out, need, err := p.planRooms(most, limit)
		if err != nil || need <= limit {
			return out, err
		}
		if most <= minRoom*minRoom {
			return plan{}, fmt.Errorf("confirm: %w: comparing may need %d bytes, but Limits.MaxMemory is %d",
				raster.ErrTooLarge, need, limit)
		}
	}
}

// planRooms returns the plan whose rooms have about the given pixels at most, and
// the bytes that it holds at its peak.
func (p pair) planRooms(most, limit int64) (out plan, need int64, err error) {
	least := image.Pt(minRoom, minRoom)
	out.small = newView(p.small, p.small.size, most, least)
	if muchLarger(p.large.size, p.small.size) {
		out.large = append(out.large, newView(p.large, p.small.size.Mul(oversampling), most, least))
	} else {
		// A thin picture can be shrunk along one side by any factor, which widens the filters.
		window := func(large, small int) int { return max(minRoom, min(2*widestRadius*(large/small+1)+2, large)) }
		least = image.Pt(window(p.large.Width, p.small.Width), window(p.large.Height, p.small.Height))
	}
	full := newView(p.large, p.large.size, most, least)
	out.large = append(out.large, full)

	kept := fixedBytes + out.small.keeps() + full.keeps()
	kept += bytesPerTilePixel * min(pixels(full.room), (tileWidth+2*halo)*(tileHeight+2*halo))
	kept += bytesPerSourcePixel * min(pixels(full.room), max(maxSourcePixels, pixels(least)))
	heap := &heap{spare: limit - kept}
	unbounded := p.limits
	unbounded.MaxMemory = math.MaxInt64
	var costliest, all int64
	for _, v := range append([]*view{out.small}, out.large...) {
		h, err := raster.InspectView(v.file.data, v.request(image.Rectangle{Max: v.room}), unbounded)
		if err != nil {
			return plan{}, 0, v.file.blame(err)
		}
		v.limits = p.limits
		v.heap = heap
		v.cost = h.Memory
		if v.file.turn != (turn{}) {
			v.cost += bytesPerPixel * pixels(v.room)
		}
		costliest = max(costliest, v.cost)
		all += v.cost
	}
	out.memory = min(kept+all, limit)
	if full.room != full.size {
		out.memory = limit
	}
	return out, kept + costliest, nil
}

// release frees what the views hold, before something else takes the memory.
func (p plan) release() {
	p.small.release()
	for _, v := range p.large {
		v.release()
	}
	p.small.heap.take(p.memory)
}

// A heap keeps what earlier decodings have left as garbage from adding to the next.
// Only a pair that comes near the limit ever causes a collection.
type heap struct {
	spare int64 // bytes that decoding may take
	used  int64 // by decodings since the last collection
}

// minGarbage is the least that is worth a collection.
const minGarbage = 8 << 20

// take precedes a decoding that allocates the given bytes.
func (h *heap) take(bytes int64) {
	if h.used+bytes > h.spare && h.used >= minGarbage {
		runtime.GC()
		h.used = 0
	}
	h.used += bytes
}
