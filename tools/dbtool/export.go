package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/flags"
	"github.com/axialdb/axialdb/tools/dbtool/internal/npy"
)

type manifestRow struct {
	factsRow
	Row  int          `json:"row"`
	File console.Name `json:"file,omitempty"`
}

type exportRow struct {
	Images int `json:"images"`
	Files  int `json:"files"`
	Values int `json:"values"`
}

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export --db DIR OUTDIR",
		Short: "Write the files, a manifest and the vectors in open formats",
		Long: `Write the whole store to OUTDIR, which must be missing or empty:

  manifest.jsonl     a line for each image, in the order of the keys; written last
  files/KEY          each stored file, byte for byte
  renamed/ROW.FORMAT those whose keys cannot be paths there
  values.jsonl       a line for each plain value, in base64
  signatures.npy     int8; row N of each array is line N of the manifest
  coefficients.npy   float32, in the store's basis
  features/NAME.npy  float32`,
		Example: "  dbtool export --db photos.db exported",
		Args:    cobra.ExactArgs(1),
	}
	return a.action(cmd, func(args []string) error {
		return a.viewing(func(store *db.DB, tx *db.Txn) error {
			if entries, err := os.ReadDir(args[0]); len(entries) > 0 {
				return fmt.Errorf("%q is not empty; choose an empty or new folder", args[0])
			} else if err != nil {
				if err := os.MkdirAll(args[0], 0o700); err != nil {
					return err
				}
			}
			root, err := os.OpenRoot(args[0])
			if err != nil {
				return err
			}
			e := export{app: a, store: store, root: root, arrays: map[string]*npy.Array{}}
			if err = errors.Join(e.run(tx), root.Close()); err == nil {
				a.Result(e.done, "exported %s, with %s and %s",
					console.Count(e.done.Images, "image"), console.Count(e.done.Files, "file"), console.Count(e.done.Values, "plain value"))
			}
			return err
		})
	})
}

// An export writes only through its root, and only new files.
type export struct {
	*app
	store  *db.DB
	root   *os.Root
	arrays map[string]*npy.Array
	done   exportRow
}

func (e *export) create(path string) (*os.File, error) {
	if err := e.root.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return e.root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

func (e *export) run(tx *db.Txn) error {
	const manifest = "manifest.jsonl"
	if err := e.values(tx); err != nil {
		return err
	}
	f, err := e.create(manifest + ".part")
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	if err = e.createArrays(); err == nil {
		err = e.images(tx, json.NewEncoder(w))
	}
	for _, a := range e.arrays {
		err = errors.Join(err, a.Close())
	}
	if err = errors.Join(err, w.Flush(), f.Close()); err != nil {
		return err
	}
	return e.root.Rename(manifest+".part", manifest)
}

func (e *export) values(tx *db.Txn) error {
	f, err := e.create("values.jsonl")
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	lines := json.NewEncoder(w)
	err = eachSound(e.app, tx.Values(""), func(v db.KeyValue) error {
		e.done.Values++
		return lines.Encode(valueRow{console.Name(v.Key), v.Value})
	})
	return errors.Join(err, w.Flush(), f.Close())
}

func (e *export) createArrays() error {
	dtypes := map[string]string{"signatures": "|i1", "coefficients": "<f4"}
	for _, feature := range flags.FeatureNames() {
		dtypes["features/"+feature] = "<f4"
	}
	for path, dtype := range dtypes {
		f, err := e.create(filepath.FromSlash(path) + ".npy")
		if err != nil {
			return err
		}
		e.arrays[path] = npy.New(f, dtype)
	}
	return nil
}

func (e *export) images(tx *db.Txn, manifest *json.Encoder) error {
	stats, err := e.store.Stats(e.ctx)
	if err != nil {
		return err
	}
	report, end := e.Progress("exporting")
	defer end()
	// Images are read and analysed on all cores, and written in order.
	stages, ctx := errgroup.WithContext(e.ctx)
	queue := make(chan func() (analysed, error), 2*runtime.GOMAXPROCS(0))
	stages.Go(func() error {
		defer close(queue)
		return eachSound(e.app, tx.List(""), func(info db.Info) error {
			result := sync.OnceValues(func() (analysed, error) { return e.analyse(tx, info) })
			select {
			case queue <- result:
				stages.Go(func() error { _, _ = result(); return nil })
			case <-ctx.Done():
			}
			return ctx.Err()
		})
	})
	stages.Go(func() error {
		for result := range queue {
			img, err := result()
			if errors.Is(err, db.ErrCorrupt) {
				e.Skip("%v", err)
				continue
			} else if err == nil {
				err = e.write(img, manifest)
			}
			if err != nil {
				return err
			}
			report(e.done.Images, stats.Images)
		}
		return nil
	})
	return stages.Wait()
}

type analysed struct {
	db.Info
	db.Analysis
	data []byte
}

func (e *export) analyse(tx *db.Txn, info db.Info) (analysed, error) {
	img, err := tx.Get(info.Key)
	if err != nil {
		return analysed{}, err
	}
	analysis, err := e.store.Analyse(img)
	return analysed{info, analysis, img.Bytes()}, err
}

func (e *export) write(img analysed, manifest *json.Encoder) (err error) {
	row := manifestRow{factsRow: factsOf(img.Info, img.Analysis), Row: e.done.Images}
	if !img.IndexOnly {
		if row.File, err = e.file(img.Info, img.data); err != nil {
			return err
		}
		e.done.Files++
	}
	signature := img.Signatures[0]
	err = errors.Join(manifest.Encode(row),
		e.arrays["signatures"].Add(signature, len(signature)), e.arrays["coefficients"].AddFloats(img.Coefficients[0]))
	for feature, values := range img.Features {
		err = errors.Join(err, e.arrays["features/"+feature].AddFloats(values))
	}
	e.done.Images++
	return err
}

// file writes an image's file at its key, if that is a path that is free.
func (e *export) file(info db.Info, data []byte) (console.Name, error) {
	key := filepath.ToSlash(info.Key)
	if filepath.VolumeName(info.Key) != "" {
		key = strings.Replace(key, ":", "", 1)
	}
	var f *os.File
	path, err := filepath.Localize("files/" + strings.TrimPrefix(key, "/"))
	if err == nil {
		f, err = e.create(path)
	}
	if err != nil {
		path = filepath.Join("renamed", fmt.Sprintf("%d.%s", e.done.Images, info.Format))
		if f, err = e.create(path); err != nil {
			return "", err
		}
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = e.root.Chtimes(path, info.ModTime, info.ModTime) // the zero time changes nothing
	}
	return console.Name(filepath.ToSlash(path)), err
}
