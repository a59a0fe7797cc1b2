package badger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/frame"
	"github.com/axialdb/axialdb/db/internal/records"
)

// A testHost has no snapshots.
type testHost struct{ *Engine }

func (h testHost) Rewrite(_ context.Context, fill func(add func(frame.Frame) error) error) error {
	return commit(h.Engine, func(b *records.Batch) error { return fill(b.Rewrite) })
}

func (h testHost) Drain(context.Context) error {
	h.Hold(h.latest.Load())
	return nil
}

func TestLargeFeaturesAreNotWaste(t *testing.T) {
	const images, featureSize = 100, 100_000
	dir := t.TempDir()
	e := mustOpen(t, dir, Create)
	var writes []*records.Write
	for i := range images {
		bodies := map[records.Kind][]byte{records.Raster: {1}, records.Vector: {1}, records.Features: make([]byte, featureSize)}
		writes = append(writes, records.Put(records.Entry{Key: fmt.Sprint(i)}, bodies))
	}
	check(t, commit(e, func(b *records.Batch) error { return b.Add(writes) }))
	first := e.session
	check(t, e.Reclaim(t.Context(), testHost{e}, engine.WhenDue))
	if e.session != first {
		t.Error("Badger was restarted")
	}
	check(t, e.Close())
	e = mustOpen(t, dir, Existing)
	if e.logsAreDue() {
		t.Error("the next writer would look again")
	}

	// Once their images have gone, they are.
	for i := range writes {
		writes[i] = records.Delete(records.Images, fmt.Sprint(i))
	}
	check(t, commit(e, func(b *records.Batch) error { return b.Add(writes) }))
	check(t, commit(e, func(b *records.Batch) error {
		_, err := b.Sweep(b.Head.Commit, b.Head.Commit)
		return err
	}))
	check(t, e.Reclaim(t.Context(), testHost{e}, engine.WhenDue))
	if size := e.disk.Logs.Load(); size > featureSize {
		t.Errorf("the logs have %d bytes", size)
	}
}

func TestALittleWasteIsErasedWhereItLies(t *testing.T) {
	e := mustOpen(t, t.TempDir(), Create)
	secret := bytes.Repeat([]byte("secret"), 1000)
	kept := bytes.Repeat([]byte("kept"), 100_000)
	check(t, errors.Join(put(e, "before", kept), put(e, "secret", secret), put(e, "after", kept), put(e, "secret", nil)))
	log := e.session.logFile()
	check(t, e.Reclaim(t.Context(), testHost{e}, engine.Everything))
	check(t, e.dir.Read(log, func(data []byte) error {
		if bytes.Contains(data, []byte("secret")) || bytes.Count(data, kept) != 2 {
			t.Error("the log has the secret, or lacks the others")
		}
		return nil
	}))
	whole := 0
	for name, value := range contents(t, e, engine.Newest) {
		if body, _ := e.magic.Open([]byte(value), []byte(name)); bytes.Equal(body, kept) {
			whole++
		}
	}
	if whole != 2 {
		t.Errorf("%d of the two others can be read", whole)
	}
}

// A slowHost is stuck in a step that cannot be cancelled.
type slowHost struct {
	testHost
	entered func()
	release chan struct{}
}

func (h slowHost) Drain(context.Context) error {
	h.entered()
	<-h.release
	return nil
}

func TestReclaimReturnsWithItsContext(t *testing.T) {
	e := mustOpen(t, t.TempDir(), Create)
	ctx, cancel := context.WithCancel(t.Context())
	host := slowHost{testHost{e}, cancel, make(chan struct{})}
	defer close(host.release)
	if err := e.Reclaim(ctx, host, engine.Everything); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if err := e.Check(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCommitsGoOnInTheNextValueLog(t *testing.T) {
	e := mustOpen(t, t.TempDir(), Create)
	const size = 1 << 20
	first := e.session.logNumber
	for round := range 3 {
		check(t, commit(e, func(b *records.Batch) error {
			var writes []*records.Write
			for i := range []int{logSize/size + 1, 1, 1}[round] {
				writes = append(writes, records.PutValue(records.Values, fmt.Sprint(round, "/", i), make([]byte, size)))
			}
			return b.Add(writes)
		}))
	}
	files, err := e.dir.List()
	check(t, err)
	newest := e.dir.Path(folder.Log.Name(files.Newest(folder.Log)))
	if e.session.logNumber != first+1 || e.session.log.Name() != newest {
		t.Errorf("%s is the log that is synced, of %v", e.session.log.Name(), files)
	}
	restart(t, e)
}

func TestAnIdleEngineHoldsLittleHeap(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // for what pools and finalisers held
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	e := mustOpen(t, t.TempDir(), Create)
	e.janitor.stop()
	check(t, e.inTurn(t.Context(), func() error { return e.restart(t.Context(), change{memTableSize: largeMemTable}) }))
	check(t, e.shrinkMemTable(t.Context()))
	if held := heap() - before; held > 36<<20 {
		t.Errorf("it holds %d MiB", held>>20)
	}
}
