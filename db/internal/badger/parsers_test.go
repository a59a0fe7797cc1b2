package badger

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

var testMagic = frame.Magic{1, 2, 3, 4, 5, 6, 7, 8}

// realFile returns the start of a file of a store that has had a few commits.
func realFile(f *testing.F, ext string) (frame.Magic, []byte) {
	s, err := Open(f.TempDir(), Create, nil)
	if err != nil {
		f.Fatal(err)
	}
	err = errors.Join(commit(s, nil), commit(s, nil))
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
		var m frame.Magic
		copy(m[:], prefix)
		if end, _ := replayable(m, data); end > len(data) {
			t.Errorf("the end is %d", end)
		}
		for at, f := range m.Carve(data) {
			if !bytes.Equal(m.Encode(f), data[at:][:f.Size()]) {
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
		if err := guarded("table", func() error { return checkTable("table", data, true) }); err != nil && !errors.Is(err, fault.ErrCorrupt) {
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
