package badger

import (
	"sync/atomic"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
)

// waste estimates what Reclaim would return, at no cost to a commit.
//
// The head counts most of what is live in the value logs, but not large derived
// records, such as a caller's features. They are measured whenever the estimate says
// that a collection is due, and taken to follow the number of images in between.
type waste struct {
	inTables atomic.Int64 // deleted from the tables since all were last merged

	counted, images atomic.Int64 // the head's
	derived, kept   atomic.Int64 // see folder.Measured
}

func (w *waste) remember(m folder.Measured) {
	w.derived.Store(m.Derived)
	w.kept.Store(m.Kept)
}

func (w *waste) measured() folder.Measured {
	return folder.Measured{Derived: w.derived.Load(), Kept: w.kept.Load()}
}

func (w *waste) liveInLogs() int64 { return w.counted.Load() + w.derived.Load()*w.images.Load() }

// correct makes the estimate fit what has been measured.
func (w *waste) correct(liveInLogs int64) {
	uncounted := max(liveInLogs-w.counted.Load(), 0)
	w.derived.Store(uncounted / max(w.images.Load(), 1))
	w.kept.Store(max(liveInLogs-w.liveInLogs(), 0))
}

// accept notes that the value logs have been collected, and now have this size.
func (w *waste) accept(logs int64) { w.kept.Store(max(logs-w.liveInLogs(), 0)) }

// isDue says that waste is collected once it is a quarter of what is live, so that the
// work is in proportion to what was deleted.
func isDue(waste, live int64) bool {
	const leastWaste = 4 << 20
	return waste > max(leastWaste, live/4)
}

func (e *Engine) logsAreDue() bool {
	live := e.waste.liveInLogs()
	return isDue(e.disk.Logs.Load()-live-e.waste.kept.Load(), live)
}

func (e *Engine) tablesAreDue() bool {
	return isDue(e.waste.inTables.Load(), e.disk.Tables.Load()+e.disk.Unflushed.Load())
}
