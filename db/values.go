package db

import (
	"iter"

	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/internal/txn"
)

// Value returns the plain value under a key, or [ErrNotFound]. Plain values are for what a
// service keeps beside its images, such as owners, quotas and counters. Their keys are apart
// from those of images, and they are in the same transactions and backups.
func (tx *Txn) Value(key string) ([]byte, error) {
	item, err := tx.inner.Find(records.Values, key)
	if err != nil {
		return nil, err
	}
	return item.Value()
}

// PutValue stores a copy of a plain value, which may be empty, in place of any that the key has.
func (tx *Txn) PutValue(key string, value []byte) error {
	return tx.inner.PutValue(records.Values, key, value)
}

// DeleteValue removes the plain value under a key, if there is one.
func (tx *Txn) DeleteValue(key string) error { return tx.inner.Delete(records.Values, key) }

// A KeyValue is a plain value and its key.
type KeyValue struct {
	Key   string
	Value []byte
}

// Values is [Txn.List] for plain values.
func (tx *Txn) Values(prefix string, options ...ListOption) iter.Seq2[KeyValue, error] {
	read := func(item txn.Item) (KeyValue, error) {
		value, err := item.Value()
		return KeyValue{item.Key, value}, err
	}
	return listed(tx.list(records.Values, prefix, options), func(key string) KeyValue { return KeyValue{Key: key} }, read)
}
