package room

import (
	cryptorand "crypto/rand"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/engine"
)

// The reserve is given up when something else has filled the disk, so that the
// store can still close, and open again to delete and compact. It is an extra:
// failing to make it is no error.
const (
	reserveFolder    = "AXIALDB.reserve"
	smallReserves    = 12 // for their inodes as much as their bytes
	smallReserveSize = 16 << 10
	reserveFiles     = smallReserves + len(partNames)
)

// A Part is a file of the reserve that follows the size of the store.
type Part int

// The parts, in the order in which they are given up.
const (
	ForFlush   Part = iota // the table that closing will write
	ForDeletes             // what deleting writes before a compaction makes room
	ForMoves               // one step of compaction, which deleting must leave
)

var partNames = [...]string{ForFlush: "flush", ForDeletes: "delete", ForMoves: "move"}

func (p Part) file() string { return filepath.Join(reserveFolder, partNames[p]) }

func smallReserve(i int) string { return filepath.Join(reserveFolder, strconv.Itoa(i)) }

// partSizes is what the parts should hold. A step of compaction moves at least one
// record, but a store of a few large files does not double for that.
func (d *Disk) partSizes(head *codec.Head) [len(partNames)]int64 {
	live := int64(head.LargeBytes)
	share := min(live/64, engine.ChunkSize)
	return [...]int64{
		ForFlush:   d.Unflushed.Load() - Slack,
		ForDeletes: share,
		ForMoves:   max(share, min(int64(head.LargestRecord)+Slack, live/5)),
	}
}

// FindReserve notes what the last writer left.
func (d *Disk) FindReserve() {
	for part := range d.reserved {
		info, err := os.Stat(d.Dir.Path(Part(part).file()))
		if err == nil {
			d.reserved[part] = info.Size()
		}
	}
	d.hasSmallReserves = d.Dir.Has(smallReserve(smallReserves - 1))
}

// KeepReserve brings the reserve near its sizes, in steps large enough that few
// commits pay for one. It grows only into room that puts could take.
func (d *Disk) KeepReserve(head *codec.Head) {
	if !d.hasSmallReserves {
		if !d.canGrow(0) {
			return
		}
		_ = os.Mkdir(d.Dir.Path(reserveFolder), 0o700)
		for i := range smallReserves {
			d.addNoise(smallReserve(i), smallReserveSize)
		}
		d.hasSmallReserves = true
	}
	for part, want := range d.partSizes(head) {
		d.resize(Part(part), want)
	}
}

func (d *Disk) canGrow(by int64) bool { return d.Need(d.ToGrow(0, by)) == nil }

func (d *Disk) resize(part Part, want int64) {
	has := d.reserved[part]
	step := max(want/8, Slack)
	size := max(want, 0) + step
	if has < want && want > smallReserveSize && d.canGrow(size-has) {
		d.reserved[part] += d.addNoise(part.file(), size-has)
	}
	if has > size+step {
		err := os.Truncate(d.Dir.Path(part.file()), size)
		if err == nil {
			d.reserved[part] = size
		}
	}
}

// addNoise appends what no file system can compress away, and says how much.
func (d *Disk) addNoise(name string, size int64) int64 {
	f, err := os.OpenFile(d.Dir.Path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0
	}
	defer f.Close() //nolint:errcheck // see reserveFolder
	var seed [32]byte
	_, _ = cryptorand.Read(seed[:]) // never fails
	written, _ := io.CopyN(f, rand.NewChaCha8(seed), size)
	return written
}

// GiveUp removes one part of the reserve.
func (d *Disk) GiveUp(part Part) error {
	d.reserved[part] = 0
	return d.Dir.Remove(part.file())
}

// Make is Need, for work that may use the reserve up to one of its parts.
func (d *Disk) Make(want Amount, last Part) (err error) {
	if d.Need(want) == nil {
		return nil
	}
	d.hasSmallReserves = false
	for i := smallReserves - 1; i >= 0; i-- {
		err = errors.Join(err, d.Dir.Remove(smallReserve(i)))
	}
	for part := ForFlush; part <= last && d.Need(want) != nil; part++ {
		err = errors.Join(err, d.GiveUp(part))
	}
	return errors.Join(err, d.Need(want))
}
