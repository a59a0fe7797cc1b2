package badger

import (
	"fmt"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// A room is an amount of disk.
type room struct{ bytes, inodes int64 }

func (r room) plus(bytes, inodes int64) room { return room{r.bytes + bytes, r.inodes + inodes} }

// usage is what the store has on disk, as far as room and waste depend on it.
// The writer changes it, and anyone may read it.
type usage struct {
	tables    atomic.Int64 // when Badger opened
	unflushed atomic.Int64 // bound for tables since
	logs      atomic.Int64

	deadInTables atomic.Int64 // deleted from tables since they were last merged
	liveInLogs   atomic.Int64
	keptInLogs   atomic.Int64 // waste that the last collection saw fit to leave
}

func (u *usage) reset(tables, logs int64) {
	u.tables.Store(tables)
	u.unflushed.Store(0)
	u.logs.Store(logs)
}

// stopSlack allows for a table's index, and for files that end in mid-block.
const stopSlack = 32 << 10

// toStop is the room to close or restart, which writes a table.
func (u *usage) toStop() room { return room{min(u.unflushed.Load(), 2*memTableSize) + stopSlack, 3} }

// toFlush is the room to write more bytes for the tables, and still be able to
// stop: they go to the write-ahead log, and then to a table. It has a slack of its
// own, or a commit that just fits would take that of toStop.
func (u *usage) toFlush(more int64) room { return u.toStop().plus(2*more+stopSlack, 0) }

// openInodes are those of the files that a writable Badger starts with.
const openInodes = 4

// toMerge adds the room for Badger's largest merge, which holds its input until
// it has written its output in tables of 2 MiB.
func (u *usage) toMerge(more int64) room {
	merged := min(u.tables.Load()+u.unflushed.Load()+more, 8*memTableSize)
	return u.toFlush(more).plus(merged, 2+merged>>20)
}

// toGrow is the room to add images. It leaves enough to delete and compact.
func (u *usage) toGrow(forTables, forLogs int64) room {
	return u.toMerge(forTables).plus(forLogs+min(u.logs.Load()/4, engine.ChunkSize)+1<<20, int64(reserveFiles)+openInodes+4)
}

func (s *Engine) need(want room) error {
	free, err := freeRoom(string(s.dir))
	switch {
	case err != nil:
		return err
	case free.bytes < want.bytes:
		return fmt.Errorf("%w: %s more is needed; delete images and compact, or make room",
			fault.ErrDiskFull, humanize.IBytes(uint64(want.bytes-free.bytes)))
	case free.inodes < want.inodes:
		return fmt.Errorf("%w: %d inodes are free and %d are needed; remove some files", fault.ErrDiskFull, free.inodes, want.inodes)
	}
	return nil
}
