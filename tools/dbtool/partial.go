package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db"
)

func (a *app) partialFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.options.Partial, "partial", false, "also match pictures that share only a part: heavy crops, collages, any angle")
}

// preparePartial has a store make and keep what --partial needs, before a command opens
// it for reading. Otherwise each run would make that again. If the store cannot be
// written, it does just that.
func (a *app) preparePartial() error {
	if !a.options.Partial {
		return nil
	}
	var stats db.Stats
	err := a.reading(func(store *db.DB) (err error) {
		stats, err = store.Stats(a.ctx)
		return err
	})
	// Opening a store of an earlier release for writing would upgrade it.
	if err != nil || stats.Partial || stats.Images == 0 || stats.Format != codec.Format {
		return err
	}
	if a.ForPeople() {
		a.Warn("reading every image once, for --partial")
	}
	defer func(options db.Options) { a.options = options }(a.options)
	a.options.LockWait = 0
	err = a.changing(func(store *db.DB) error { return store.Warm(a.ctx) })
	if err != nil && a.ctx.Err() == nil && !errors.Is(err, db.ErrLocked) && !errors.Is(err, os.ErrPermission) {
		a.Warn("what --partial needs was not saved for next time: %v", err)
	}
	return a.ctx.Err()
}
