package badger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/levels"
	"github.com/axialdb/axialdb/db/internal/badger/mapped"
	"github.com/axialdb/axialdb/db/internal/badger/room"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t testing.TB, dir string, mode Mode) *Engine {
	t.Helper()
	e, err := Open(dir, mode, nil)
	check(t, err)
	t.Cleanup(func() { check(t, e.Close()) })
	return e
}

// commit commits a batch, after fill.
func commit(e *Engine, fill func(*records.Batch) error) error {
	ctx := context.Background()
	store, _, head, err := records.Open(ctx, e)
	if err != nil {
		return err
	}
	turn, err := e.Begin(ctx)
	if err != nil {
		return err
	}
	defer turn.End()
	b := store.NewBatch(ctx, turn, head)
	if err := fill(b); err != nil {
		return err
	}
	return b.Commit()
}

// put stores a plain value, or deletes it if it is nil.
func put(e *Engine, key string, value []byte) error {
	write := records.Delete(records.Values, key)
	if value != nil {
		write = records.PutValue(records.Values, key, value)
	}
	return commit(e, func(b *records.Batch) error { return b.Add([]*records.Write{write}) })
}

// contents returns all names and values at a commit, which Scan and Get must agree on.
func contents(t *testing.T, e *Engine, commit uint64) map[string]string {
	t.Helper()
	at := engine.Point{Commit: commit}
	scanned := map[string]string{}
	var names [][]byte
	check(t, e.Scan(t.Context(), at, nil, nil, 1<<20, func(name, value []byte) {
		scanned[string(name)] = string(value)
		names = append(names, bytes.Clone(name), append(bytes.Clone(name), 0))
	}))
	got := map[string]string{}
	check(t, e.Get(t.Context(), at, names, func(i int, value []byte) { got[string(names[i])] = string(value) }))
	if !maps.Equal(scanned, got) {
		t.Fatalf("at commit %d, Scan finds %d values and Get %d", commit, len(scanned), len(got))
	}
	return got
}

func hasKey(t *testing.T, e *Engine, key string) bool {
	t.Helper()
	return contents(t, e, engine.Newest)["av"+key] != ""
}

// copyOf returns a folder that is as a kill would leave an engine's.
func copyOf(t *testing.T, e *Engine) folder.Dir {
	dir := folder.Dir(t.TempDir())
	check(t, e.inTurn(t.Context(), func() error {
		files, err := e.dir.Matching("*")
		for _, f := range files.Where(func(f folder.File) bool { return filepath.Ext(f.Name) != ".reserve" }) {
			from, err := os.Open(e.dir.Path(f.Name))
			check(t, err)
			data, err := io.ReadAll(io.LimitReader(from, 1<<20))
			check(t, errors.Join(err, from.Close(), os.WriteFile(dir.Path(f.Name), data, 0o600)))
		}
		return err
	}))
	return dir
}

func edit(t *testing.T, path string, change func(data []byte)) {
	data, err := os.ReadFile(path)
	check(t, err)
	change(data)
	check(t, os.WriteFile(path, data, 0o600))
}

func restart(t *testing.T, e *Engine) {
	t.Helper()
	check(t, e.inTurn(t.Context(), func() error { return e.restart(t.Context(), change{}) }))
}

// Badger, the reader that stands in for it and our merges must agree on every snapshot.
func TestHeldSnapshotsOutlastRestartsAndMerges(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	e := mustOpen(t, t.TempDir(), Create)
	e.janitor.stop()
	held := map[uint64]map[string]string{}
	verify := func(what string) {
		for commit, want := range held {
			if !maps.Equal(contents(t, e, commit), want) {
				t.Fatalf("%s: commit %d has changed", what, commit)
			}
		}
	}
	for range 24 {
		for range 8 {
			value := [][]byte{nil, {}, []byte("small"), bytes.Repeat([]byte{byte(rng.Int())}, 5000)}[rng.IntN(4)]
			check(t, put(e, fmt.Sprint("key", rng.IntN(20)), value))
		}
		held[e.latest.Load()] = contents(t, e, e.latest.Load())
		if len(held) > 3 {
			delete(held, slices.Min(slices.Collect(maps.Keys(held))))
		}
		e.Hold(slices.Min(slices.Collect(maps.Keys(held))))

		files, err := e.dir.List()
		check(t, err)
		standIn, err := e.openReader(*e.tables.Load(), everyBlock, files, e.latest.Load())
		check(t, err)
		e.sources.Replace(standIn)
		verify("standing in")
		restart(t, e)

		// The level is any that keeps the versions in order.
		check(t, e.mergeTables(t.Context(), func(all levels.List) levels.Merge {
			level := []int{0, 0, 1, 3, levels.Last}[rng.IntN(5)]
			if level == 0 {
				return levels.MergeIfDue(all)
			}
			return levels.Merge{Tables: slices.DeleteFunc(slices.Clone(all), func(t levels.Table) bool { return t.Level > level }), Level: level}
		}))
		verify("merged")
	}
}

// Windows can lose a table that Badger has written and named in its manifest.
func TestATableThatWasNotSyncedCostsNothing(t *testing.T) {
	e := mustOpen(t, t.TempDir(), Create)
	check(t, put(e, "key", make([]byte, 5000)))
	e.sources.Replace(nil)
	check(t, e.prepareToStop())
	s := e.session
	e.session = nil
	e.unsettled = true
	removeWAL, err := s.close()
	check(t, err)
	defer removeWAL()
	dir := copyOf(t, e)
	edit(t, dir.Path(folder.Table.Name(1)), func(data []byte) { clear(data) })
	for _, mode := range []Mode{ReadOnly, Existing} {
		after := mustOpen(t, string(dir), mode)
		if after.rescued || !hasKey(t, after, "key") {
			t.Errorf("mode %d: the key is lost, or the store is damaged: %v", mode, after.damage)
		}
		check(t, after.Close())
	}
}

// The two logs are synced at once, so a power cut can keep a commit without its values.
func TestACommitWithoutItsValuesNeverHappened(t *testing.T) {
	e := mustOpen(t, t.TempDir(), Create)
	check(t, put(e, "first", bytes.Repeat([]byte("1"), 5000)))
	check(t, put(e, "second", bytes.Repeat([]byte("2"), 5000)))
	dir := copyOf(t, e)
	edit(t, dir.Path(e.session.logFile().Name), func(data []byte) { clear(data[8192:]) })
	for _, mode := range []Mode{ReadOnly, Existing} {
		after := mustOpen(t, string(dir), mode)
		if !hasKey(t, after, "first") || hasKey(t, after, "second") {
			t.Errorf("mode %d: it should have the first key only", mode)
		}
		check(t, after.Close())
	}
}

func TestAFailedSyncRefusesWritesUntilReopened(t *testing.T) {
	dir := t.TempDir()
	e := mustOpen(t, dir, Create)
	large := make([]byte, 5000)
	check(t, put(e, "before", large))
	check(t, e.session.log.Close()) // so that its sync fails
	for _, key := range []string{"failed", "after"} {
		if err := put(e, key, large); !errors.Is(err, fault.ErrWriteFailed) {
			t.Errorf("%s: got %v", key, err)
		}
	}
	e.session.log = nil
	check(t, e.Close())
	e = mustOpen(t, dir, Existing)
	if !hasKey(t, e, "before") || hasKey(t, e, "after") {
		t.Error("it should have the key from before, and not the one from after")
	}
	check(t, put(e, "again", large))
}

func TestAnUnknownManifestIsRefusedUntouched(t *testing.T) {
	e := mustOpen(t, t.TempDir(), Create)
	dir := copyOf(t, e)
	edit(t, dir.Path(folder.Manifest), func(data []byte) { data[len(manifestHeader)-1]++ })
	before, err := dir.Matching("*")
	check(t, err)
	_, err = Open(string(dir), Existing, nil)
	if !errors.Is(err, codec.ErrFormat) {
		t.Errorf("got %v", err)
	}
	after, err := dir.Matching("*")
	if err != nil || !slices.Equal(before, after) {
		t.Errorf("%v became %v, %v", before, after, err)
	}
}

// Only Windows needs them, but a new Badger that hides them should fail here.
func TestTheMappedLogsAreFound(t *testing.T) {
	e := mustOpen(t, t.TempDir(), Create)
	addresses, err := mapped.Addresses(e.session.db)
	if err != nil || len(addresses) != 2 || addresses[0] == addresses[1] {
		t.Fatalf("got %x, %v", addresses, err)
	}
	regions, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return // not Linux
	}
	for i, name := range []string{e.session.walFile().Name, e.session.logFile().Name} {
		start := fmt.Appendf(nil, "%x-", addresses[i])
		isIt := func(line []byte) bool { return bytes.HasPrefix(line, start) && bytes.HasSuffix(line, []byte(name)) }
		if !slices.ContainsFunc(bytes.Split(regions, []byte("\n")), isIt) {
			t.Errorf("%s is not mapped at %x", name, addresses[i])
		}
	}
}

// Whatever passes the check of its cost must fit in one Badger transaction.
func TestTheLargestBatchesCommit(t *testing.T) {
	const longKey = engine.MaxKeySize - 2
	for _, c := range []struct{ key, record int }{{1, 1}, {longKey, 1}, {1, engine.LargeValue - 60}, {longKey, engine.LargeValue}} {
		e := mustOpen(t, t.TempDir(), Create)
		body := make([]byte, c.record)
		fill := func(b *records.Batch) (err error) {
			for i := 0; err == nil; i++ {
				key := string(append(make([]byte, c.key), byte(i), byte(i>>8)))
				bodies := map[records.Kind][]byte{}
				for _, kind := range []records.Kind{records.File, records.Raster, records.Vector, records.Features, records.Metadata, records.Attached} {
					bodies[kind] = body
				}
				err = b.Add([]*records.Write{records.Put(records.Entry{Key: key}, bodies)})
			}
			return fault.Ignore(err, records.ErrBatchFull)
		}
		check(t, commit(e, fill))
		check(t, commit(e, fill)) // it replaces
		check(t, e.Close())
	}
}

func TestBadgerNeverStartsASecondMemoryTable(t *testing.T) {
	e := mustOpen(t, t.TempDir(), Create)
	value := make([]byte, 4000)
	for round := range 30 {
		check(t, commit(e, func(b *records.Batch) error {
			var writes []*records.Write
			for i := range 500 {
				writes = append(writes, records.PutValue(records.Values, fmt.Sprint(round, "/", i), value))
			}
			return b.Add(writes)
		}))
		check(t, e.inTurn(t.Context(), func() error {
			files, err := e.dir.List()
			if e.session.memTableSize != usualMemTable || files.Newest(folder.WAL) != 1 {
				t.Errorf("round %d: the memory table has %d bytes, and the files are %v", round, e.session.memTableSize, files)
			}
			return err
		}))
	}
	if len(*e.tables.Load()) < 2 {
		t.Error("the memory table never filled")
	}
}

// A merge that took the room which a commit had been promised ended the process.
func TestOnANearlyFullDiskOtherWritesWaitForTheTurn(t *testing.T) {
	e, err := Open(t.TempDir(), Create, nil)
	if err != nil {
		t.Fatal(err)
	}
	const step = 1 << 20
	steps := sort.Search(math.MaxInt32, func(n int) bool { return e.disk.Need(room.Amount{}.Plus(int64(n)*step, 0)) != nil })
	nearlyAll := func() room.Amount { return room.Amount{}.Plus(int64(steps)*step-engine.MaxCommitSize, 0) }
	writes := 0
	write := func() error {
		writes++
		return t.Context().Err()
	}
	err = e.inTurn(t.Context(), func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		return e.writeBesideCommits(ctx, nearlyAll, write)
	})
	if !errors.Is(err, context.DeadlineExceeded) || writes != 0 {
		t.Errorf("during a commit: %v, and %d writes", err, writes)
	}
	if err := errors.Join(e.writeBesideCommits(t.Context(), nearlyAll, write), e.Close()); err != nil || writes != 1 {
		t.Errorf("after it: %v, and %d writes", err, writes)
	}
}
