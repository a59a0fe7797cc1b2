package badger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/levels"
	"github.com/axialdb/axialdb/db/internal/badger/rescue"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

// A Mode is a way to open a store.
type Mode int

// The modes.
const (
	Create   Mode = iota // to write, making the store if there is none
	Existing             // to write to one that exists
	ReadOnly             // to read, beside other readers
	Salvage              // to read whatever the files still hold, even if some are missing
	Stage                // to fill a new store, which does not count as one until Finish
)

// Open opens the store in dir. One whose structure is damaged opens for reading
// only. The log may be nil.
func Open(dir string, mode Mode, log *slog.Logger) (*Engine, error) {
	if dir == "" {
		return nil, fmt.Errorf("%w: the store's folder has no name", fault.ErrInvalidArgument)
	}
	e := &Engine{
		dir:         folder.Dir(dir),
		log:         cmp.Or(log, slog.New(slog.DiscardHandler)),
		reclaimLock: semaphore.NewWeighted(1),
		tablesLock:  semaphore.NewWeighted(1),
		turn:        semaphore.NewWeighted(1),
		state:       folder.Whole,
	}
	if mode == ReadOnly || mode == Salvage {
		e.refusal.Store(&fault.ErrReadOnly)
	}
	e.disk.Dir = e.dir
	e.tables.Store(new(levels.List))
	e.closing, e.beginClose = context.WithCancel(context.Background())
	if err := e.open(mode); err != nil {
		e.writable = false // so that it is not sealed
		return nil, fault.FullDisk(errors.Join(err, e.Close()))
	}
	if e.writable {
		e.startJanitor()
	}
	return e, nil
}

func (e *Engine) open(mode Mode) error {
	// Look before the lock, whose file would touch a folder that is not ours,
	// and again under it.
	found, err := e.admit(mode)
	if err != nil {
		return err
	}
	if found == folder.Vacant {
		if err := e.dir.Make(); err != nil {
			return err
		}
	}
	shared := found == folder.Whole && (mode == ReadOnly || mode == Salvage)
	e.folderLock, err = e.dir.Lock(shared)
	if err != nil {
		return err
	}
	found, err = e.admit(mode)
	if err != nil {
		return err
	}
	if found == folder.Whole {
		return e.load(mode)
	}
	return e.create(mode)
}

func (e *Engine) admit(mode Mode) (folder.State, error) {
	found, err := e.dir.State()
	switch {
	case err != nil:
		return found, err
	case found == folder.Whole && mode == Stage:
		return found, fmt.Errorf("%w: the folder holds a store; choose an empty or new one", fs.ErrExist)
	case found == folder.Restoring && mode != Stage:
		return found, fmt.Errorf("%w: a restore into it has not finished; wait for that, or run it again", fault.ErrNotStore)
	case found == folder.Vacant && mode != Create && mode != Stage:
		return found, fmt.Errorf("%w: %w", fault.ErrNotStore, fs.ErrNotExist)
	}
	return found, nil
}

func (e *Engine) create(mode Mode) error {
	if err := e.disk.Need(e.disk.ToGrow(0, 0)); err != nil {
		return err
	}
	e.state = folder.Creating
	if mode == Stage {
		e.state = folder.Restoring
	}
	marker, err := e.dir.Begin(e.state)
	if err != nil {
		return err
	}
	e.magic = marker.Magic
	e.format = marker.Format
	if err := e.startWriting(records.Empty); err != nil || mode == Stage {
		return err
	}
	return e.Finish(context.Background())
}

// Finish makes a staged store a store.
func (e *Engine) Finish(ctx context.Context) error {
	return e.inTurn(ctx, func() error {
		if err := e.dir.Finish(e.state); err != nil {
			return err
		}
		e.state = folder.Whole
		return e.dir.Sync()
	})
}

// load opens a store that exists.
func (e *Engine) load(mode Mode) error {
	marker, err := e.dir.Marker()
	if err != nil {
		return err
	}
	e.magic = marker.Magic
	e.format = marker.Format
	files, seal, err := e.survey()
	if err != nil {
		return err
	}
	e.count(files)
	err = e.readFiles(files, seal)
	switch {
	case mode == Salvage && fault.Ignore(err, fault.ErrCorrupt) == nil:
		return e.rescue(files, seal, err)
	case errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, folder.ErrMissing):
		return e.rescue(files, seal, err)
	case err != nil:
		return err
	case mode == ReadOnly:
		return e.prepare(records.Closed)
	}
	e.disk.FindReserve()
	if err := errors.Join(e.dir.BreakSeal(), e.dir.RemoveMatching(folder.Unfinished)); err != nil {
		return err
	}
	if seal != nil {
		e.waste.Remember(seal.Measured)
		return e.startWriting(records.Closed)
	}
	e.log.Info("recovering a store that was not closed")
	e.unsettled = true
	return e.startWriting(records.Crashed)
}

// survey lists the files, and returns the seal if the store was closed.
func (e *Engine) survey() (folder.Listing, *folder.Seal, error) {
	files, err := e.dir.List()
	if err != nil {
		return nil, nil, err
	}
	seal, err := e.dir.ReadSeal(e.magic)
	if err != nil {
		return nil, nil, err
	}
	if seal != nil && len(files.Of(folder.WAL)) == 0 {
		return files, seal, nil
	}
	files, err = e.dir.Trim(files)
	return files, nil, err
}

// checkedAtOpen is as many bytes of tables as take a few milliseconds to check.
const checkedAtOpen = 16 << 20

// readFiles has a reader serve the files. It returns ErrCorrupt for any that would
// make Badger panic, lose data or refuse to open. The bodies of value logs are left
// to each read, as damage there costs only its own record. So, in a large store, are
// the inner blocks of tables.
func (e *Engine) readFiles(files folder.Listing, seal *folder.Seal) error {
	if err := e.dir.Check(files, seal); err != nil {
		return err
	}
	tables, err := e.currentTables(files)
	if err != nil {
		return err
	}
	if err := checkKeyRegistry(e.dir); err != nil {
		return err
	}
	depth := outerBlocks
	if tables.Size() <= checkedAtOpen {
		depth = everyBlock
	}
	r, err := e.openReader(tables, depth, files, afterCrash)
	if err != nil {
		return err
	}
	e.tables.Store(&tables)
	e.sources.Replace(r)
	return nil
}

// rescue serves what the raw files hold. The damage may be nil.
func (e *Engine) rescue(files folder.Listing, seal *folder.Seal, damage error) error {
	e.sources.Replace(nil)
	tables := files.Of(folder.Table)
	listed, err := e.currentTables(files)
	if err == nil && seal == nil {
		// A kill can leave the input of a merge behind, without its deletions.
		tables = listed.Files()
	}
	found, err := rescue.Open(e.dir, e.magic, slices.Concat(tables, files.Of(folder.Log, folder.WAL)))
	if err != nil {
		return err
	}
	e.sources.Replace(found)
	e.rescued = true
	e.damage = e.refuseIfDamaged(damage)
	if damage != nil {
		e.log.Error("opened a damaged store for reading only", "error", damage)
	}
	return nil
}

func (e *Engine) startWriting(start records.Start) error {
	if err := e.ensureStarted(context.Background()); err != nil {
		return err
	}
	e.writable = true
	return e.prepare(start)
}

func (e *Engine) prepare(start records.Start) error {
	head, err := records.Prepare(context.Background(), e, start)
	e.setHead(head)
	e.Hold(head.Commit)
	return err
}

// count notes the sizes of files. Those of logs must not include what Badger has
// allocated in advance.
func (e *Engine) count(files folder.Listing) {
	e.disk.Tables.Store(files.Of(folder.Table).Size())
	e.disk.Unflushed.Store(files.Of(folder.WAL).Size())
	e.disk.Logs.Store(files.Of(folder.Log).Size())
}
