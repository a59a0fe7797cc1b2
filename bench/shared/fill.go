package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/index/feature"
)

const (
	// A store of more than so many images has each of them under several keys, which
	// loads no faster and is far quicker to make.
	mostDifferent = 100_000

	// fillTime is how long one run of fill adds images.
	fillTime = 140 * time.Second

	fillGroup = 1000
)

func fill() {
	store := open(filled(), db.Options{IndexOnly: true})
	defer func() { measure.Check(store.Close()) }()
	had := measure.Must(store.Stats(ctx)).Images
	if had >= *images {
		measure.Check(store.Compact(ctx))
		fmt.Println("done:", had, "images")
		return
	}
	keys := (*images + mostDifferent - 1) / mostDifferent
	start := time.Now()
	outOfTime := errors.New("out of time")
	commit := func(group []*db.Image) error {
		return store.Update(ctx, func(tx *db.Txn) (err error) {
			for _, img := range group {
				for range keys {
					err = errors.Join(err, tx.Put(randomKey("stored/"), img))
				}
			}
			return err
		})
	}
	var groupLock sync.Mutex
	var group []*db.Image
	err := measure.Must(corpus.Open(flag.Args()...)).Images(*images/keys, func(i int, file []byte) error {
		if i < had/keys {
			return nil
		}
		img, err := store.Decode(file)
		if err != nil {
			return err
		}
		groupLock.Lock()
		group = append(group, img)
		full := group
		if len(full)*keys < fillGroup {
			groupLock.Unlock()
			return nil
		}
		group = nil
		groupLock.Unlock()
		if err := commit(full); err != nil || time.Since(start) < fillTime {
			return err
		}
		return outOfTime
	})
	if !errors.Is(err, outOfTime) {
		measure.Check(err)
	}
	measure.Check(commit(group))
	fmt.Println(measure.Must(store.Stats(ctx)).Images, "images so far; run it again")
}

// randomKey has no order that would spare a commit the look at what it replaces.
func randomKey(prefix string) string { return fmt.Sprintf("%s%016x", prefix, rand.Uint64()) }

func peerTable() string { return fmt.Sprint("pgvector_", *images) }

// signatureOf returns a file's first signature, as pgvector reads it.
func signatureOf(file []byte) string {
	signature := feature.Signatures(measure.Must(raster.Decode(file, raster.Limits{})))[0]
	return strings.ReplaceAll(fmt.Sprint(signature), " ", ",")
}

func fillPeer() {
	rows := make([][]any, *images)
	measure.Check(measure.Must(corpus.Open(flag.Args()...)).Images(*images, func(i int, file []byte) error {
		rows[i] = []any{randomKey("stored/"), signatureOf(file)}
		return nil
	}))
	pool := connect(1)
	defer pool.Close()
	measure.Must(pool.Exec(ctx, "CREATE TEMPORARY TABLE texts (key text, signature text)"))
	measure.Must(pool.CopyFrom(ctx, pgx.Identifier{"texts"}, []string{"key", "signature"}, pgx.CopyFromRows(rows)))
	measure.Must(pool.Exec(ctx, fmt.Sprintf(`
		DROP TABLE IF EXISTS %[1]s;
		CREATE TABLE %[1]s (key text PRIMARY KEY, signature vector(%[2]d), file bytea);
		INSERT INTO %[1]s SELECT key, signature::vector FROM texts;
		SET maintenance_work_mem = '1GB';
		CREATE INDEX ON %[1]s USING hnsw (signature vector_cosine_ops);
		ANALYZE %[1]s`, peerTable(), len(feature.Signature{}))))
	fmt.Println("done:", *images, "signatures")
}
