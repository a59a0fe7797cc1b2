package main

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/catalogue"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
)

type keyRow struct {
	Key console.Name `json:"key"`
}

type infoRow struct {
	Key       console.Name `json:"key"`
	Format    string       `json:"format"`
	Width     int          `json:"width"`
	Height    int          `json:"height"`
	Size      int          `json:"size"`
	IndexOnly bool         `json:"index_only"`
	Modified  time.Time    `json:"modified,omitzero"`
	Metadata  []byte       `json:"metadata,omitempty"`
	Stale     bool         `json:"stale,omitempty"`
}

func infoRowOf(i db.Info) infoRow {
	return infoRow{console.Name(i.Key), i.Format, i.Width, i.Height, i.Size, i.IndexOnly, i.ModTime.UTC(), i.Metadata, i.Stale}
}

func (a *app) lsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ls --db DIR [PREFIX]",
		Short: "List the keys, or those that start with PREFIX",
		Example: `  dbtool ls --db photos.db --json ~/Pictures/2024/
  dbtool ls --db photos.db --after ~/Pictures/cat.jpg -k 100
  dbtool ls --db photos.db -0 /mnt/old/ | xargs -0 dbtool rm --db photos.db`,
		Args: cobra.MaximumNArgs(1),
	}
	l := a.newListing(cmd)
	return a.action(cmd, func(args []string) error {
		return a.viewing(func(_ *db.DB, tx *db.Txn) error {
			return eachSound(a, limited(tx.List(prefixIn(args), db.After(l.after)), l.limit), func(info db.Info) error {
				a.Keyed(info.Key, infoRowOf(info), "%s", console.Plain(info.Key))
				return nil
			})
		})
	})
}

// A listing is the flags of a command that lists keys.
type listing struct {
	after string
	limit uint
}

func (a *app) newListing(cmd *cobra.Command) *listing {
	l := new(listing)
	cmd.Flags().StringVar(&l.after, "after", "", "start after `KEY`, which need not exist")
	cmd.Flags().UintVarP(&l.limit, "limit", "k", 0, "print at most `N` keys")
	a.nullFlag(cmd, "print a NUL after each key, for xargs -0")
	return l
}

func prefixIn(args []string) string { return append(args, "")[0] }

// limited ends a listing after some sound items, or never for 0.
func limited[T any](items iter.Seq2[T, error], limit uint) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var sound uint
		for item, err := range items {
			if err == nil {
				sound++
			}
			if !yield(item, err) || limit > 0 && sound == limit {
				return
			}
		}
	}
}

// eachSound names a damaged item and goes on.
func eachSound[T any](a *app, items iter.Seq2[T, error], visit func(T) error) error {
	for item, err := range items {
		if err == nil {
			err = visit(item)
		}
		if errors.Is(err, db.ErrCorrupt) {
			a.Skip("%v", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// resolve lets a relative path stand for the key that add gave its file.
func resolve(tx *db.Txn, key string) (string, error) {
	_, err := tx.Stat(key)
	if path, bad := filepath.Abs(key); errors.Is(err, db.ErrNotFound) && bad == nil {
		if _, other := tx.Stat(path); !errors.Is(other, db.ErrNotFound) {
			key, err = path, other
		}
	}
	if errors.Is(err, db.ErrCorrupt) {
		err = nil // it is there, and can be deleted
	}
	return key, err
}

// fetch returns the image that a command's argument names.
func fetch(tx *db.Txn, arg string) (info db.Info, img *db.Image, err error) {
	key, err := resolve(tx, arg)
	if err == nil {
		img, err = tx.Get(key)
	}
	if err == nil {
		info = img.Info()
		info.Key = key
	}
	return info, img, err
}

func (a *app) getCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get --db DIR KEY",
		Short:   "Write a stored file to standard output",
		Example: "  dbtool get --db photos.db ~/Pictures/cat.jpg > cat.jpg",
		Args:    cobra.ExactArgs(1),
	}
	return a.action(cmd, func(args []string) error {
		return a.viewing(func(_ *db.DB, tx *db.Txn) error {
			info, img, err := fetch(tx, args[0])
			if err != nil {
				return err
			}
			if img.Bytes() == nil {
				return fmt.Errorf("%q was added with --index-only, so its file is not stored", info.Key)
			}
			out, err := console.BinaryOutput()
			if err == nil {
				_, err = out.Write(img.Bytes())
			}
			return err
		})
	})
}

func (a *app) rmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rm --db DIR KEY...",
		Short:   "Delete images from the store",
		Long:    "Delete images from the store. Your own files are not touched.",
		Example: "  dbtool rm --db photos.db ~/Pictures/cat.jpg",
		Args:    cobra.MinimumNArgs(1),
	}
	return a.action(cmd, func(keys []string) error {
		return a.changing(func(store *db.DB) error {
			removed := 0
			defer func() { a.Result(nil, "removed %s", console.Count(removed, "image")) }()
			found, err := a.stored(store, keys)
			if err != nil {
				return err
			}
			return catalogue.Remove(a.ctx, store, (*db.Txn).Delete, found, func(key string) {
				a.Result(keyRow{console.Name(key)}, "")
				removed++
			})
		})
	})
}

// stored resolves keys, each to a different image, and skips those that name none.
func (a *app) stored(store *db.DB, keys []string) (found []string, err error) {
	seen := map[string]bool{}
	err = store.View(a.ctx, func(tx *db.Txn) error {
		for _, key := range keys {
			switch key, err := resolve(tx, key); {
			case errors.Is(err, db.ErrNotFound), errors.Is(err, db.ErrInvalidKey):
				a.Skip("%v", err)
			case err != nil:
				return err
			case !seen[key]:
				seen[key] = true
				found = append(found, key)
			}
		}
		return nil
	})
	return found, err
}
