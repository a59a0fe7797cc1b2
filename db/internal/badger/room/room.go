// Package room checks that the system has what Badger is about to take: bytes, inodes
// and file descriptors. Badger writes through mapped memory, where a full disk is a
// fault and not an error.
package room

import (
	"fmt"
	"os"
	"runtime"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// An Amount is some of a disk.
type Amount struct{ bytes, inodes int64 }

// Plus adds bytes and inodes.
func (a Amount) Plus(bytes, inodes int64) Amount { return Amount{a.bytes + bytes, a.inodes + inodes} }

// A Disk is the one that a store is on. Anyone may read its counts and call the
// methods in this file. Those of the reserve are for the writer.
type Disk struct {
	Dir folder.Dir

	// The bytes that the store has there.
	Tables    atomic.Int64
	Unflushed atomic.Int64 // in the write-ahead log, and bound for a table
	Merged    atomic.Int64 // written so far by a merge
	Logs      atomic.Int64

	reserved         [len(partNames)]int64
	hasSmallReserves bool
}

// Slack allows for a table's index, and for files that end in mid-block.
const Slack = 32 << 10

const (
	stopInodes  = 3 // a table, the list of tables and a new manifest
	startInodes = 4 // a write-ahead log, two value logs and DISCARD
	spareInodes = 4 // a checkpoint, the seal, and logs that fill
)

// ToStop is the room to close or restart Badger, which writes a table.
func (d *Disk) ToStop() Amount { return Amount{d.Unflushed.Load() + Slack, stopInodes} }

// ToStart is the room to start Badger, and stop it at once.
func (d *Disk) ToStart() Amount { return d.ToStop().Plus(0, startInodes) }

// ToFlush is the room to write more bytes for the tables, and still be able to
// stop: they go to the write-ahead log, and then to a table. It has a slack of its
// own, or a commit that just fits would take that of ToStop.
func (d *Disk) ToFlush(more int64) Amount { return d.ToStop().Plus(2*more+Slack, 0) }

// A merge writes about tablesPerMerge tables, unless they would pass these sizes.
const (
	tablesPerMerge = 16
	smallestTable  = 2 << 20
	largestTable   = 64 << 20
)

// TableSize is that of the tables that a merge of so many bytes writes.
func TableSize(merged int64) int64 {
	return min(max(merged/tablesPerMerge, smallestTable), largestTable)
}

// ToMerge adds the room to merge all tables. A merge keeps its input until it ends.
func (d *Disk) ToMerge(more int64) Amount {
	all := d.Tables.Load() + d.Unflushed.Load() + more
	return d.ToFlush(more).Plus(max(all-d.Merged.Load(), 0), 2+all/TableSize(all))
}

// ToGrow is the room to add images. It leaves enough to delete and compact.
func (d *Disk) ToGrow(forTables, forLogs int64) Amount {
	const toDelete = 1 << 20
	toMove := min(d.Logs.Load()/4, engine.ChunkSize)
	return d.ToMerge(forTables).Plus(forLogs+toMove+toDelete, int64(reserveFiles)+startInodes+spareInodes)
}

// Need returns ErrDiskFull unless that much is free.
func (d *Disk) Need(want Amount) error {
	left, err := free(string(d.Dir))
	switch {
	case err != nil:
		return err
	case left.bytes < want.bytes:
		return fmt.Errorf("%w: %s more is needed; delete images and compact, or make room",
			fault.ErrDiskFull, humanize.IBytes(uint64(want.bytes-left.bytes)))
	case left.inodes < want.inodes:
		return fmt.Errorf("%w: %d inodes are free and %d are needed; remove some files", fault.ErrDiskFull, left.inodes, want.inodes)
	}
	return nil
}

// NeedDescriptors fails unless the process can open so many more files.
func NeedDescriptors(count int) error {
	if runtime.GOOS == "windows" {
		return nil // a process may have 16 million handles
	}
	for range count {
		f, err := os.Open(os.DevNull)
		if err != nil {
			return fault.Ignore(fmt.Errorf("%d free file descriptors are needed: %w", count, err), os.ErrNotExist, os.ErrPermission)
		}
		defer f.Close() //nolint:errcheck // never used
	}
	return nil
}
