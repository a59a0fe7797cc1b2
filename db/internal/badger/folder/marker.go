package folder

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

const lockFile = "AXIALDB.lock"

// A State is that of a folder that we may touch, and the name that its marker has.
type State string

// The states.
const (
	Vacant    State = ""                  // missing or empty
	Creating  State = "AXIALDB.creating"  // a kill left an unfinished, empty store
	Restoring State = "AXIALDB.restoring" // a restore is running, or was killed
	Whole     State = "AXIALDB"
)

// A Marker says that a folder is ours. Its file gets its final name last, once the
// store is whole.
type Marker struct {
	Format uint32
	Magic  frame.Magic
}

// encode gives one line, twice, so that one damaged byte costs nothing.
func (m Marker) encode() []byte {
	line := fmt.Appendf(nil, "axialdb format %d magic %x", m.Format, m.Magic[:])
	line = fmt.Appendf(line, " crc %08x\n", frame.Checksum(line))
	return bytes.Repeat(line, 2)
}

var markerLine = regexp.MustCompile(`(axialdb format (\d{1,9}) magic ([0-9a-f]{16})) crc ([0-9a-f]{8})`)

func parseMarker(data []byte) (m Marker, err error) {
	for _, line := range markerLine.FindAllSubmatch(data, -1) {
		if fmt.Sprintf("%08x", frame.Checksum(line[1])) != string(line[4]) {
			continue
		}
		format, _ := strconv.Atoi(string(line[2])) // the pattern has checked both
		_, _ = hex.Decode(m.Magic[:], line[3])
		m.Format = uint32(format)
		return m, codec.CheckFormat(m.Format)
	}
	return m, fault.Corrupt("the file %s is unreadable", Whole)
}

// Marker returns that of a whole store.
func (d Dir) Marker() (Marker, error) {
	data, err := os.ReadFile(d.Path(string(Whole)))
	if err != nil {
		return Marker{}, err
	}
	return parseMarker(data)
}

// ReplaceMarker gives a whole store another marker.
func (d Dir) ReplaceMarker(m Marker) error { return d.Replace(string(Whole), m.encode()) }

// bystanders may be in a folder that its owner thinks of as empty.
var bystanders = []string{lockFile, "lost+found", ".DS_Store", ".gitkeep"}

// State changes nothing, and fails for a folder that we must leave alone.
func (d Dir) State() (State, error) {
	info, err := os.Stat(string(d))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Vacant, nil
	case err != nil:
		return Vacant, err
	case !info.IsDir():
		return Vacant, fmt.Errorf("%w: it is not a folder", fault.ErrNotStore)
	case d.Has(string(Restoring)):
		return Restoring, nil
	case d.Has(string(Creating)):
		return Creating, nil
	case d.Has(string(Whole)):
		_, err := d.Marker()
		return Whole, err
	}
	entries, err := os.ReadDir(string(d))
	for _, entry := range entries {
		if !slices.Contains(bystanders, entry.Name()) {
			return Vacant, fmt.Errorf("%w: the folder holds %q and no %s file; choose an empty or new folder", fault.ErrNotStore, entry.Name(), Whole)
		}
	}
	return Vacant, err
}

// Make creates the folder, private to its owner, and makes its name durable.
func (d Dir) Make() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	// Neither is possible for every user of a mounted volume, whose name is
	// durable already and whose files we make private one by one.
	_ = os.Chmod(string(d), 0o700)
	_ = Dir(filepath.Join(string(d), "..")).Sync()
	return nil
}

// Begin clears what an unfinished store left, and marks a new one as unfinished.
func (d Dir) Begin(unfinished State) (Marker, error) {
	m := Marker{Format: codec.Format}
	_, _ = rand.Read(m.Magic[:]) // never fails
	if err := d.Wipe(); err != nil {
		return m, err
	}
	if err := d.Write(string(unfinished), m.encode()); err != nil {
		return m, err
	}
	return m, d.Sync()
}

// Finish makes an unfinished store whole. That is not durable until Sync.
func (d Dir) Finish(unfinished State) error { return d.Rename(string(unfinished), string(Whole)) }

// Wipe removes an unfinished store, its marker last. It leaves the lock's file.
func (d Dir) Wipe() error {
	badgers, err := d.List()
	if err != nil {
		return err
	}
	ours, err := d.Matching("AXIALDB.*")
	if err != nil {
		return err
	}
	markers := Listing{{Name: string(Creating)}, {Name: string(Restoring)}}
	ours = ours.Where(func(f File) bool {
		return f.Name != lockFile && f.Name != string(Creating) && f.Name != string(Restoring)
	})
	others := Listing{{Name: Discard}, {Name: "MANIFEST-REWRITE"}, {Name: "REWRITE-KEYREGISTRY"}}
	return d.RemoveAll(slices.Concat(badgers, ours, others, markers))
}

// Lock takes the store's lock without waiting. Readers share it.
func (d Dir) Lock(shared bool) (*flock.Flock, error) {
	lock := flock.New(d.Path(lockFile), flock.SetPermissions(0o600))
	try := lock.TryLock
	holder := "another process has it open"
	if shared {
		try = lock.TryRLock
		holder = "another process has it open for writing"
	}
	locked, err := try()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("%w: %s; try again when that is done", fault.ErrLocked, holder)
	}
	return lock, nil
}

// RemoveLock is for a folder that has been wiped.
func (d Dir) RemoveLock() error { return d.Remove(lockFile) }
