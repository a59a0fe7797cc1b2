package store

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strconv"
)

// The reserve is given up when something else has filled the disk, so that the
// store can still close, and open again to delete and compact. It is an extra:
// failing to make it is no error.
const (
	reserveFolder   = "AXIALDB.reserve"
	reserveFiles    = 12
	reserveFileSize = 16 << 10
)

// flushReserve grows with the table that closing will write.
var flushReserve = filepath.Join(reserveFolder, "flush")

// noise is what no file system can compress away.
func noise(size int64) []byte {
	b := make([]byte, size)
	_, _ = rand.Read(b)
	return b
}

func (s *Store) keepReserve() {
	name := func(i int) string { return filepath.Join(reserveFolder, strconv.Itoa(i)) }
	if s.dir.has(name(reserveFiles-1)) || s.need(s.usage.toGrow(0, 0)) != nil {
		return
	}
	_ = os.Mkdir(s.dir.path(reserveFolder), 0o700)
	for i := range reserveFiles {
		_ = os.WriteFile(s.dir.path(name(i)), noise(reserveFileSize), 0o600)
	}
}

func (s *Store) growReserve() {
	lacking := min(s.usage.unflushed.Load(), memTableSize) - s.reserved - 64<<10
	if lacking <= 0 || s.need(s.usage.toGrow(0, 0)) != nil {
		return
	}
	s.keepReserve()
	if f, err := os.OpenFile(s.dir.path(flushReserve), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		n, _ := f.Write(noise(lacking + 64<<10))
		s.reserved += int64(n)
		_ = f.Close()
	}
}

// makeRoom is need, for work that may use the reserve.
func (s *Store) makeRoom(want room) error {
	if s.need(want) == nil {
		return nil
	}
	s.reserved = 0
	return errors.Join(s.dir.remove(reserveFolder), s.need(want))
}

func (s *Store) makeRoomToStop() error {
	want := s.usage.toFlush(0)
	if s.engine.merging == mergeOnClose {
		want = s.usage.toMerge(0)
	}
	s.reserved = 0
	_ = s.dir.remove(flushReserve)
	return s.makeRoom(want)
}
