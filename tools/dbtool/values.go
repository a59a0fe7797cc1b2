package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/catalogue"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
)

type valueRow struct {
	Key   console.Name `json:"key"`
	Value []byte       `json:"value"`
}

func (a *app) valuesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "values",
		Short: "List, get, put and delete plain values",
		Long: `Plain values are what a program keeps beside its images, such as owners and quotas.
Their keys are apart from those of images. Those under dbtool/ are dbtool's own.`,
		Example: `  dbtool values put --db uploads.db quota/ann 500
  dbtool values ls --db uploads.db --json quota/`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("give ls, get, put or rm") },
	}
	cmd.AddCommand(a.listValuesCommand(), a.getValueCommand(), a.putValueCommand(), a.removeValuesCommand())
	return cmd
}

func (a *app) listValuesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ls --db DIR [PREFIX]",
		Short: "List the keys of plain values; with --json, the values too",
		Args:  cobra.MaximumNArgs(1),
	}
	l := a.newListing(cmd)
	return a.action(cmd, func(args []string) error {
		return a.viewing(func(_ *db.DB, tx *db.Txn) error {
			return eachSound(a, limited(tx.Values(prefixIn(args), db.After(l.after)), l.limit), func(v db.KeyValue) error {
				a.Keyed(v.Key, valueRow{console.Name(v.Key), v.Value}, "%s", console.Plain(v.Key))
				return nil
			})
		})
	})
}

func (a *app) getValueCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "get --db DIR KEY",
		Short: "Write a plain value to standard output; on a terminal, as text",
		Args:  cobra.ExactArgs(1),
	}
	return a.action(cmd, func(args []string) error {
		return a.viewing(func(_ *db.DB, tx *db.Txn) error {
			value, err := tx.Value(args[0])
			if err != nil {
				return err
			}
			if a.JSON || a.ForPeople() {
				a.Result(valueRow{console.Name(args[0]), value}, "%s", console.Plain(string(value)))
				return nil
			}
			_, err = os.Stdout.Write(value)
			return err
		})
	})
}

func (a *app) putValueCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "put --db DIR KEY [VALUE]",
		Short: "Store a plain value, or standard input if none is given",
		Args:  cobra.RangeArgs(1, 2),
	}
	return a.action(cmd, func(args []string) error {
		var source io.Reader = os.Stdin
		if len(args) == 2 {
			source = strings.NewReader(args[1])
		}
		value, err := io.ReadAll(io.LimitReader(source, db.MaxMetadataSize+1))
		if err != nil {
			return err
		}
		if len(value) > db.MaxMetadataSize {
			return fmt.Errorf("a plain value can have %s", console.Size(db.MaxMetadataSize))
		}
		return a.withStore(func(store *db.DB) error {
			return store.Update(a.ctx, func(tx *db.Txn) error { return tx.PutValue(args[0], value) })
		})
	})
}

func (a *app) removeValuesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rm --db DIR KEY...",
		Short: "Delete plain values",
		Args:  cobra.MinimumNArgs(1),
	}
	return a.action(cmd, func(keys []string) error {
		return a.changing(func(store *db.DB) error {
			var found []string
			err := store.View(a.ctx, func(tx *db.Txn) error {
				found = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(keys))), func(key string) bool { return a.lacksValue(tx, key) })
				return nil
			})
			if err != nil {
				return err
			}
			removed := 0
			err = catalogue.Remove(a.ctx, store, (*db.Txn).DeleteValue, found, func(key string) {
				a.Result(keyRow{console.Name(key)}, "")
				removed++
			})
			a.Result(nil, "removed %s", console.Count(removed, "plain value"))
			return err
		})
	})
}

// lacksValue reports a key that has none. A damaged one is there, and can be deleted.
func (a *app) lacksValue(tx *db.Txn, key string) bool {
	_, err := tx.Value(key)
	if err == nil || errors.Is(err, db.ErrCorrupt) {
		return false
	}
	a.Skip("%v", err)
	return true
}
