package badger

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// Close closes the store, and removes it if it is staged and not finished.
//
// Badger cannot close without writing a table. If there is no room or no descriptor
// for that, Close returns an error and goes on trying in the background. The folder
// stays locked until it succeeds or the process ends.
func (e *Engine) Close() (err error) {
	e.closeOnce.Do(func() { err = fault.FullDisk(e.close()) })
	return err
}

func (e *Engine) close() error {
	e.beginClose()
	e.janitor.stop()
	// These wait for work that a cancelled call has left, and are never released.
	ctx := context.Background()
	_ = errors.Join(e.reclaimLock.Acquire(ctx, 1), e.tablesLock.Acquire(ctx, 1), e.turn.Acquire(ctx, 1))
	e.sources.Replace(nil)

	err := e.stopIfRunning()
	if e.session != nil || e.stopping != nil {
		go e.keepClosing()
		return fmt.Errorf("%w; every commit is safe, and the store stays locked until it can be closed", err)
	}
	return errors.Join(err, e.leave())
}

func (e *Engine) stopIfRunning() error {
	if e.session == nil {
		return nil
	}
	if err := e.prepareToStop(); err != nil {
		return err
	}
	return e.stop()
}

// closeRetry is how often keepClosing tries.
const closeRetry = 250 * time.Millisecond

func (e *Engine) keepClosing() {
	for e.session != nil {
		time.Sleep(closeRetry)
		err := e.stopIfRunning()
		if errors.Is(err, fs.ErrNotExist) && e.session != nil {
			break // the folder has been removed
		}
	}
	if e.stopping != nil {
		<-e.stopping.closed
	}
	if err := e.leave(); err != nil {
		e.log.Warn("closing in the background failed", "error", err)
	}
}

// leave seals or wipes the folder, and unlocks it.
func (e *Engine) leave() (err error) {
	if e.folderLock == nil {
		return nil
	}
	if e.state != folder.Whole {
		return errors.Join(e.dir.Wipe(), e.folderLock.Close(), e.dir.RemoveLock())
	}
	if e.writable && !e.unsettled && e.Unwritable() == nil {
		err = e.seal()
	}
	return errors.Join(err, e.folderLock.Close())
}

func (e *Engine) seal() error {
	if _, err := e.removeEmptyFiles(); err != nil {
		return err
	}
	if err := e.dir.WriteSeal(e.magic, e.waste.Measured()); err != nil {
		return err
	}
	e.disk.KeepReserve(&e.head)
	return nil
}
