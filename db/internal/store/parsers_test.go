package store

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"
)

var testMagic = magic{1, 2, 3, 4, 5, 6, 7, 8}

func TestEveryFlipOfAFrameIsSeen(t *testing.T) {
	name, body := []byte("name"), []byte("the body")
	frame := testMagic.encode(newFrame(name, body))
	if got, ok := testMagic.open(frame, name); !ok || !bytes.Equal(got, body) {
		t.Fatalf("got %q, %v", got, ok)
	}
	if _, ok := testMagic.open(frame, []byte("other")); ok {
		t.Error("a frame passes for another")
	}
	for at := range frame {
		damaged := bytes.Clone(frame)
		damaged[at] ^= 0x10
		if _, ok := testMagic.open(damaged, name); ok {
			t.Errorf("a flip at %d passes", at)
		}
		intact := 0
		for _, f := range testMagic.carve(slices.Concat(frame, damaged, []byte("between"), frame)) {
			if f.intact() {
				intact++
			}
		}
		if intact != 2 {
			t.Errorf("a flip at %d leaves %d of its 2 neighbours", at, intact)
		}
	}
}

// realFile returns the start of a file of a store that has had a few commits.
func realFile(f *testing.F, ext string) (magic, []byte) {
	s, err := Open(f.TempDir(), Create)
	if err != nil {
		f.Fatal(err)
	}
	err = errors.Join(s.NewBatch().Commit(0), s.NewBatch().Commit(0))
	if ext == walExt {
		defer s.Close() //nolint:errcheck // the seed is read by then
	} else {
		err = errors.Join(err, s.Close())
	}
	files, errList := s.dir.list()
	data, errRead := os.ReadFile(s.dir.path(files.with(ext)[0].name))
	if err := errors.Join(err, errList, errRead); err != nil {
		f.Fatal(err)
	}
	return s.magic, data[:min(len(data), 1024)]
}

func FuzzLog(f *testing.F) {
	m, wal := realFile(f, walExt)
	f.Add(m[:], wal)
	f.Fuzz(func(t *testing.T, prefix, data []byte) {
		var m magic
		copy(m[:], prefix)
		if end, _ := m.replayable(data); end > len(data) {
			t.Errorf("the end is %d", end)
		}
		for at, f := range m.carve(data) {
			if !bytes.Equal(m.encode(f), data[at:][:f.size()]) {
				t.Errorf("the frame at %d is not what is there", at)
			}
		}
	})
}

func FuzzTable(f *testing.F) {
	_, table := realFile(f, tableExt)
	if err := checkTable("seed", table, true); err != nil {
		f.Fatal(err)
	}
	f.Add(table)
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := guarded("table", func() error { return checkTable("table", data, true) }); err != nil && !errors.Is(err, ErrCorrupt) {
			t.Error(err)
		}
	})
}

func FuzzMarker(f *testing.F) {
	f.Add(marker(1, testMagic))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := parseMarker(data); err == nil && !bytes.Contains(data, marker(1, m)[16:39]) {
			t.Errorf("%x is not in the marker", m)
		}
	})
}
