package badger

import (
	"context"
	"errors"
	"testing"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// commit commits a batch, after fill if that is not nil.
func commit(s *Engine, fill func(*records.Batch)) error {
	ctx := context.Background()
	store, _, head, err := records.Open(ctx, s)
	if err != nil {
		return err
	}
	turn, err := s.Begin(ctx)
	if err != nil {
		return err
	}
	defer turn.End()
	b := store.NewBatch(ctx, turn, head)
	if fill != nil {
		fill(b)
	}
	return b.Commit()
}

// Badger logs a failed sync of a value log, and reports the commit as good.
func TestAFailedWriteRefusesOthersUntilReopened(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(dir, Create, nil)
	if err != nil {
		t.Fatal(err)
	}
	failureLog{s}.Errorf("Unable to read: %v", "a damaged value is the reader's to report")
	if err := commit(s, nil); err != nil {
		t.Fatal(err)
	}
	failureLog{s}.Errorf("Error while curlf sync: %v\n", "input/output error")
	if err := commit(s, nil); !errors.Is(err, fault.ErrWriteFailed) {
		t.Errorf("got %v", err)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if s, err = Open(dir, Existing, nil); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(commit(s, nil), s.Close()); err != nil || !s.recovered {
		t.Errorf("got %v; recovered: %v", err, s.recovered)
	}
}

// Whatever passes the check of its cost must fit in one Badger transaction.
func TestTheLargestBatchesCommit(t *testing.T) {
	for _, c := range []struct{ key, record int }{{1, 1}, {engine.MaxKeySize - 2, 1}, {1, engine.LargeValue - 60}, {engine.MaxKeySize - 2, engine.LargeValue}} {
		s, err := Open(t.TempDir(), Create, nil)
		if err != nil {
			t.Fatal(err)
		}
		for range 2 { // the second replaces
			body := make([]byte, c.record)
			var full error
			err := commit(s, func(b *records.Batch) {
				for i := 0; full == nil; i++ {
					key := string(append(make([]byte, c.key), byte(i), byte(i>>8)))
					bodies := map[records.Kind][]byte{}
					for _, kind := range []records.Kind{records.File, records.Raster, records.Vector, records.Features, records.Metadata, records.Attached} {
						bodies[kind] = body
					}
					full = b.Add([]*records.Write{records.Put(records.Entry{Key: key}, bodies)})
				}
			})
			if err != nil || !errors.Is(full, records.ErrBatchFull) {
				t.Fatalf("%+v: %v, after %v", c, err, full)
			}
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
