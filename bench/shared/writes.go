package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db"
)

// A round is some processes that write at once, for a time.
type round struct {
	Job                string
	Processes, Writers int
	FileSize           int // of a blind write; 0 is index-only
	FirstUpload        int // so that no round repeats another's
	Process            int // which of them a worker is
}

// A tally is what one process, or all, did in a round.
type tally struct {
	Done, Stored int64
	PerSecond    float64
}

// run starts the processes together once all are ready.
func (r round) run() (total tally) {
	var starts []io.Closer
	var reports []*json.Decoder
	var workers []*exec.Cmd
	for r.Process = range r.Processes {
		args := []string{"worker", "-n", fmt.Sprint(*images), "-for", duration.String()}
		if r.Process == 0 && strings.HasPrefix(r.Job, "ours") {
			args = append(args, "-profile", *profile)
		}
		cmd := exec.Command(os.Args[0], append(args, flag.Args()...)...)
		cmd.Env = append(os.Environ(), "AXIALDB_ROUND="+string(measure.Must(json.Marshal(r))))
		cmd.Stderr = os.Stderr
		starts = append(starts, measure.Must(cmd.StdinPipe()))
		reports = append(reports, json.NewDecoder(measure.Must(cmd.StdoutPipe())))
		measure.Check(cmd.Start())
		workers = append(workers, cmd)
	}
	for _, report := range reports {
		measure.Check(report.Decode(new(tally)))
	}
	for _, start := range starts {
		measure.Check(start.Close())
	}
	for i, report := range reports {
		var t tally
		measure.Check(report.Decode(&t))
		measure.Check(workers[i].Wait())
		total = tally{total.Done + t.Done, total.Stored + t.Stored, total.PerSecond + t.PerSecond}
	}
	return total
}

// A job is a worker's writes, of which it has prepared some number.
type job struct {
	count int
	write func(i int) (stored bool)
	end   func()
}

func worker() {
	var r round
	measure.Check(json.Unmarshal([]byte(os.Getenv("AXIALDB_ROUND")), &r))
	j := map[string]func() job{"ours": r.ourUploads, "pgvector": r.peerUploads, "ours, blind": r.ourPuts, "INSERT": r.inserts}[r.Job]()
	report := json.NewEncoder(os.Stdout)
	measure.Check(report.Encode(tally{}))
	measure.Must(io.ReadAll(os.Stdin))

	endProfile := startProfile()
	var next, done, stored atomic.Int64
	var writers sync.WaitGroup
	start := time.Now()
	for range r.Writers {
		writers.Go(func() {
			for i := int(next.Add(1) - 1); i < j.count && time.Since(start) < *duration; i = int(next.Add(1) - 1) {
				if j.write(i) {
					stored.Add(1)
				}
				done.Add(1)
			}
		})
	}
	writers.Wait()
	perSecond := float64(done.Load()) / time.Since(start).Seconds()
	endProfile()
	measure.Check(report.Encode(tally{done.Load(), stored.Load(), perSecond}))
	j.end()
}

// How many uploads a process prepares for each second of a round.
const (
	ourRate  = 700
	peerRate = 300
)

// files returns a process's uploads. One in ten is a photo as it may be stored, and the
// others are upside down, and so are new.
func (r round) files(rate int) [][]byte {
	paths := measure.Must(corpus.Files(flag.Args()...))
	rand.New(rand.NewPCG(2, 2)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	var files [][]byte
	for i := r.FirstUpload + r.Process; len(files) < int(float64(rate)*duration.Seconds()) && i < len(paths); i += r.Processes {
		if photo, err := corpus.Read(paths[i]); err == nil {
			files = append(files, imagetest.JPEG(imagetest.Orient(photo, false, 2*min(i%10, 1)), 80))
		}
	}
	return files
}

func (r round) ourUploads() job {
	store := open(filled(), db.Options{})
	measure.Check(store.Warm(ctx))
	var decoded []*db.Image
	for _, file := range r.files(ourRate) {
		decoded = append(decoded, measure.Must(store.Decode(file)))
	}
	upload := func(i int) (stored bool) {
		measure.Check(store.Update(ctx, func(tx *db.Txn) error {
			matches, err := tx.Similar(decoded[i], db.Edited)
			stored = len(matches) == 0
			if err != nil || !stored {
				return err
			}
			return tx.Put(randomKey("upload/"), decoded[i])
		}))
		decoded[i] = nil
		return stored
	}
	return job{len(decoded), upload, func() { measure.Check(store.Close()) }}
}

// peerUploads takes one round trip for each, and is given its signatures ready.
func (r round) peerUploads() job {
	pool := connect(r.Writers)
	files := r.files(peerRate)
	var signatures []string
	for _, file := range files {
		signatures = append(signatures, signatureOf(file))
	}
	insert := fmt.Sprintf(`
		INSERT INTO %[1]s SELECT $1, $2::text::vector, $3
		WHERE (SELECT signature <=> $2::text::vector FROM %[1]s ORDER BY 1 LIMIT 1) > 0.25`, peerTable())
	upload := func(i int) (stored bool) {
		var batch pgx.Batch // which is one transaction
		batch.Queue("SELECT pg_advisory_xact_lock(1)")
		batch.Queue(insert, randomKey("upload/"), signatures[i], files[i]).Exec(func(tag pgconn.CommandTag) error {
			stored = tag.RowsAffected() > 0
			return nil
		})
		measure.Check(pool.SendBatch(ctx, &batch).Close())
		return stored
	}
	return job{len(files), upload, pool.Close}
}

func uploads() {
	removeUploads()
	best := map[string]float64{}
	first := map[string]int{}
	for _, r := range []round{
		{Job: "pgvector", Processes: 1, Writers: 1}, {Job: "pgvector", Processes: 1, Writers: 2},
		{Job: "pgvector", Processes: 3, Writers: 1}, {Job: "pgvector", Processes: 3, Writers: 4},
		{Job: "ours", Processes: 3, Writers: 1}, {Job: "ours", Processes: 3, Writers: 16}, {Job: "ours", Processes: 3, Writers: 48},
	} {
		r.FirstUpload = first[r.Job]
		t := r.run()
		first[r.Job] += 2 * int(t.Done) // as one process may have got further than the others
		best[r.Job] = max(best[r.Job], t.PerSecond)
		fmt.Printf("%-8s %d x %2d writers: %5.0f a second; %d of %d stored\n", r.Job, r.Processes, r.Writers, t.PerSecond, t.Stored, t.Done)
	}
	fmt.Printf("among %d images, ours is %.1fx pgvector\n", *images, best["ours"]/best["pgvector"])
}

// removeUploads undoes an earlier run.
func removeUploads() {
	execute("DELETE FROM " + peerTable() + " WHERE key LIKE 'upload/%'")
	store := open(filled(), db.Options{MustExist: true})
	for more := true; more; {
		measure.Check(store.Update(ctx, func(tx *db.Txn) error {
			count := 0
			for key, err := range tx.Keys("upload/") {
				measure.Check(errors.Join(err, tx.Delete(key)))
				count++
				if count == fillGroup {
					break
				}
			}
			more = count > 0
			return nil
		}))
	}
	measure.Check(errors.Join(store.Compact(ctx), store.Close()))
}

// blindFiles are photos that are padded to a size, with bytes that do not compress.
func (r round) blindFiles() (files [][]byte) {
	for seed := range uint64(16) {
		file := imagetest.JPEG(imagetest.Scene(seed, 320, 240), 80)
		files = append(files, append(file, noise(r.FileSize-len(file))...))
	}
	return files
}

func noise(size int) []byte {
	b := make([]byte, max(size, 0))
	measure.Must(rand.NewChaCha8([32]byte{}).Read(b))
	return b
}

func (r round) ourPuts() job {
	store := open(place("bench_blind"), db.Options{IndexOnly: r.FileSize == 0})
	var decoded []*db.Image
	for _, file := range r.blindFiles() {
		decoded = append(decoded, measure.Must(store.Decode(file)))
	}
	put := func(i int) bool {
		measure.Check(store.Update(ctx, func(tx *db.Txn) error { return tx.Put(randomKey(""), decoded[i%len(decoded)]) }))
		return true
	}
	return job{math.MaxInt, put, func() { measure.Check(store.Close()) }}
}

// inserts writes one row for each image, with as many bytes as its file and its raster.
func (r round) inserts() job {
	pool := connect(r.Writers)
	var rows [][]byte
	for _, file := range r.blindFiles() {
		rows = append(rows, noise(r.FileSize+len(codec.AppendRaster(nil, measure.Must(raster.Decode(file, raster.Limits{}))))))
	}
	insert := func(i int) bool {
		measure.Must(pool.Exec(ctx, "INSERT INTO plain VALUES ($1, $2)", randomKey(""), rows[i%len(rows)]))
		return true
	}
	return job{math.MaxInt, insert, pool.Close}
}

func blind() {
	const drop = "DROP SCHEMA IF EXISTS bench_blind CASCADE; DROP TABLE IF EXISTS plain"
	defer execute(drop)
	for _, size := range []int{0, 100_000, 0, 100_000} {
		execute(drop, "CREATE TABLE plain (key text PRIMARY KEY, value bytea)", "ALTER TABLE plain ALTER value SET STORAGE EXTERNAL")
		plain := round{Job: "INSERT", Processes: 3, Writers: 16, FileSize: size}.run().PerSecond
		ours := round{Job: "ours, blind", Processes: 3, Writers: 16, FileSize: size}.run().PerSecond
		fmt.Printf("files of %6d bytes, 3 x 16 writers: INSERT %5.0f a second, ours %5.0f: %.2fx\n", size, plain, ours, ours/plain)
	}
}
