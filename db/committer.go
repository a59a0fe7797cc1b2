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
	var puts []*write
	for last.next.Load() != nil {
		c := last.next.Load().commit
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
		puts = append(puts, slices.DeleteFunc(c.writes, func(w *write) bool { return w.image == nil })...)
	}
	if len(accepted) > 0 {
		err := db.commitBatch(b, last, changeOf(puts, b.Removed, basis))
		if err == nil {
			db.counters.noteGroup(len(accepted), len(puts), len(b.Removed))
		}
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

func changeOf(puts []*write, removed []uint64, b *basis) edit {
	return edit{
		columns: func(c *index.Columns) *index.Columns {
			return c.Apply(func(yield func(index.Image) bool) {
				for _, w := range puts {
					yield(w.image.picture.vectorIn(b).withID(w.records.ID))
				}
			}, removed)
		},
		table: func(t *index.Table) *index.Table {
			set := setOf(t.Features())
			return t.Apply(func(yield func(index.Row) bool) {
				for _, w := range puts {
					yield(index.Row{ID: w.records.ID, Values: set.pick(w.values)})
				}
			}, removed)
		},
	}
}

// commitBatch needs the writer's turn.
func (db *DB) commitBatch(b *store.Batch, last *commit, change edit) error {
	oldest, _ := db.ends()
	if err := b.Commit(oldest.head.Commit); err != nil {
		return err
	}
	db.publish(b.Head, last, change)
	return nil
}
