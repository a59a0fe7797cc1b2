package badger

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
	"github.com/axialdb/axialdb/db/internal/checkpoint"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// The marker says that a folder is ours. It gets its final name last, once the
// store is whole.
const (
	markerFile    = "AXIALDB"
	creatingFile  = "AXIALDB.creating"
	restoringFile = "AXIALDB.restoring"
	upgradingFile = "AXIALDB.upgrading"
	lockFile      = "AXIALDB.lock"
)

// marker is one line, written twice so that one damaged byte costs nothing.
func marker(format uint32, m frame.Magic) []byte {
	line := fmt.Appendf(nil, "axialdb format %d magic %x", format, m[:])
	return bytes.Repeat(fmt.Appendf(line, " crc %08x\n", frame.Checksum(line)), 2)
}

var markerLine = regexp.MustCompile(`(axialdb format (\d{1,9}) magic ([0-9a-f]{16})) crc ([0-9a-f]{8})`)

func parseMarker(data []byte) (m frame.Magic, err error) {
	for _, line := range markerLine.FindAllSubmatch(data, -1) {
		if fmt.Sprintf("%08x", frame.Checksum(line[1])) == string(line[4]) {
			format, _ := strconv.Atoi(string(line[2]))
			_, _ = hex.Decode(m[:], line[3])
			return m, codec.CheckFormat(uint32(format))
		}
	}
	return m, fault.Corrupt("the file %s is unreadable", markerFile)
}

func (d folder) magic() (frame.Magic, error) {
	data, err := os.ReadFile(d.path(markerFile))
	if err != nil {
		return frame.Magic{}, err
	}
	return parseMarker(data)
}

// raiseFormat makes earlier releases refuse the store, before it holds what they cannot read.
func (d folder) raiseFormat(m frame.Magic) error {
	if err := d.write(upgradingFile, marker(codec.Format, m)); err != nil {
		return err
	}
	if err := os.Rename(d.path(upgradingFile), d.path(markerFile)); err != nil {
		return err
	}
	return d.sync()
}

// The states of a folder that we may touch.
type state int

const (
	vacant    state = iota // missing or empty
	creating               // a kill left an unfinished, empty store
	restoring              // a restore is running, or was killed
	whole
)

// bystanders may be in a folder that its owner thinks of as empty.
var bystanders = []string{lockFile, "lost+found", ".DS_Store", ".gitkeep"}

// state changes nothing, and fails for a folder that we must leave alone.
func (d folder) state() (state, error) {
	if info, err := os.Stat(string(d)); errors.Is(err, fs.ErrNotExist) && d != "" {
		return vacant, nil
	} else if err != nil {
		return 0, err
	} else if !info.IsDir() {
		return 0, fmt.Errorf("%w: it is not a folder", fault.ErrNotStore)
	}
	entries, err := os.ReadDir(string(d))
	if err != nil {
		return 0, err
	}
	switch {
	case d.has(restoringFile):
		return restoring, nil
	case d.has(creatingFile):
		return creating, nil
	case d.has(markerFile):
		_, err := d.magic()
		return whole, err
	}
	for _, e := range entries {
		if !slices.Contains(bystanders, e.Name()) {
			return 0, fmt.Errorf("%w: the folder holds %q and no %s file; choose an empty or new folder", fault.ErrNotStore, e.Name(), markerFile)
		}
	}
	return vacant, nil
}

// make creates the folder, private to its owner, and makes its name durable.
func (d folder) make() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	// Neither is possible for every user of a mounted volume, whose name is
	// durable already and whose files we make private one by one.
	_ = os.Chmod(string(d), 0o700)
	_ = folder(filepath.Join(string(d), "..")).sync()
	return nil
}

// begin clears what an unfinished store left, and marks a new one as unfinished.
func (d folder) begin(name string) (m frame.Magic, err error) {
	if err := d.wipe(); err != nil {
		return m, err
	}
	_, _ = rand.Read(m[:]) // never fails
	if err := d.write(name, marker(codec.Format, m)); err != nil {
		return m, err
	}
	return m, d.sync()
}

// wipe removes an unfinished store, its marker last.
func (d folder) wipe() error {
	files, err := d.list()
	if err != nil {
		return err
	}
	for _, f := range files {
		err = errors.Join(err, d.remove(f.name))
	}
	if err := errors.Join(err, d.removeMatching(checkpoint.Pattern)); err != nil {
		return err
	}
	for _, name := range []string{
		discardFile, "MANIFEST-REWRITE", "REWRITE-KEYREGISTRY",
		reserveFolder, sealFile, creatingFile, restoringFile,
	} {
		if err := d.remove(name); err != nil {
			return err
		}
	}
	return nil
}

// lock takes the store's lock without waiting. Readers share it.
func (d folder) lock(shared bool) (*flock.Flock, error) {
	l := flock.New(d.path(lockFile), flock.SetPermissions(0o600))
	try, holder := l.TryLock, "another process has it open"
	if shared {
		try, holder = l.TryRLock, "another process has it open for writing"
	}
	if ok, err := try(); err != nil {
		return nil, err
	} else if !ok {
		return nil, fmt.Errorf("%w: %s; try again when that is done", fault.ErrLocked, holder)
	}
	return l, nil
}
