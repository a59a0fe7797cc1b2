package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

type changeRow struct {
	Key    console.Name `json:"key"`
	Change string       `json:"change"` // "added", "updated" or "removed"
}

func (a *app) addCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add --db DIR PATH...",
		Short: "Store images under their absolute paths",
		Long: `Store the images in files and folders, each under its absolute path. The store is
made if there is none.

A file that is stored with the same size and time of change is not read again, so
run add again to catch up with a folder, or to go on after Ctrl-C.

A bad image is named, the rest are stored, and the exit status is 1. Other files
in a folder are passed over. With --json, each change is printed once it is on disk.`,
		Example: `  dbtool add --db photos.db ~/Pictures
  dbtool add --db photos.db --index-only --prune ~/Pictures`,
		Args: cobra.MinimumNArgs(1),
	}
	job := adding{app: a}
	cmd.Flags().BoolVar(&job.force, "force", false, "read unchanged files too")
	cmd.Flags().BoolVar(&job.prune, "prune", false, "remove the keys of files that are gone from the folders")
	a.addFlags(cmd)
	return a.action(cmd, func(paths []string) error {
		return a.withStore(func(store *db.DB) error {
			changes := map[string]int{}
			job.changed = func(key, change string) {
				changes[change]++
				a.Result(changeRow{console.Name(key), change}, "")
			}
			err := job.run(store, paths)
			summary := "added " + console.Count(changes["added"], "image")
			changes["unchanged"] = job.unchanged
			for _, change := range []string{"updated", "unchanged", "removed"} {
				if changes[change] > 0 {
					summary += fmt.Sprintf(", %s %s", humanize.Comma(int64(changes[change])), change)
				}
			}
			a.Result(nil, "%s", summary)
			return err
		})
	})
}

func (a *app) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.options.IndexOnly, "index-only", false, "store what searches need, but not the files")
	a.excludeFlag(cmd)
	a.decodeFlags(cmd)
}

// A group is committed when it reaches any of these. Each commit costs two syncs.
const (
	groupImages = 256
	groupMemory = 32 << 20
	groupDelay  = 250 * time.Millisecond
)

// An adding brings a store up to date with some files and folders.
type adding struct {
	*app
	force, prune bool
	anyKind      bool // an index-only image is good enough, even for a full add
	changed      func(key, change string)

	store     *db.DB
	known     map[string]record // as the store was before
	unchanged int
	dropped   int // stored files that gave way to index-only images

	// Once an image does not fit on the disk, none as large is tried.
	tooLarge atomic.Int64
	unfitted atomic.Int64
	diskFull error
}

func (j *adding) run(store *db.DB, paths []string) error {
	j.store = store
	j.tooLarge.Store(math.MaxInt64)
	inputs, err := j.survey(paths)
	if err == nil {
		err = j.decodeAndCommit(inputs)
	}
	if j.dropped > 0 {
		j.Warn("%s replaced by index-only images", console.Count(j.dropped, "stored file"))
	}
	if j.diskFull != nil {
		j.Skip("%s not stored: %v", console.Count(int(j.unfitted.Load()), "file"), j.diskFull)
	}
	return err
}

// decodeAndCommit decodes on all cores while it commits in groups.
func (j *adding) decodeAndCommit(inputs []walk.Input) error {
	d, ready := j.newDecoder(j.store), make(chan *disk.Decoded, groupImages)
	defer d.Finish()
	stages, ctx := errgroup.WithContext(j.ctx)
	stages.Go(func() error {
		defer close(ready)
		return j.InParallel(ctx, "adding", len(inputs), func(ctx context.Context, i int) error {
			if inputs[i].Expected && !j.mayFit(inputs[i].Size) {
				return nil
			}
			img, err := d.Decode(ctx, inputs[i])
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
			group := gather(first, ready, min(groupMemory, d.Files.Size/4))
			if err := errors.Join(j.commit(ctx, group), j.Flush()); err != nil {
				return err
			}
			for _, d := range group {
				d.Release()
			}
		}
		return ctx.Err()
	})
	return stages.Wait()
}

func gather(first *disk.Decoded, ready <-chan *disk.Decoded, memory int64) []*disk.Decoded {
	group, timeout := []*disk.Decoded{first}, time.After(groupDelay)
	for memory -= first.Memory; memory > 0 && len(group) < groupImages; {
		select {
		case d, ok := <-ready:
			if !ok {
				return group
			}
			group, memory = append(group, d), memory-d.Memory
		case <-timeout:
			return group
		}
	}
	return group
}

// mayFit counts a file that cannot.
func (j *adding) mayFit(size int64) bool {
	fits := size < j.tooLarge.Load()
	if !fits {
		j.unfitted.Add(1)
	}
	return fits
}

// commit halves a group that is refused for its size.
func (j *adding) commit(ctx context.Context, group []*disk.Decoded) error {
	if len(group) == 1 && !j.mayFit(int64(group[0].Image.Info().Size)) {
		return nil
	}
	err := j.store.Update(ctx, func(tx *db.Txn) error {
		for _, d := range group {
			if err := tx.Put(d.Path, d.Image); err != nil {
				return err
			}
		}
		return nil
	})
	switch full := errors.Is(err, db.ErrDiskFull); {
	case err == nil:
		for _, d := range group {
			j.committed(d.Path)
		}
		return nil
	case !full && !errors.Is(err, db.ErrTxnTooLarge) && !errors.Is(err, db.ErrInvalidKey):
		return err
	case len(group) > 1:
		if err := j.commit(ctx, group[:len(group)/2]); err != nil {
			return err
		}
		return j.commit(ctx, group[len(group)/2:])
	case full:
		j.diskFull = err
		j.unfitted.Add(1)
		j.tooLarge.Store(int64(len(group[0].Image.Bytes())))
	default:
		j.SkipFile(group[0].Path, err)
	}
	return nil
}

func (j *adding) committed(key string) {
	old, replaced := j.known[key]
	if !replaced {
		j.changed(key, "added")
		return
	}
	if j.changed(key, "updated"); old.whole && j.options.IndexOnly {
		j.dropped++
	}
}
