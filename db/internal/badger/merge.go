package badger

import (
	"context"
	"errors"
	"fmt"

	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/levels"
	"github.com/axialdb/axialdb/db/internal/badger/room"
)

// A merge that reports an error may still have replaced the manifest, which only the
// next start finds out.
var errAlreadyMerged = errors.New("an earlier merge has replaced the tables; try again")

// mergeTables runs the merge that choose picks from the tables. Commits and reads go
// on meanwhile.
func (e *Engine) mergeTables(ctx context.Context, choose func(all levels.List) levels.Merge) error {
	if err := e.tablesLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.tablesLock.Release(1)
	m := choose(*e.tables.Load())
	if len(m.Tables) == 0 {
		return nil
	}
	var input openTables
	defer input.close()
	// Damage must not get a fresh checksum.
	if err := input.open(ctx, e.dir, m.Tables, everyBlock); err != nil {
		return e.refuseIfDamaged(err)
	}
	w := tableWriter{dir: e.dir, purpose: "merge", tableSize: room.TableSize(m.Tables.Size())}
	w.withRoom = func(size int64, write func() error) error {
		input.forget()
		defer e.disk.Merged.Add(size)
		leavesRoomToStop := func() room.Amount { return e.disk.ToFlush(0).Plus(size, 1) }
		return e.writeBesideCommits(ctx, leavesRoomToStop, write)
	}
	defer e.disk.Merged.Store(0)
	defer w.discard()
	needed := versionFilter{oldest: e.oldest.Load(), seesAllOlder: m.Level == levels.Last}
	err := folder.Guard("a table", func() error {
		return w.writeAll(ctx, table.NewMergeIterator(input.iterators(), false), needed.keep)
	})
	if err != nil {
		return e.refuseIfDamaged(err)
	}
	input.close() // Windows cannot remove a mapped file
	return e.inTurn(ctx, func() error {
		if err := e.ensureStarted(ctx); err != nil {
			return err
		}
		if gone := m.Tables.Replaced(*e.tables.Load(), nil); len(gone) > 0 {
			return errAlreadyMerged
		}
		output, err := w.finish(m.Level)
		if err != nil {
			return err
		}
		return e.restart(ctx, change{merged: m.Tables, into: output})
	})
}

// A versionFilter is shown versions in order: by name, and then the latest first.
type versionFilter struct {
	oldest       uint64 // the oldest snapshot in use
	seesAllOlder bool   // no table outside the merge has an older version of anything

	settled []byte // the key of the last version that the oldest snapshot reads
}

// keep reports whether any snapshot needs a version. A deletion stays for as long as
// what it hides, so that a rescue cannot revive that.
func (f *versionFilter) keep(key []byte, v y.ValueStruct) bool {
	if y.ParseTs(key) > f.oldest {
		return true
	}
	if y.SameKey(key, f.settled) {
		return false
	}
	f.settled = append(f.settled[:0], key...)
	return !isDeletion(v) || !f.seesAllOlder
}

func keepAll([]byte, y.ValueStruct) bool { return true }

// A tableWriter writes and syncs tables. They are unfinished files until finish.
type tableWriter struct {
	dir       folder.Dir
	purpose   string // part of the files' names
	tableSize int64
	withRoom  func(size int64, write func() error) error // may be nil

	builder *table.Builder
	written folder.Listing
}

// writeAll writes the versions that pass a filter, and closes the iterator.
func (w *tableWriter) writeAll(ctx context.Context, versions y.Iterator, keep func([]byte, y.ValueStruct) bool) error {
	defer versions.Close() //nolint:errcheck // it only counts references
	var lastKey []byte
	var size int64
	for versions.Rewind(); versions.Valid(); versions.Next() {
		if err := ctx.Err(); err != nil {
			return err
		}
		key := versions.Key()
		value := versions.Value()
		if !keep(key, value) {
			continue
		}
		// All versions of a name are in one table of a level.
		if size >= w.tableSize && !y.SameKey(key, lastKey) {
			if err := w.endTable(); err != nil {
				return err
			}
			size = 0
		}
		if w.builder == nil {
			options := tableOptions()
			options.TableSize = uint64(room.TableSize(0)) // only what it allocates at first
			w.builder = table.NewTableBuilder(options)
		}
		w.builder.Add(key, value, 0)
		size += int64(len(key)) + int64(value.EncodedSize())
		lastKey = append(lastKey[:0], key...)
	}
	return w.endTable()
}

func (w *tableWriter) endTable() error {
	if w.builder == nil {
		return nil
	}
	data := w.builder.Finish()
	w.builder.Close()
	w.builder = nil
	f := folder.File{Name: folder.UnfinishedName(fmt.Sprint(w.purpose, len(w.written))), Size: int64(len(data))}
	write := func() error {
		w.written = append(w.written, f)
		return w.dir.Write(f.Name, data)
	}
	if w.withRoom == nil {
		return write()
	}
	return w.withRoom(f.Size, write)
}

// finish gives the tables their names. It needs the turn. They are leftovers, which
// Badger's Open removes, until a manifest lists them.
func (w *tableWriter) finish(level int) (tables levels.List, err error) {
	files, err := w.dir.List()
	if err != nil {
		return nil, err
	}
	first := files.Newest(folder.Table) + 2 // a running Badger takes the next number when it closes
	for i, f := range w.written {
		named := folder.File{Name: folder.Table.Name(first + i), Kind: folder.Table, Number: first + i, Size: f.Size}
		if err := w.dir.Rename(f.Name, named.Name); err != nil {
			return nil, err
		}
		tables = append(tables, levels.Table{File: named, Level: level})
	}
	w.written = nil
	return tables, nil
}

// discard removes what is not finished.
func (w *tableWriter) discard() {
	if w.builder != nil {
		w.builder.Close()
	}
	_ = w.dir.RemoveAll(w.written) // or else the next Open does
}
