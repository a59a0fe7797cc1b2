package pgengine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"iter"
	"regexp"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/postgres/internal/bucket"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

// A file's row goes through these states:
//
//	staged    node is set     its node may still be uploading it
//	taken     neither is set  a record has it
//	doomed    due is set      no commit can take it; the collector deletes it when due
//
// A staged file is doomed when its node discards it or expires, and a taken one when
// its record is trimmed.

const (
	// smallFile is the size up to which a file costs less within the turn than in a
	// transaction of its own. In a store with a bucket, none counts as small.
	smallFile = 32 << 10

	// requestsAtOnce is for one call, to a bucket.
	requestsAtOnce = 16

	// stagingSize is about the most that one transaction stages in the database.
	stagingSize = 16 << 20
)

// Stage implements engine.Shared.
func (e *Engine) Stage(ctx context.Context, files [][]byte) ([]engine.Staged, error) {
	handles := make([]engine.Staged, len(files))
	var ids []string
	var bodies [][]byte
	for i, file := range files {
		if e.bucket != nil || len(file) > smallFile {
			ids = append(ids, rand.Text())
			bodies = append(bodies, file)
			handles[i] = engine.Staged(ids[len(ids)-1])
		}
	}
	if len(ids) == 0 {
		return handles, nil
	}
	stage := e.stageInDatabase
	if e.bucket != nil {
		stage = e.stageInBucket
	}
	if err := stage(ctx, ids, bodies); err != nil {
		e.Discard(handles)
		return nil, err
	}
	return handles, nil
}

// asNode runs the calls that a function makes for the ID of the node's session.
func (e *Engine) asNode(ctx context.Context, calls func(node string) []wire.Call) error {
	return e.shared.Retry(ctx, func() error {
		s, err := e.node.Session(ctx)
		if err != nil {
			return err
		}
		return e.shared.Transact(ctx, wire.Hasty, calls(s.ID)...) // the commit that takes a file makes it durable
	})
}

func (e *Engine) stageInDatabase(ctx context.Context, ids []string, bodies [][]byte) error {
	for len(ids) > 0 {
		count := 0
		for size := 0; count < len(ids) && size < stagingSize; count++ {
			size += len(bodies[count])
		}
		err := e.asNode(ctx, func(node string) (calls []wire.Call) {
			for i := range count {
				calls = append(calls, wire.SQL(`INSERT INTO @files (id, size, node, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
					ids[i], len(bodies[i]), node, bodies[i]))
			}
			return calls
		})
		if err != nil {
			return err
		}
		ids = ids[count:]
		bodies = bodies[count:]
	}
	return nil
}

func (e *Engine) stageInBucket(ctx context.Context, ids []string, bodies [][]byte) error {
	sizes := make([]int64, len(bodies))
	for i, body := range bodies {
		sizes[i] = int64(len(body))
	}
	err := e.asNode(ctx, func(node string) []wire.Call {
		return []wire.Call{wire.SQL(`
			INSERT INTO @files (id, size, node) SELECT id, size, $3 FROM unnest($1, $2) n (id, size) ON CONFLICT DO NOTHING`, ids, sizes, node)}
	})
	if err != nil {
		return err
	}
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(requestsAtOnce)
	for i, id := range ids {
		uploads.Go(func() error { return e.bucket.Put(ctx, id, bodies[i]) })
	}
	return uploads.Wait()
}

// Discard implements engine.Shared. It returns at once. If it fails, the files are
// doomed with the node's session.
func (e *Engine) Discard(files []engine.Staged) {
	var ids []string
	for _, handle := range files {
		if handle != "" {
			ids = append(ids, string(handle))
		}
	}
	if len(ids) == 0 {
		return
	}
	e.discarding.Add(1)
	go func() {
		defer e.discarding.Add(-1)
		_ = e.shared.Do(e.life, wire.Durable, wire.SQL(`UPDATE @files SET node = NULL, due = now() WHERE id = ANY ($1) AND node IS NOT NULL`, ids))
	}()
}

// download completes the values whose files are in the bucket.
func (e *Engine) download(ctx context.Context, at engine.Point, rows []row) error {
	if e.bucket == nil || !slices.ContainsFunc(rows, func(r row) bool { return r.file != "" }) {
		return nil
	}
	downloads, downloadCtx := errgroup.WithContext(ctx)
	downloads.SetLimit(requestsAtOnce)
	for i := range rows {
		r := &rows[i]
		if r.file == "" {
			continue
		}
		downloads.Go(func() (err error) {
			r.value, err = e.bucket.Append(downloadCtx, r.value, r.file, r.size)
			if errors.Is(err, bucket.ErrNoObject) {
				return e.explainAbsence(downloadCtx, at)
			}
			return err
		})
	}
	return downloads.Wait()
}

// explainAbsence returns nil if nothing but damage can have taken a file of a snapshot.
func (e *Engine) explainAbsence(ctx context.Context, at engine.Point) error {
	if err := e.bucket.Check(ctx); err != nil {
		return err
	}
	return e.read(ctx, at, func() []wire.Call { return nil })
}

// filesAtOnce is how many one statement of the collector names.
const filesAtOnce = 512

// collect deletes the doomed files that are due, or all of them.
func (e *Engine) collect(ctx context.Context, all bool) error {
	// This is durable, so that no failover can let a commit take a file that is gone.
	err := e.shared.Do(ctx, wire.Durable, wire.SQL(`
		UPDATE @files f SET node = NULL, due = now() WHERE node IS NOT NULL AND NOT EXISTS (SELECT FROM @nodes WHERE id = f.node)`))
	for err == nil {
		var ids []string
		due := wire.SQL(`SELECT id FROM @files WHERE due <= CASE WHEN $1 THEN 'infinity' ELSE now() END LIMIT $2`, all, filesAtOnce)
		err = e.shared.Do(ctx, wire.Snapshot, due.Each(func(r wire.Row) { ids = append(ids, string(r[0])) }))
		if err != nil || len(ids) == 0 {
			break
		}
		err = e.deleteFiles(ctx, ids)
	}
	return err
}

func (e *Engine) deleteFiles(ctx context.Context, ids []string) error {
	if e.bucket != nil {
		err := removeAll(ctx, e.bucket, func(yield func(bucket.Object, error) bool) {
			for _, id := range ids {
				if !yield(bucket.Object{ID: id}, nil) {
					return
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return e.shared.Do(ctx, wire.Hasty, wire.SQL(`DELETE FROM @files WHERE id = ANY ($1) AND due IS NOT NULL`, ids))
}

func removeAll(ctx context.Context, from *bucket.Bucket, objects iter.Seq2[bucket.Object, error]) error {
	removals, removalCtx := errgroup.WithContext(ctx)
	removals.SetLimit(requestsAtOnce)
	for o, err := range objects {
		if err != nil || removalCtx.Err() != nil {
			return cmp.Or(removals.Wait(), err, ctx.Err())
		}
		removals.Go(func() error { return from.Remove(removalCtx, o) })
	}
	return removals.Wait()
}

// fileID matches what rand.Text returns. Nothing else in a bucket is a file of ours.
var fileID = regexp.MustCompile(`^[A-Z2-7]{26,}$`)

// strays yields the objects, or their versions, that have no row. A frozen node can
// upload one late, and a restore of the database to an earlier time leaves many.
func (e *Engine) strays(ctx context.Context, versions bool) iter.Seq2[bucket.Object, error] {
	return func(yield func(bucket.Object, error) bool) {
		var page []bucket.Object
		flush := func() bool {
			unknown, err := e.withoutRows(ctx, page)
			page = page[:0]
			if err != nil {
				yield(bucket.Object{}, err)
				return false
			}
			return !slices.ContainsFunc(unknown, func(o bucket.Object) bool { return !yield(o, nil) })
		}
		for o, err := range e.bucket.List(ctx, versions) {
			if err != nil {
				yield(o, err)
				return
			}
			if fileID.MatchString(o.ID) {
				page = append(page, o)
			}
			if len(page) == filesAtOnce && !flush() {
				return
			}
		}
		flush()
	}
}

func (e *Engine) withoutRows(ctx context.Context, objects []bucket.Object) ([]bucket.Object, error) {
	ids := make([]string, len(objects))
	for i, o := range objects {
		ids[i] = o.ID
	}
	known := map[string]bool{}
	err := e.read(ctx, e.history.Position().Point, func() []wire.Call { // whose guard refuses a standby
		return []wire.Call{wire.SQL(`SELECT id FROM @files WHERE id = ANY ($1)`, ids).Each(func(r wire.Row) { known[string(r[0])] = true })}
	})
	return slices.DeleteFunc(slices.Clone(objects), func(o bucket.Object) bool { return known[o.ID] }), err
}

// sweepEvery is how often the bucket is listed, which costs a request for 1,000 files.
const sweepEvery = 24 * time.Hour

// sweepIfDue dooms the strays as if they had just been deleted, as another restore
// of the database may yet need them.
func (e *Engine) sweepIfDue(ctx context.Context) error {
	var due bool
	ask := wire.SQL(`SELECT swept < now() - $1 FROM @state`, sweepEvery)
	if err := e.shared.Do(ctx, wire.Snapshot, ask.Each(func(r wire.Row) { due = r.Bool(0) })); err != nil || !due {
		return err
	}
	for o, err := range e.strays(ctx, false) {
		if err == nil {
			err = e.shared.Do(ctx, wire.Hasty, wire.SQL(`
				INSERT INTO @files (id, size, due) SELECT $1, 0, now() + keep_files FROM @state ON CONFLICT DO NOTHING`, o.ID))
		}
		if err != nil {
			return err
		}
	}
	return e.shared.Do(ctx, wire.Hasty, wire.SQL(`UPDATE @state SET swept = now()`))
}
