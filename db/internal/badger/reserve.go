package badger

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/axialdb/axialdb/db/internal/engine"
)

// The reserve is given up when something else has filled the disk, so that the
// store can still close, and open again to delete and compact. It is an extra:
// failing to make it is no error.
const (
	reserveFolder = "AXIALDB.reserve"
	smallReserves = 12 // for their inodes as much as their bytes
	reserveFiles  = smallReserves + len(reserveNames)
)

// These files of the reserve follow the size of the store.
const (
	forFlush   = iota // the table that closing will write
	forDeletes        // what deleting writes before a compaction makes room
	forMoves          // one step of compaction, which deleting must leave
)

var reserveNames = [...]string{forFlush: "flush", forDeletes: "delete", forMoves: "move"}

func reservePath(name string) string { return filepath.Join(reserveFolder, name) }

func smallReserve(i int) string { return reservePath(strconv.Itoa(i)) }

// reserveSizes is what those files should hold. A step of compaction moves at
// least one record, but a store of a few large files does not double for that.
func (s *Engine) reserveSizes() [len(reserveNames)]int64 {
	live := int64(s.head.LargeBytes)
	share := min(live/64, engine.ChunkSize)
	return [...]int64{
		forFlush:   min(s.usage.unflushed.Load(), memTableSize) - stopSlack,
		forDeletes: share,
		forMoves:   max(share, min(int64(s.head.LargestRecord)+stopSlack, live/5)),
	}
}

// findReserve notes what the last writer left.
func (s *Engine) findReserve() {
	for i, name := range reserveNames {
		if info, err := os.Stat(s.dir.path(reservePath(name))); err == nil {
			s.reserved[i] = info.Size()
		}
	}
	s.hasSmallReserves = s.dir.has(smallReserve(smallReserves - 1))
}

// keepReserve brings the reserve near its sizes, in steps large enough that few
// commits pay for one. It grows only into room that puts could take.
func (s *Engine) keepReserve() {
	canGrow := func(by int64) bool { return s.need(s.usage.toGrow(0, by)) == nil }
	if !s.hasSmallReserves {
		if s.hasSmallReserves = canGrow(0); !s.hasSmallReserves {
			return
		}
		_ = os.Mkdir(s.dir.path(reserveFolder), 0o700)
		for i := range smallReserves {
			s.addNoise(smallReserve(i), 16<<10)
		}
	}
	for i, want := range s.reserveSizes() {
		name, step := reservePath(reserveNames[i]), max(want/8, 32<<10)
		switch has, size := s.reserved[i], max(want, 0)+step; {
		case has < want && want > 16<<10 && canGrow(size-has):
			s.reserved[i] += s.addNoise(name, size-has)
		case has > size+step && os.Truncate(s.dir.path(name), size) == nil:
			s.reserved[i] = size
		}
	}
}

// addNoise appends what no file system can compress away, and says how much.
func (s *Engine) addNoise(name string, size int64) int64 {
	f, err := os.OpenFile(s.dir.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0
	}
	defer f.Close() //nolint:errcheck // see reserveFolder
	written, _ := io.CopyN(f, rand.Reader, size)
	return written
}

func (s *Engine) giveUp(part int) error {
	s.reserved[part] = 0
	return s.dir.remove(reservePath(reserveNames[part]))
}

// makeRoom is need, for work that may use the reserve up to one of its parts.
func (s *Engine) makeRoom(want room, last int) (err error) {
	if s.need(want) == nil {
		return nil
	}
	s.hasSmallReserves = false
	for i := smallReserves - 1; i >= 0; i-- {
		err = errors.Join(err, s.dir.remove(smallReserve(i)))
	}
	for part := 0; part <= last && s.need(want) != nil; part++ {
		err = errors.Join(err, s.giveUp(part))
	}
	return errors.Join(err, s.need(want))
}

func (s *Engine) makeRoomToStop() error {
	want := s.usage.toStop()
	if s.handle.merging == mergeOnClose {
		want = s.usage.toMerge(0)
	}
	return errors.Join(s.giveUp(forFlush), s.makeRoom(want, forMoves))
}
