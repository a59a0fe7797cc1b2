package badger

import (
	"context"
	"errors"

	"github.com/dgraph-io/badger/v4"

	"github.com/axialdb/axialdb/db/internal/badger/collect"
	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/logfile"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// running is the source that reads from a running Badger.
type running struct{ db *badger.DB }

func (r running) Get(commit uint64, names [][]byte, use func(i int, value []byte)) error {
	txn := r.db.NewTransactionAt(commit, false)
	defer txn.Discard()
	for i, name := range names {
		item, err := txn.Get(name)
		if errors.Is(err, badger.ErrKeyNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		err = item.Value(func(value []byte) error {
			use(i, value)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r running) Scan(commit uint64, prefix, from []byte, limit int, use func(name, value []byte)) error {
	return r.each(commit, prefix, from, limit, func(item *badger.Item) error {
		return item.Value(func(value []byte) error {
			use(item.Key(), value)
			return nil
		})
	})
}

func (r running) each(commit uint64, prefix, from []byte, limit int, use func(*badger.Item) error) error {
	txn := r.db.NewTransactionAt(commit, false)
	defer txn.Discard()
	iterator := txn.NewIterator(badger.IteratorOptions{Prefix: prefix})
	defer iterator.Close()
	for iterator.Seek(from); limit > 0 && iterator.Valid(); iterator.Next() {
		if err := use(iterator.Item()); err != nil {
			return err
		}
		limit--
	}
	return nil
}

// Close leaves Badger to its session.
func (running) Close() {}

// isLive reports whether a record's latest version is of a commit.
func (r running) isLive(name []byte, commit uint64) (bool, error) {
	txn := r.db.NewTransactionAt(engine.Newest, false)
	defer txn.Discard()
	item, err := txn.Get(name)
	if err != nil {
		return false, fault.Ignore(err, badger.ErrKeyNotFound)
	}
	return item.Version() == commit, nil
}

// lookUp lets maintenance ask Badger about the latest state. It needs the turn.
func (e *Engine) lookUp(ctx context.Context, ask func(running) error) error {
	if err := e.ensureStarted(ctx); err != nil {
		return err
	}
	return folder.Guard("a table", func() error { return ask(running{e.session.db}) })
}

// liveInLogs adds up the live records in the value logs, from the tables alone. Commits
// go on meanwhile, so it is an estimate.
func (e *Engine) liveInLogs(ctx context.Context) (total int64, err error) {
	const page = collect.LookUpsPerTurn
	var from []byte
	var seen int
	countPage := func(r running) error {
		return r.each(engine.Newest, nil, from, page, func(item *badger.Item) error {
			seen++
			if seen == page {
				from = append(item.KeyCopy(nil), 0)
			}
			size := int(item.ValueSize())
			if size >= engine.LargeValue {
				before, after := logfile.Margins(len(item.Key()), size)
				total += int64(before + size + after)
			}
			return nil
		})
	}
	for {
		seen = 0
		err := e.inTurn(ctx, func() error { return e.lookUp(ctx, countPage) })
		if err != nil || seen < page {
			return total, err
		}
	}
}
