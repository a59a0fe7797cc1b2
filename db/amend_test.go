package db_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/memory"
)

func update(t testing.TB, store *db.DB, fn func(tx *db.Txn) error) {
	t.Helper()
	check(t, store.Update(t.Context(), fn))
}

func TestAFileIsDroppedOnlyWhenAsked(t *testing.T) {
	file := photo(1)
	full := must(db.Decode(t.Context(), file, nil))
	bare := must(db.Decode(t.Context(), file, &db.Options{IndexOnly: true}))
	for what, c := range map[string]struct {
		do    func(tx *db.Txn, earlier *db.Image) error // leaves an image under "a"
		keeps bool
	}{
		"get and put":        {func(tx *db.Txn, _ *db.Image) error { return tx.Put("a", must(tx.Get("a")).WithMetadata([]byte{1})) }, true},
		"put one got before": {func(tx *db.Txn, earlier *db.Image) error { return tx.Put("a", earlier.WithMetadata([]byte{1})) }, true},
		"decode and put":     {func(tx *db.Txn, _ *db.Image) error { return tx.Put("a", full) }, true},
		"put twice":          {func(tx *db.Txn, _ *db.Image) error { return errors.Join(tx.Put("a", bare), tx.Put("a", bare)) }, true},
		"move by hand": {func(tx *db.Txn, _ *db.Image) error {
			return errors.Join(tx.Put("b", must(tx.Get("a"))), tx.Delete("a"), tx.Rename("b", "a"))
		}, true},
		"rename, then put": {func(tx *db.Txn, _ *db.Image) error {
			return errors.Join(tx.Rename("a", "b"), tx.Put("b", bare), tx.Rename("b", "a"))
		}, true},
		"put, then rename": {func(tx *db.Txn, _ *db.Image) error {
			return errors.Join(tx.Put("a", bare), tx.Rename("a", "b"), tx.Rename("b", "a"))
		}, true},
		"without its file": {func(tx *db.Txn, _ *db.Image) error { return tx.Put("a", must(tx.Get("a")).WithoutFile()) }, false},
		"delete, then put": {func(tx *db.Txn, _ *db.Image) error { return errors.Join(tx.Delete("a"), tx.Put("a", full)) }, false},
	} {
		dir := t.TempDir()
		store := open(t, dir, nil)
		put(t, store, "a", file)
		check(t, store.Close())
		store = open(t, dir, &db.Options{IndexOnly: true})
		earlier := must(get(store, "a"))
		update(t, store, func(tx *db.Txn) error { return c.do(tx, earlier) })
		check(t, store.Compact(t.Context()))
		if got := must(get(store, "a")).Bytes(); bytes.Equal(got, file) != c.keeps || !c.keeps && got != nil {
			t.Errorf("%s: %d bytes of the file's %d are stored", what, len(got), len(file))
		}
	}
}

func TestAnIndexOnlyStoreTakesNoFileFromAnother(t *testing.T) {
	full, bare := open(t, t.TempDir(), nil), open(t, t.TempDir(), &db.Options{IndexOnly: true})
	put(t, full, "a", photo(1))
	update(t, bare, func(tx *db.Txn) error { return tx.Put("a", must(get(full, "a"))) })
	if must(get(bare, "a")).Bytes() != nil {
		t.Error("the file is stored")
	}
}

// A meter counts the bytes that are committed.
type meter struct {
	engine.Engine
	bytes atomic.Int64
}

func (m *meter) Begin(ctx context.Context) (engine.Turn, error) {
	turn, err := m.Engine.Begin(ctx)
	return meteredTurn{turn, m}, err
}

type meteredTurn struct {
	engine.Turn
	meter *meter
}

func (t meteredTurn) Commit(ctx context.Context, c *engine.Commit) error {
	for _, w := range c.Writes {
		if isTally := w.Name[0] == 't'; !isTally { // which the background writes when it likes
			t.meter.bytes.Add(int64(len(w.Name) + len(w.Value)))
		}
	}
	return t.Turn.Commit(ctx, c)
}

func TestAKeyOrMetadataIsWrittenAlone(t *testing.T) {
	m := &meter{Engine: memory.New()}
	store := openOn(t, m, nil)
	file, when := padded(1, 2<<20), time.Unix(1_800_000_000, 0)
	put(t, store, "a", file)
	for i, change := range []func(*db.Txn) error{
		func(tx *db.Txn) error { return tx.SetMetadata("a", []byte("1")) },
		func(tx *db.Txn) error { return tx.Put("a", must(tx.Get("a")).WithMetadata([]byte("2"))) },
		func(tx *db.Txn) error { return tx.SetModTime("a", when) },
		func(tx *db.Txn) error { return tx.Rename("a", "b") },
	} {
		m.bytes.Store(0)
		update(t, store, change)
		if written := m.bytes.Load(); written > 2<<10 {
			t.Errorf("change %d wrote %d bytes", i, written)
		}
	}
	img := must(get(store, "b"))
	if info := img.Info(); !bytes.Equal(img.Bytes(), file) || string(info.Metadata) != "2" || !info.ModTime.Equal(when) {
		t.Errorf("got %+v", info)
	}
}

func TestPlainValuesAtTheirLimits(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, nil)
	want := map[string][]byte{"empty": {}, "\x00": {0}, strings.Repeat("k", db.MaxKeySize): make([]byte, 192), "largest": padded(1, db.MaxMetadataSize)}
	update(t, store, func(tx *db.Txn) error {
		for key, value := range want {
			buffer := bytes.Clone(value)
			check(t, tx.PutValue(key, buffer))
			clear(buffer)
		}
		wantError(t, "too long", tx.PutValue("a", make([]byte, db.MaxMetadataSize+1)), db.ErrInvalidArgument)
		wantError(t, "no key", tx.PutValue("", nil), db.ErrInvalidKey)
		wantError(t, "no image", tx.SetMetadata("empty", nil), db.ErrNotFound)
		return nil
	})
	check(t, store.Close())
	salvaged := filepath.Join(t.TempDir(), "salvaged")
	if report := must(db.Salvage(t.Context(), dir, salvaged)); report.Values != len(want) || report.Images != 0 {
		t.Errorf("got %+v", report)
	}
	for _, dir := range []string{dir, salvaged} {
		got := map[string][]byte{}
		check(t, open(t, dir, nil).View(t.Context(), func(tx *db.Txn) error {
			wantError(t, "in View", tx.PutValue("a", nil), db.ErrReadOnly)
			for kv, err := range tx.Values("") {
				check(t, err)
				got[kv.Key] = kv.Value
			}
			return nil
		}))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%d values came back, or they changed", len(got))
		}
	}
}

func TestADamagedValueIsNamed(t *testing.T) {
	dir, value := t.TempDir(), padded(1, 50_000)
	store := open(t, dir, nil)
	update(t, store, func(tx *db.Txn) error {
		return errors.Join(tx.PutValue("hit", value), tx.PutValue("spared", []byte("1")))
	})
	check(t, store.Close())
	contents := files(t, dir)
	for _, data := range contents {
		if at := bytes.Index(data, value); at >= 0 {
			data[at+100] ^= 1
		}
	}
	writeFiles(t, dir, contents)
	report, err := db.Salvage(t.Context(), dir, filepath.Join(t.TempDir(), "salvaged"))
	wantError(t, "salvage", err, db.ErrCorrupt)
	store = must(db.Open(dir, nil))
	verified, err := store.Verify(t.Context())
	wantError(t, "verify", err, db.ErrCorrupt)
	for _, r := range []db.Report{report, verified} {
		if r.Values != 1 || len(r.Damage) != 1 || r.Damage[0].Key != "hit" || !r.Damage[0].Value {
			t.Errorf("got %+v", r)
		}
	}
	_, err = view(store, func(tx *db.Txn) ([]byte, error) { return tx.Value("hit") })
	wantError(t, "value", err, db.ErrCorrupt)
	wantError(t, "backup", store.Backup(t.Context(), io.Discard), db.ErrCorrupt)
	update(t, store, func(tx *db.Txn) error { return tx.DeleteValue("hit") })
	must(store.Verify(t.Context()))
	check(t, store.Close())
}
