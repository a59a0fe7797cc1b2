package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
)

type keyRow struct {
	Key string `json:"key"`
}

type infoRow struct {
	Key       string `json:"key"`
	Format    string `json:"format"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
	Size      int    `json:"size"`
	IndexOnly bool   `json:"index_only"`
	Metadata  []byte `json:"metadata,omitempty"`
}

func (a *app) lsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ls --db DIR [PREFIX]",
		Short:   "List the keys, or those that start with PREFIX",
		Example: "  dbtool ls --db photos.db --json ~/Pictures/2024/",
		Args:    cobra.MaximumNArgs(1),
	}
	return a.action(cmd, func(args []string) error {
		return a.viewing(func(_ *db.DB, tx *db.Txn) error {
			return a.eachImage(tx, append(args, "")[0], func(key string, i db.Info) {
				a.result(infoRow{key, i.Format, i.Width, i.Height, i.Size, i.IndexOnly, i.Metadata}, "%s", plain(key))
			})
		})
	})
}

// eachImage names a damaged image and goes on.
func (a *app) eachImage(tx *db.Txn, prefix string, visit func(key string, info db.Info)) error {
	for key, err := range tx.Keys(prefix) {
		var info db.Info
		if err == nil {
			info, err = tx.Stat(key)
		}
		switch {
		case err == nil:
			visit(key, info)
		case errors.Is(err, db.ErrCorrupt):
			a.skip("%v", err)
		default:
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

func (a *app) getCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get --db DIR KEY",
		Short:   "Write a stored file to standard output",
		Example: "  dbtool get --db photos.db ~/Pictures/cat.jpg > cat.jpg",
		Args:    cobra.ExactArgs(1),
	}
	return a.action(cmd, func(args []string) error {
		return a.viewing(func(_ *db.DB, tx *db.Txn) error {
			key, err := resolve(tx, args[0])
			if err != nil {
				return err
			}
			img, err := tx.Get(key)
			if err != nil {
				return err
			}
			if img.Bytes() == nil {
				return fmt.Errorf("%q was added with --index-only, so its file is not stored", key)
			}
			out, err := binaryOutput()
			if err == nil {
				_, err = out.Write(img.Bytes())
			}
			return err
		})
	})
}

func binaryOutput() (*os.File, error) {
	if isTerminal(os.Stdout) {
		return nil, errors.New("the output is binary; redirect it to a file")
	}
	return os.Stdout, nil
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
			defer func() { a.result(nil, "removed %s", count(removed, "image")) }()
			// Small groups fit in what a full disk leaves.
			for group := range slices.Chunk(keys, groupImages) {
				var gone []string
				if err := store.Update(a.ctx, func(tx *db.Txn) (err error) { gone, err = a.remove(tx, group); return err }); err != nil {
					return err
				}
				for _, key := range gone {
					a.result(keyRow{key}, "")
				}
				removed += len(gone)
			}
			return nil
		})
	})
}

func (a *app) remove(tx *db.Txn, keys []string) (gone []string, err error) {
	for _, key := range keys {
		key, err := resolve(tx, key)
		if errors.Is(err, db.ErrNotFound) || errors.Is(err, db.ErrInvalidKey) {
			a.skip("%v", err)
			continue
		}
		if err == nil {
			err = tx.Delete(key)
		}
		if err != nil {
			return nil, err
		}
		gone = append(gone, key)
	}
	return gone, nil
}
