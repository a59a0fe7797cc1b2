package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
)

func (a *app) addCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add --db DIR PATH...",
		Short: "Store images under their absolute paths",
		Long: `Store the images in files and folders, each under its absolute path, in place of
any that the path has. The store is made if there is none.

A bad image is named, the rest are stored, and the exit status is 1. Other files
in a folder are passed over. With --json, each key is printed once it is on disk.`,
		Example: "  dbtool add --db photos.db --index-only ~/Pictures",
		Args:    cobra.MinimumNArgs(1),
	}
	a.addFlags(cmd)
	return a.action(cmd, func(paths []string) error {
		return a.withStore(func(store *db.DB) error {
			added := 0
			err := a.add(store, paths, func(group []*decoded) error {
				for _, d := range group {
					a.result(keyRow{d.path}, "")
				}
				added += len(group)
				return a.flush()
			})
			a.result(nil, "added %s", count(added, "image"))
			return err
		})
	})
}

func (a *app) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.options.IndexOnly, "index-only", false, "store what searches need, but not the files")
	a.decodeFlags(cmd)
}

// A group is committed when it reaches any of these. Each commit costs two syncs.
const (
	groupImages = 256
	groupMemory = 32 << 20
	groupDelay  = 250 * time.Millisecond
)

// add decodes on all cores while it commits in groups.
func (a *app) add(store *db.DB, paths []string, committed func([]*decoded) error) error {
	inputs, err := a.walk(paths)
	if err != nil {
		return err
	}
	d, ready := a.newDecoder(store), make(chan *decoded, groupImages)
	stages, ctx := errgroup.WithContext(a.ctx)
	stages.Go(func() error {
		defer close(ready)
		return a.inParallel(ctx, "adding", len(inputs), func(ctx context.Context, i int) error {
			img, err := d.decode(ctx, inputs[i])
			if img == nil || err != nil {
				return err
			}
			select {
			case ready <- img:
			case <-ctx.Done():
			}
			return nil
		})
	})
	stages.Go(func() error {
		for first := range ready {
			group := gather(first, ready, min(groupMemory, d.files.size/4))
			if err := store.Update(ctx, func(tx *db.Txn) error { return putAll(tx, group) }); err != nil {
				return err
			}
			for _, d := range group {
				d.release()
			}
			if err := committed(group); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	return stages.Wait()
}

func gather(first *decoded, ready <-chan *decoded, memory int64) []*decoded {
	group, timeout := []*decoded{first}, time.After(groupDelay)
	for memory -= first.memory; memory > 0 && len(group) < groupImages; {
		select {
		case d, ok := <-ready:
			if !ok {
				return group
			}
			group, memory = append(group, d), memory-d.memory
		case <-timeout:
			return group
		}
	}
	return group
}

func putAll(tx *db.Txn, group []*decoded) error {
	for _, d := range group {
		if err := tx.Put(d.path, d.image); err != nil {
			return err
		}
	}
	return nil
}
