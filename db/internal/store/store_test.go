package store

import (
	"errors"
	"testing"
)

// Badger logs a failed sync of a value log, and reports the commit as good.
func TestAFailedWriteRefusesOthersUntilReopened(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(dir, Create)
	if err != nil {
		t.Fatal(err)
	}
	failureLog{s}.Errorf("Unable to read: %v", "a damaged value is the reader's to report")
	if err := s.NewBatch().Commit(0); err != nil {
		t.Fatal(err)
	}
	failureLog{s}.Errorf("Error while curlf sync: %v\n", "input/output error")
	if err := s.NewBatch().Commit(0); !errors.Is(err, ErrWriteFailed) {
		t.Errorf("got %v", err)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if s, err = Open(dir, Existing); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(s.NewBatch().Commit(0), s.Close()); err != nil || !s.Recovered() {
		t.Errorf("got %v; recovered: %v", err, s.Recovered())
	}
}

// Whatever passes the check of its cost must fit in one Badger transaction.
func TestTheLargestBatchesCommit(t *testing.T) {
	for _, c := range []struct{ key, record int }{{1, 1}, {MaxKeySize - 2, 1}, {1, valueThreshold - 60}, {MaxKeySize - 2, valueThreshold}} {
		s, err := Open(t.TempDir(), Create)
		if err != nil {
			t.Fatal(err)
		}
		for range 2 { // the second replaces
			b, body := s.NewBatch(), make([]byte, c.record)
			for i := 0; err == nil; i++ {
				key := string(append(make([]byte, c.key), byte(i), byte(i>>8)))
				err = b.Add([]*Write{Put(Entry{Key: key}, map[Kind][]byte{File: body, Raster: body, Vector: body, Features: body, Metadata: body, Attached: body})})
			}
			if !errors.Is(err, ErrBatchFull) || len(b.entries) > maxBatchImages {
				t.Fatalf("%+v: %v after %d images", c, err, len(b.entries))
			}
			if err = b.Commit(0); err != nil {
				t.Fatalf("%+v: %v", c, err)
			}
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
