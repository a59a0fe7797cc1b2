package badger

import (
	"context"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/levels"
)

// recover makes files that a crash or a failure has left into those of a clean stop:
// it cuts the value logs to size, and turns the write-ahead logs into a table. If it
// is cut short, it can run again. It needs the turn.
func (e *Engine) recover() error {
	allocated, err := e.dir.List()
	if err != nil {
		return err
	}
	files, err := e.dir.Trim(allocated)
	if err != nil {
		return err
	}
	tables, err := e.currentTables(files)
	if err != nil {
		return err
	}
	for i, f := range files {
		if f.Kind != folder.Log || f.Size == allocated[i].Size {
			continue
		}
		if err := e.dir.Cut(f.Name, f.Size); err != nil {
			return err
		}
	}
	replayed, err := e.tableOfWALs(files)
	if err != nil {
		return err
	}
	if err := e.writeManifest(tables.Replaced(nil, replayed)); err != nil {
		return err
	}
	if err := e.dropNoteOfTables(); err != nil {
		return err
	}
	if err := e.dir.RemoveAll(files.Of(folder.WAL)); err != nil {
		return err
	}
	e.unsettled = false
	return nil
}

// tableOfWALs writes a table with the commits in the write-ahead logs, if there are any.
func (e *Engine) tableOfWALs(files folder.Listing) (levels.List, error) {
	r, err := e.openReader(nil, outerBlocks, files, afterCrash)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	// After a kill, the last commit may be whole in memory and not yet on disk.
	for _, name := range r.logsOfLastCommit {
		if err := e.dir.SyncFile(name); err != nil {
			return nil, err
		}
	}
	w := tableWriter{dir: e.dir, purpose: "recovery", tableSize: largeMemTable}
	defer w.discard()
	err = w.writeAll(context.Background(), r.recent.NewUniIterator(false), keepAll)
	if err != nil {
		return nil, err
	}
	tables, err := w.finish(0)
	if err != nil {
		return nil, err
	}
	return tables, e.dir.Sync()
}
