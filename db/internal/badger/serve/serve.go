// Package serve sends reads to whatever can answer them now.
package serve

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// A Source finds unchecked values, as engine.Engine's Get and Scan do. It is a running
// Badger, a reader of its files or a rescue.
type Source interface {
	Get(commit uint64, names [][]byte, use func(i int, value []byte)) error
	Scan(commit uint64, prefix, from []byte, limit int, use func(name, value []byte)) error

	// Close is called once no read is in progress.
	Close()
}

// A Switch lets one source take over from another, with no read waiting. A snapshot is
// only a commit number, so it outlives that. The zero value has no source.
type Switch struct{ current atomic.Pointer[serving] }

type serving struct {
	Source
	sourceLock sync.RWMutex // shared by reads, and taken for good when the source is replaced
}

// Read calls read with the current source, within folder.Guard.
func (s *Switch) Read(ctx context.Context, read func(Source) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for current := s.current.Load(); current != nil; current = s.current.Load() {
		isServing := current.sourceLock.TryRLock()
		if isServing {
			defer current.sourceLock.RUnlock()
			return folder.Guard("a record", func() error { return read(current.Source) })
		}
	}
	return fault.ErrClosed
}

// Replace sends new reads to another source, which may be nil. It waits for those of
// the old one, and closes it.
func (s *Switch) Replace(next Source) {
	var successor *serving
	if next != nil {
		successor = &serving{Source: next}
	}
	old := s.current.Swap(successor)
	if old != nil {
		old.sourceLock.Lock()
		old.Close()
	}
}
