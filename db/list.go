package db

import (
	"iter"

	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/internal/txn"
)

// A ListOption changes a listing.
type ListOption struct{ after string }

// After starts a listing after a key, which need not exist, so that a page can go on
// where the last one ended.
func After(key string) ListOption { return ListOption{key} }

func (tx *Txn) list(space records.Space, prefix string, options []ListOption) iter.Seq2[txn.Item, error] {
	keys := records.Range{Space: space, Prefix: prefix}
	for _, option := range options {
		keys.After = max(keys.After, option.after)
	}
	return tx.inner.List(keys)
}

// Keys yields the keys that start with prefix, in byte order. The loop may put
// and delete, and does not see what it changes. An error that comes with a key
// concerns that key alone; any other ends the sequence.
func (tx *Txn) Keys(prefix string, options ...ListOption) iter.Seq2[string, error] {
	read := func(item txn.Item) (string, error) { return item.Key, nil }
	return listed(tx.list(records.Images, prefix, options), func(key string) string { return key }, read)
}

// List is Keys with the result of Stat for each, at less cost.
func (tx *Txn) List(prefix string, options ...ListOption) iter.Seq2[Info, error] {
	return listed(tx.list(records.Images, prefix, options), func(key string) Info { return Info{Key: key} }, stat)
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
