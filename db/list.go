package db

import (
	"iter"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db/internal/store"
)

// Keys yields the keys that start with prefix, in byte order. The loop may put
// and delete, and does not see what it changes. An error that comes with a key
// concerns that key alone; any other ends the sequence.
func (tx *Txn) Keys(prefix string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		keyOnly := func(_ store.Snapshot, e *store.Entry) (Info, error) { return Info{Key: e.Key}, nil }
		tx.list(prefix, keyOnly, func(info Info, err error) bool { return yield(info.Key, err) })
	}
}

// List is Keys with the result of Stat for each, at less cost.
func (tx *Txn) List(prefix string) iter.Seq2[Info, error] {
	return func(yield func(Info, error) bool) { tx.list(prefix, readInfo, yield) }
}

func (c change) info() Info {
	info := c.image.Info()
	info.Key = c.key
	return info
}

// list lays the transaction's own writes over the stored entries.
func (tx *Txn) list(prefix string, read func(store.Snapshot, *store.Entry) (Info, error), yield func(Info, error) bool) {
	if err := tx.usable(); err != nil {
		yield(Info{}, err)
		return
	}
	var own []*write
	seen := &keyRange{prefix: prefix}
	tx.inUpdate(func() {
		own = tx.pending.sorted(prefix)
		tx.reads.ranges = append(tx.reads.ranges, seen)
	})
	emit := func(info Info, err error) bool {
		if stop := tx.usable(); stop != nil {
			yield(Info{}, stop)
			return false
		}
		tx.inUpdate(func() { seen.last = info.Key })
		return yield(info, keyError(info.Key, err))
	}
	emitOwn := func(n int) bool {
		stopped := slices.ContainsFunc(own[:n], func(w *write) bool { return w.image != nil && !emit(w.info(), nil) })
		own = own[n:]
		return !stopped
	}
	for e, err := range tx.snapshot.records.Entries(prefix) {
		if e == nil {
			yield(Info{}, err)
			return
		}
		n, overwritten := slices.BinarySearchFunc(own, e.Key, func(w *write, key string) int { return strings.Compare(w.key, key) })
		if !emitOwn(n) {
			return
		}
		if overwritten {
			continue
		}
		info := Info{Key: e.Key}
		if err == nil {
			info, err = read(tx.snapshot.records, e)
		}
		if !emit(info, err) {
			return
		}
	}
	if emitOwn(len(own)) {
		tx.inUpdate(func() { seen.whole = true })
	}
}
