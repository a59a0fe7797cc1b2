package db

import (
	"errors"
	"slices"

	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
)

// commitLoop is the committer. While one group of commits is being synced the
// next gathers, so many writers share each sync.
func (db *DB) commitLoop(last *commit) {
	for range db.queue.wake {
		for last.next.Load() != nil {
			last = db.commitGroup(last)
			for _, wake := range db.chores {
				signal(wake)
			}
		}
	}
}

// commitGroup writes as one Badger transaction as many of the commits after
// last as fit, and returns the last of them.
func (db *DB) commitGroup(last *commit) *commit {
	db.writer.Lock()
	defer db.writer.Unlock()
	b, basis := db.store.NewBatch(), db.basis.Load()
	var group, accepted []*commit
	var added []index.Image
	for c := last.next.Load(); c != nil; c = c.next.Load() {
		records := make([]*store.Write, len(c.writes))
		for i, w := range c.writes {
			if records[i] = w.records; w.image != nil {
				w.records.SetVector(w.image.picture.vectorIn(basis).record)
			}
		}
		if c.err = b.Add(records); errors.Is(c.err, store.ErrBatchFull) {
			break
		}
		if group, last = append(group, c), c; c.err != nil {
			continue // no other has seen its writes, so it fails alone
		}
		accepted = append(accepted, c)
		for _, w := range c.writes {
			if w.image != nil {
				added = append(added, w.image.picture.vectorIn(basis).withID(w.records.ID))
			}
		}
	}
	if len(accepted) > 0 {
		err := db.commitBatch(b, last, func(c *index.Columns) *index.Columns { return c.Apply(slices.Values(added), b.Removed) })
		for _, c := range accepted {
			c.err = err
		}
	}
	db.mu.Lock()
	db.applied = last // even if all failed, or writers would conflict with them for ever
	db.mu.Unlock()
	for _, c := range group {
		c.writes = nil
		close(c.done)
	}
	return last
}

// commitBatch needs the writer's turn.
func (db *DB) commitBatch(b *store.Batch, last *commit, change edit) error {
	if err := b.Commit(db.oldest().head.Commit); err != nil {
		return err
	}
	db.publish(b, last, change)
	return nil
}
