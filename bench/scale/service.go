package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

// tenants times searches under prefixes of several sizes, each against the search with none.
func (c *column) tenants(store *db.DB) {
	first := corpus.Key(0)
	prefixes := []string{"/none/", first[:len(first)-len("00.bmp")], filepath.ToSlash(filepath.Dir(first)), "/photos/000", "/photos/"}
	for _, search := range []struct {
		name string
		run  func(*db.Txn, *db.Image, ...db.SearchOption) ([]db.Match, error)
	}{
		{"`Same`", func(tx *db.Txn, q *db.Image, o ...db.SearchOption) ([]db.Match, error) {
			return tx.Similar(q, db.Same, o...)
		}},
		{"`Edited`", func(tx *db.Txn, q *db.Image, o ...db.SearchOption) ([]db.Match, error) {
			return tx.Similar(q, db.Edited, o...)
		}},
		{"`Nearest`", func(tx *db.Txn, q *db.Image, o ...db.SearchOption) ([]db.Match, error) {
			return tx.Nearest(q, 10, o...)
		}},
	} {
		c.row(search.name+" in a tenant of 0, 100, 1,000, 10,000 and all, against no prefix", func() any {
			queries := c.queries(store)
			median := func(options ...db.SearchOption) time.Duration {
				return measure.Repeat(len(queries), func(i int) {
					measure.Check(store.View(c.ctx, func(tx *db.Txn) error { return errOf(search.run(tx, queries[i], options...)) }))
				}).Median()
			}
			median() // so that each query has prepared itself
			whole := median()
			var ratios []string
			for _, prefix := range prefixes {
				ratios = append(ratios, fmt.Sprintf("%.2f", measure.Ratio(median(db.Prefix(prefix)), whole)))
			}
			return strings.Join(ratios, ", ")
		})
	}
}

// shares reports how much of the store a layer passes that asks for a share, over all features.
func (c *column) shares(store *db.DB) {
	for _, share := range []float64{0.05, 0.002} {
		c.row(fmt.Sprintf("passed by `Share: %v`: 5th, 50th and 95th percentile", share), func() any {
			var passed []float64
			features := store.Features()
			for i, query := range c.queries(store) {
				measure.Check(store.View(c.ctx, func(tx *db.Txn) error {
					matches, err := tx.Query(query, db.Model{{Feature: features[i%len(features)].Name, Share: share}})
					passed = append(passed, 100*float64(len(matches))/float64(c.images))
					return err
				}))
			}
			slices.Sort(passed)
			return fmt.Sprintf("%.2f%%, %.2f%%, %.2f%%", passed[len(passed)/20], passed[len(passed)/2], passed[len(passed)*19/20])
		})
	}
}

// deadlines reports how long after its context's end each slow call returns.
func (c *column) deadlines() {
	c.row("the latest return after a deadline", func() any {
		store := measure.Must(db.Open(c.dir, &db.Options{IndexOnly: true}))
		query := c.queries(store)[0]
		view := func(read func(*db.Txn) error) func(context.Context) error {
			return func(ctx context.Context) error { return store.View(ctx, read) }
		}
		var latest time.Duration
		var culprit string
		for name, call := range map[string]func(context.Context) error{
			"Similar":    view(func(tx *db.Txn) error { return errOf(tx.Similar(query, 1, db.AnyOrientation())) }),
			"Query":      view(func(tx *db.Txn) error { return errOf(tx.Query(query, db.LooksLike())) }),
			"Duplicates": func(ctx context.Context) error { return errOf(store.Duplicates(ctx, db.Edited, nil)) },
			"Verify":     func(ctx context.Context) error { return errOf(store.Verify(ctx)) },
			"Backup":     func(ctx context.Context) error { return store.Backup(ctx, io.Discard) },
			"Train":      func(ctx context.Context) error { return errOf(store.Train(ctx, db.Training{})) },
			"Compact":    store.Compact,
		} {
			for patience := 5 * time.Millisecond; patience < time.Second; patience *= 2 {
				ctx, cancel := context.WithTimeout(c.ctx, patience)
				late := measure.Time(func() { _ = call(ctx) }) - patience
				cancel()
				if late > latest {
					latest, culprit = late, name
				}
			}
		}
		measure.Check(errors.Join(store.Compact(c.ctx), store.Close())) // which ends what was cut short
		return fmt.Sprintf("%s (`%s`)", measure.Show(latest), culprit)
	})
}

// manyCopies times the question whether there is a copy, in stores of nothing but copies.
func (c *column) manyCopies() {
	c.row("`Any` among as many copies of one picture, up to 10,000, against among one", func() any {
		dir := measure.Must(os.MkdirTemp(*work, "copies"))
		store := measure.Must(db.Open(dir, &db.Options{IndexOnly: true}))
		stored, repost := c.foundRepost(store)
		among := func(copies int) time.Duration {
			for first := 0; first < copies; first += 1000 {
				measure.Check(store.Update(c.ctx, func(tx *db.Txn) (err error) {
					for i := first; i < min(first+1000, copies) && err == nil; i++ {
						err = tx.Put(corpus.Key(i), stored)
					}
					return err
				}))
			}
			measure.Check(store.Compact(c.ctx))
			queries := make([]*db.Image, 100)
			for i := range queries {
				queries[i] = measure.Must(store.Decode(repost))
			}
			return measure.Repeat(len(queries), func(i int) {
				measure.Check(store.View(c.ctx, func(tx *db.Txn) error { return errOf(tx.Similar(queries[i], db.Edited, db.Any())) }))
			}).Median()
		}
		one, many := among(1), among(min(c.images, 10_000))
		measure.Check(errors.Join(store.Close(), os.RemoveAll(dir)))
		return fmt.Sprintf("%s (%.1fx)", measure.Show(many), measure.Ratio(many, one))
	})
}

// foundRepost returns the first photo whose repost matches it. Without a match, every copy is compared.
func (c *column) foundRepost(store *db.DB) (original *db.Image, repost []byte) {
	for _, file := range c.files {
		photo, _, err := image.Decode(bytes.NewReader(file))
		measure.Check(err)
		original = measure.Must(store.Decode(file))
		repost = imagetest.JPEG(imagetest.Crop(photo, 0.04, 0.04, 0.96, 0.96), 70)
		if measure.Must(db.Compare(original, measure.Must(store.Decode(repost)))).Distance <= db.Edited {
			return original, repost
		}
	}
	panic("no repost matches its photo")
}
