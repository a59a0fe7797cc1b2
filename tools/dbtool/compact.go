package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
)

type compactRow struct {
	Before int64 `json:"disk_bytes_before"`
	After  int64 `json:"disk_bytes"`
}

func (a *app) compactCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "compact --db DIR",
		Short:   "Free the disk space of deleted and replaced images",
		Example: "  dbtool compact --db photos.db",
		Args:    cobra.NoArgs,
	}
	return a.action(cmd, func([]string) error {
		return a.changing(func(store *db.DB) error {
			before, err := store.Stats(a.ctx)
			if err = errors.Join(err, store.Compact(a.ctx)); err != nil {
				return err
			}
			after, err := store.Stats(a.ctx)
			if err == nil {
				a.Result(compactRow{before.DiskBytes, after.DiskBytes}, "compacted from %s to %s", console.Size(before.DiskBytes), console.Size(after.DiskBytes))
			}
			return err
		})
	})
}
