package badger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/levels"
	"github.com/axialdb/axialdb/db/internal/badger/logfile"
	"github.com/axialdb/axialdb/db/internal/badger/room"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// All in this file needs the turn.

// A change is what a restart does to the files while Badger is closed.
type change struct {
	merged, into levels.List      // tables, and those that replace them
	cuts         map[string]int64 // the new sizes of value logs
	memTableSize int64            // or 0, to keep it
}

// spareDescriptors are more than Badger opens besides one for each table and log.
const spareDescriptors = 12

// restart closes Badger, makes a change and opens it again. That is the only way to
// make it write its memory table, start a new value log or learn of other files. A
// reader of the files serves meanwhile. After a failure it goes on serving, and the
// next commit starts Badger.
func (e *Engine) restart(ctx context.Context, c change) error {
	if err := e.ensureStarted(ctx); err != nil {
		return err
	}
	standIn, err := e.openStandIn(e.tables.Load().Replaced(c.merged, c.into))
	if err != nil {
		return err
	}
	if err := e.prepareToStop(); err != nil {
		standIn.Close()
		return err
	}
	memTableSize := cmp.Or(c.memTableSize, e.session.memTableSize)
	e.sources.Replace(standIn)
	if err := e.stop(); err != nil {
		return err
	}
	if err := e.apply(c); err != nil {
		return err
	}
	e.janitor.wake()
	return e.start(memTableSize)
}

// openStandIn returns a reader of all that a running Badger has, in some tables and its logs.
func (e *Engine) openStandIn(tables levels.List) (*reader, error) {
	files, err := e.dir.List()
	if err != nil {
		return nil, err
	}
	last := e.latest.Load()
	if e.session.held == 0 {
		last = noCommit
	}
	standIn, err := e.openReader(tables, outerBlocks, files, last)
	return standIn, e.refuseIfDamaged(err)
}

func (e *Engine) apply(c change) error {
	if len(c.merged) > 0 {
		e.unsettled = true // until it is known which manifest is on disk
		if err := e.writeManifest(e.tables.Load().Replaced(c.merged, c.into)); err != nil {
			return err
		}
		e.unsettled = false
		if err := e.dir.RemoveAll(c.merged.Files()); err != nil {
			return err
		}
	}
	for name, size := range c.cuts {
		if err := e.dir.Cut(name, size); err != nil {
			return err
		}
	}
	return nil
}

// stopPatience is longer than Badger waits before it tries again to write a table.
const stopPatience = 1500 * time.Millisecond

var errStillStopping = errors.New("a table could not be written, which is being tried again")

// ensureStarted starts Badger unless it is running or commits are refused.
func (e *Engine) ensureStarted(ctx context.Context) error {
	if err := e.Unwritable(); err != nil || e.session != nil {
		return err
	}
	if e.stopping != nil {
		select {
		case <-e.stopping.closed:
			e.stopping = nil
		case <-time.After(stopPatience):
			return errStillStopping
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return e.start(usualMemTable)
}

func (e *Engine) start(memTableSize int64) error {
	if err := e.disk.Make(e.disk.ToStart(), room.ForMoves); err != nil {
		return err
	}
	if e.unsettled {
		if err := e.recover(); err != nil {
			return err
		}
	}
	files, err := e.removeEmptyFiles()
	if err != nil {
		return err
	}
	e.count(files)
	// An earlier release does not know the note, and may have left one that is out of date.
	if err := e.dir.Remove(noteOfTables); err != nil {
		return err
	}
	if err := room.NeedDescriptors(len(files) + spareDescriptors); err != nil {
		return err
	}
	// Badger cuts the newest value log at its first damaged byte, so that is an empty one.
	newest := folder.Log.Name(files.Newest(folder.Log) + 1)
	if err := os.WriteFile(e.dir.Path(newest), make([]byte, logfile.HeaderSize), 0o600); err != nil {
		return err
	}
	e.unsettled = true // if Badger fails, it leaves files behind
	s, err := openSession(e.dir, memTableSize)
	if err != nil {
		return fmt.Errorf("opening Badger: %w", err)
	}
	if err := s.findLogs(); err != nil {
		return errors.Join(err, s.db.Close()) // it has nothing to write
	}
	e.unsettled = false
	e.session = s
	e.sources.Replace(running{s.db})
	return nil
}

// removeEmptyFiles removes those on which Badger's Open fails, and lists the others.
func (e *Engine) removeEmptyFiles() (folder.Listing, error) {
	files, err := e.dir.List()
	if err != nil {
		return nil, err
	}
	isEmpty := func(f folder.File) bool { return f.Kind == folder.Log && f.Size <= logfile.HeaderSize }
	err = errors.Join(e.dir.RemoveAll(files.Where(isEmpty)), e.dir.Remove(folder.Discard))
	return slices.DeleteFunc(files, isEmpty), err
}

// prepareToStop does all that can fail without harm to the session.
func (e *Engine) prepareToStop() error {
	s := e.session
	if s.held == 0 {
		return nil
	}
	if err := errors.Join(e.disk.GiveUp(room.ForFlush), e.disk.Make(e.disk.ToStop(), room.ForMoves)); err != nil {
		return err
	}
	if err := room.NeedDescriptors(spareDescriptors); err != nil {
		return err
	}
	if s.unsynced.End > logfile.HeaderSize {
		// The table will hold the commit that failed, and so must not lack its values.
		if err := e.dir.WriteAgain(s.logFile().Name, s.unsynced); err != nil {
			return err
		}
	}
	return e.noteTables()
}

// stop closes Badger, which no read may be using. Badger names its new table in the
// manifest without syncing it fully, or at all on Windows. So the write-ahead log and
// the note of the tables stay until we have. After an error they stay for a recovery.
func (e *Engine) stop() error {
	s := e.session
	e.session = nil
	e.unsettled = true
	removeWAL, err := s.close()
	if !s.isClosed() {
		e.stopping = s
	}
	if err != nil {
		return fmt.Errorf("closing Badger: %w", err)
	}
	if s.held > 0 {
		if err := e.adoptFlushedTable(); err != nil {
			return err
		}
	}
	removeWAL()
	if err := e.dir.Remove(s.walFile().Name); err != nil { // Badger would only log that
		return err
	}
	e.unsettled = false
	e.disk.Unflushed.Store(0)
	return nil
}

func (e *Engine) adoptFlushedTable() error {
	files, err := e.dir.List()
	if err != nil {
		return err
	}
	tables, err := readManifest(e.dir, files)
	if err != nil {
		return err
	}
	flushed := tables.Replaced(*e.tables.Load(), nil)
	if len(flushed) != 1 {
		return logfile.UnknownLayout("closing wrote %d tables", len(flushed))
	}
	t := flushed[0]
	err = e.dir.Read(t.File, func(data []byte) error { return checkTable(context.Background(), t.Name, data, everyBlock) })
	if errors.Is(err, fault.ErrCorrupt) {
		return logfile.UnknownLayout("%s was just written, and fails our check (%v)", t.Name, err)
	}
	if err != nil {
		return err
	}
	if err := e.dir.SyncFile(t.Name); err != nil {
		return err
	}
	if err := e.dropNoteOfTables(); err != nil {
		return err
	}
	e.tables.Store(&tables)
	return nil
}
