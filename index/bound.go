package index

import (
	"math/bits"

	"github.com/axialdb/axialdb/index/internal/kernel"
)

// bound returns a mask for each tile and probe, of the rows that may pass. It moves on to a
// later level, for good, when the worker's lets too many through.
func (w *worker) bound(seg *segment) []uint64 {
	masks := w.scanLevel(seg)
	for w.level != whole && !w.levelPays(seg, masks) {
		w.level++
		w.trusted = false
		masks = w.scanLevel(seg)
	}
	return masks
}

func (w *worker) scanLevel(seg *segment) []uint64 {
	prepared, level := w.prepared[seg.basis], max(w.level, front)
	from, halves := seg.basis.levels()[level].from, seg.halves()
	scan := func(masks []uint64, count int, values [2][]int8) []uint64 {
		first := kernel.Tiles{Values: values[0][kernel.Offset(0, from):], Stride: len(halves[0]), Width: len(halves[0])/kernel.TileRows - from}
		return kernel.Scan(masks, count, first, kernel.Tiles{Values: values[1], Stride: len(halves[1])}, &prepared.levels[level])
	}
	masks := w.masks[:0]
	if w.level == outline {
		masks = seg.scanOutlines(masks, &prepared.outline)
	} else if full := len(seg.ids) / kernel.TileRows; full > 0 {
		masks = scan(masks, full, seg.tiles)
	}
	if rest := len(seg.ids) % kernel.TileRows; rest > 0 {
		for _, mask := range scan(masks[len(masks):], 1, halves) {
			masks = append(masks, mask&(1<<rest-1))
		}
	}
	return masks
}

// levelPays weighs the bytes that a level reads less than the next against the
// survivors that it lets through. The costs are in picoseconds, as measured on
// Zen 5; elsewhere they move the point at which a search widens, not its answer.
func (w *worker) levelPays(seg *segment, masks []uint64) bool {
	const multiply, survive = 3, 20_000 // a byte by a probe; one survivor
	read := 25                          // a byte
	if len(w.segments) <= 80 {          // and so likely to be in the cache
		read = 10
	}
	levels := seg.basis.levels()
	unread := levels[whole].to - levels[whole].from - levels[front].to
	if w.level == outline {
		unread = levels[front].to - kernel.Nibbles/2
	}
	saved := unread * len(seg.ids) * max(read, multiply*len(w.probes))
	if !w.trusted {
		w.credit, w.trusted = saved, true // so that one unlucky segment does not decide
	}
	w.credit += saved
	for _, mask := range masks {
		w.credit -= survive * bits.OnesCount64(mask)
	}
	return w.credit >= 0
}
