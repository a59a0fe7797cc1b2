package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/db"
)

// model is a typical query: a quick layer, and three detailed ones.
func model() db.Model {
	m := db.LooksLike()[:4]
	for i := range m {
		m[i].Threshold = 0.25
	}
	return m
}

func once(do func() error) any { return measure.Show(measure.Time(func() { measure.Check(do()) })) }

func errOf[T any](_ T, err error) error { return err }

func (c *column) queries(store *db.DB) (images []*db.Image) {
	for _, file := range c.files {
		images = append(images, measure.Must(store.Decode(file)))
	}
	return images
}

// each times a read for every query, which is decoded outside the timing.
func (c *column) each(store *db.DB, read func(tx *db.Txn, i int, query *db.Image) error) func() any {
	return func() any {
		queries := c.queries(store)
		return measure.Show(measure.Repeat(len(queries), func(i int) {
			measure.Check(store.View(c.ctx, func(tx *db.Txn) error { return read(tx, i, queries[i]) }))
		}).Median())
	}
}

func (c *column) key(i int) string { return corpus.Key(i * 7919 % c.images) }

func (c *column) opening() {
	open := func(search bool) measure.Run {
		runs := make([]measure.Run, 5)
		for i := range runs {
			var store *db.DB
			runs[i] = measure.Call(func() {
				if store = measure.Must(db.Open(c.dir, &db.Options{ReadOnly: true})); search {
					query := measure.Must(store.Decode(c.files[1]))
					measure.Check(store.View(c.ctx, func(tx *db.Txn) error { return errOf(tx.Similar(query, db.Edited)) }))
				}
			})
			measure.Check(store.Close())
		}
		return measure.Fastest(runs)
	}
	c.row("`Open`", func() any { return open(false) })
	c.row("`Open` and a first `Similar`", func() any {
		took, path := open(true), filepath.Join(c.dir, "AXIALDB.index")
		if _, err := os.Stat(path); err != nil {
			return took
		}
		var reads []measure.Run
		for range 5 {
			reads = append(reads, measure.Call(func() { measure.Must(os.ReadFile(path)) }))
		}
		return fmt.Sprintf("%v (%.1fx reading the index's file)", took, measure.Ratio(took.Time, measure.Fastest(reads).Time))
	})
}

func (c *column) reads() {
	c.opening()
	empty := measure.Heap()
	store := measure.Must(db.Open(c.dir, &db.Options{ReadOnly: true}))
	c.row("`Similar`, `Same`", c.each(store, func(tx *db.Txn, _ int, q *db.Image) error { return errOf(tx.Similar(q, db.Same)) }))
	c.row("`Similar`, `Edited`", c.each(store, func(tx *db.Txn, _ int, q *db.Image) error { return errOf(tx.Similar(q, db.Edited)) }))
	c.row("`Similar`, `Edited`, any orientation", c.each(store, func(tx *db.Txn, _ int, q *db.Image) error {
		return errOf(tx.Similar(q, db.Edited, db.AnyOrientation()))
	}))
	c.row("heap an image, after those", func() any { return fmt.Sprintf("%d B", (measure.Heap()-empty)/int64(c.images)) })
	c.row("allocated by an `Edited`, on average", func() any {
		var before, after runtime.MemStats
		queries := c.queries(store)
		runtime.ReadMemStats(&before)
		for _, query := range queries {
			measure.Check(store.View(c.ctx, func(tx *db.Txn) error { return errOf(tx.Similar(query, db.Edited)) }))
		}
		runtime.ReadMemStats(&after)
		return fmt.Sprintf("%d KiB", int(after.TotalAlloc-before.TotalAlloc)/len(queries)>>10)
	})
	c.row("`Query`, four layers", c.each(store, func(tx *db.Txn, _ int, q *db.Image) error { return errOf(tx.Query(q, model())) }))
	c.row("`Nearest`, ten", c.each(store, func(tx *db.Txn, _ int, q *db.Image) error { return errOf(tx.Nearest(q, 10)) }))
	c.tenants(store)
	c.shares(store)
	c.row("`Get`", c.each(store, func(tx *db.Txn, i int, _ *db.Image) error { return errOf(tx.Get(c.key(i))) }))
	c.row("`Stat`", c.each(store, func(tx *db.Txn, i int, _ *db.Image) error { return errOf(tx.Stat(c.key(i))) }))
	c.row("`List`, all", func() any {
		return once(func() error {
			return store.View(c.ctx, func(tx *db.Txn) error {
				for _, err := range tx.List("") {
					measure.Check(err)
				}
				return nil
			})
		})
	})
	c.row("`Duplicates`, `Same`", func() any { return once(func() error { return errOf(store.Duplicates(c.ctx, db.Same, nil)) }) })
	c.row("`Verify`", func() any { return once(func() error { return errOf(store.Verify(c.ctx)) }) })
	c.row("`Backup`", func() any { return once(func() error { return store.Backup(c.ctx, io.Discard) }) })
	c.row("disk an image", func() any { return fmt.Sprintf("%d B", measure.Must(store.Stats(c.ctx)).DiskBytes/int64(c.images)) })
	measure.Check(store.Close())
}

// writes leaves the store with the images that it had.
func (c *column) writes() {
	options := &db.Options{IndexOnly: true}
	store := measure.Must(db.Open(c.dir, options))
	images := c.queries(store)
	measure.Check(store.View(c.ctx, func(tx *db.Txn) error { return errOf(tx.Similar(images[0], db.Same)) })) // so that commits keep the index
	key := func(i int) string { return fmt.Sprint("new/", i) }
	put := func(tx *db.Txn, i int) error { return tx.Put(key(i), images[i%len(images)]) }
	remove := func(tx *db.Txn, i int) error { return tx.Delete(key(i)) }
	singly := func(write func(*db.Txn, int) error) func() any {
		return func() any {
			return measure.Show(measure.Repeat(200, func(i int) {
				measure.Check(store.Update(c.ctx, func(tx *db.Txn) error { return write(tx, i) }))
			}).Median())
		}
	}
	c.row("`Put`, one a commit", singly(put))
	c.row("`SetMetadata`, one a commit", singly(func(tx *db.Txn, i int) error { return tx.SetMetadata(key(i), []byte("metadata")) }))
	c.row("`Rename` there and back, one a commit", singly(func(tx *db.Txn, i int) error {
		return errors.Join(tx.Rename(key(i), "moved"), tx.Rename("moved", key(i)))
	}))
	c.row("`PutValue`, one a commit", singly(func(tx *db.Txn, i int) error { return tx.PutValue(key(i), []byte("value")) }))
	c.row("`Delete`, one a commit", singly(remove))

	// Close brings the order distribution up to date, so this has all of its cost.
	const bulk = 1000
	inBulk := func(write func(*db.Txn, int) error) func() any {
		return func() any {
			measure.Check(store.Close())
			store = measure.Must(db.Open(c.dir, options))
			written := measure.Time(func() {
				measure.Check(store.Update(c.ctx, func(tx *db.Txn) (err error) {
					for i := 0; i < bulk && err == nil; i++ {
						err = write(tx, i)
					}
					return err
				}))
			})
			closed := measure.Time(func() { measure.Check(store.Close()) })
			store = measure.Must(db.Open(c.dir, options))
			return fmt.Sprintf("%s + %s", measure.Show(written/bulk), measure.Show(closed/bulk))
		}
	}
	c.row("`Put`, 1,000 a commit: each, + its upkeep", inBulk(put))
	c.row("`Delete`, 1,000 a commit: each, + its upkeep", inBulk(remove))
	c.row("`Edited` and heap an image, after replacing all three times", func() any {
		before := measure.Heap()
		edited := c.each(store, func(tx *db.Txn, _ int, q *db.Image) error { return errOf(tx.Similar(q, db.Edited)) })
		fresh, loaded := edited(), measure.Heap()
		c.replaceAll(store, 3)
		return fmt.Sprintf("%s (from %s), %d B (from %d)", edited(), fresh, (measure.Heap()-before)/int64(c.images), (loaded-before)/int64(c.images))
	})
	measure.Check(store.Close())
}

// replaceAll puts every image again, in a scattered order, and waits for the upkeep.
func (c *column) replaceAll(store *db.DB, times int) {
	const group = 100
	measure.Check(corpus.Each(times*c.images/group, func(first int) error {
		// An image that the same transaction got would not be written again.
		return store.View(c.ctx, func(old *db.Txn) error {
			return store.Update(c.ctx, func(tx *db.Txn) (err error) {
				for i := first * group; i < (first+1)*group && err == nil; i++ {
					err = tx.Put(c.key(i), measure.Must(old.Get(c.key(i))))
				}
				return err
			})
		})
	}))
	measure.Check(store.Compact(c.ctx))
}
