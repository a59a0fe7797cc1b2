package collect

import (
	"sync/atomic"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/badger/folder"
)

// Waste estimates what a compaction would return, at no cost to a commit.
//
// The head counts most of what is live in the value logs, but not large derived
// records, such as a caller's features. They are measured whenever the estimate says
// that a collection is due, and taken to follow the number of images in between.
type Waste struct {
	InTables atomic.Int64 // deleted from the tables since all were last merged

	counted, images atomic.Int64 // the head's
	derived, kept   atomic.Int64 // see folder.Measured
}

// Follow notes the latest head.
func (w *Waste) Follow(head *codec.Head) {
	w.counted.Store(int64(head.LargeBytes))
	w.images.Store(int64(head.Images))
}

// Remember takes up what an earlier writer measured.
func (w *Waste) Remember(m folder.Measured) {
	w.derived.Store(m.Derived)
	w.kept.Store(m.Kept)
}

// Measured is for the next writer to remember.
func (w *Waste) Measured() folder.Measured {
	return folder.Measured{Derived: w.derived.Load(), Kept: w.kept.Load()}
}

func (w *Waste) liveInLogs() int64 { return w.counted.Load() + w.derived.Load()*w.images.Load() }

// Correct makes the estimate fit what has been measured.
func (w *Waste) Correct(liveInLogs int64) {
	uncounted := max(liveInLogs-w.counted.Load(), 0)
	w.derived.Store(uncounted / max(w.images.Load(), 1))
	w.kept.Store(max(liveInLogs-w.liveInLogs(), 0))
}

// Accept notes that the value logs have been collected, and now have this size.
func (w *Waste) Accept(logs int64) { w.kept.Store(max(logs-w.liveInLogs(), 0)) }

// isDue says that waste is collected once it is a quarter of what is live, so that the
// work is in proportion to what was deleted.
func isDue(waste, live int64) bool {
	const leastWaste = 4 << 20
	return waste > max(leastWaste, live/4)
}

// LogsAreDue reports whether value logs of this size are worth collecting.
func (w *Waste) LogsAreDue(size int64) bool {
	live := w.liveInLogs()
	return isDue(size-live-w.kept.Load(), live)
}

// TablesAreDue reports whether tables of this size are worth merging into one level.
func (w *Waste) TablesAreDue(size int64) bool { return isDue(w.InTables.Load(), size) }
