package db

import (
	"iter"

	"github.com/axialdb/axialdb/db/internal/txn"
)

// Keys yields the keys that start with prefix, in byte order. The loop may put
// and delete, and does not see what it changes. An error that comes with a key
// concerns that key alone; any other ends the sequence.
func (tx *Txn) Keys(prefix string) iter.Seq2[string, error] {
	return listed(tx.inner.List(prefix), func(key string) string { return key }, func(item txn.Item) (string, error) { return item.Key, nil })
}

// List is Keys with the result of Stat for each, at less cost.
func (tx *Txn) List(prefix string) iter.Seq2[Info, error] {
	return listed(tx.inner.List(prefix), func(key string) Info { return Info{Key: key} }, stat)
}

// listed yields what read makes of each item. With an error it yields what bare
// makes of the key, if the error has one.
func listed[T any](items iter.Seq2[txn.Item, error], bare func(key string) T, read func(txn.Item) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for item, err := range items {
			var v T
			if err == nil {
				v, err = read(item)
			} else if item.Entry != nil {
				v = bare(item.Key)
			}
			if !yield(v, err) {
				return
			}
		}
	}
}
