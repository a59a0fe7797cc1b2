// Package aside moves files into a folder, and back again.
//
// Whenever it is stopped, each file is whole in its old place, its new place or
// both, and the folder's manifest names every file that may have moved:
//
//  1. A move is appended to the manifest and synced before it starts.
//  2. A rename never replaces a file.
//  3. Between file systems, a copy is written under another name, synced, read back
//     and renamed. Only then is the source removed, and only if it has not changed.
//
// So the manifest does not say which moves ended. Undo looks at both places.
package aside

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// An Entry is a line of the manifest: one file's move.
type Entry struct {
	From   console.Name `json:"from"`
	To     console.Name `json:"to"`               // within the folder, with slashes
	Keeper console.Name `json:"keeper,omitempty"` // of a picture
	With   console.Name `json:"with,omitempty"`   // the picture that a companion went with
	Reason string       `json:"reason,omitempty"`

	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

// lockName is the file that keeps two programs out of one folder. It is not the
// manifest, which Windows would not let us write while it was locked.
const lockName = "dbtool-clean.lock"

// A Folder is where files are set aside. It is not safe for concurrent use.
type Folder struct {
	Path     string // absolute
	lock     *flock.Flock
	manifest *os.File
}

// Check tells early whether Open would refuse a folder for what it holds. Anything
// in it is meant to be deleted, so it must hold nothing else.
func Check(path string) error {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	foreign := false
	for _, entry := range entries {
		if entry.Name() == walk.Manifest {
			return nil
		}
		foreign = foreign || entry.Name() != lockName && entry.Name() != "lost+found" && entry.Name() != ".DS_Store"
	}
	if foreign {
		return fmt.Errorf("%q holds files that clean did not put there; choose an empty or new folder", path)
	}
	return nil
}

// Open makes a folder, or goes on with one that it made before.
func Open(path string) (*Folder, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := Check(path); err != nil {
		return nil, err
	}
	if err := makeFolders(path, 0o700); err != nil {
		return nil, err
	}
	f := &Folder{Path: path, lock: flock.New(filepath.Join(path, lockName))}
	locked, err := f.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("another dbtool is moving files to or from %q", path)
	}
	if err := f.openManifest(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Folder) openManifest() (err error) {
	f.manifest, err = os.OpenFile(filepath.Join(f.Path, walk.Manifest), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return syncFolder(f.Path)
}

// Close releases the folder.
func (f *Folder) Close() error {
	var err error
	if f.manifest != nil {
		err = f.manifest.Close()
	}
	return errors.Join(err, f.lock.Unlock())
}

// ErrManifest reports that a move could not be recorded, so that no more can be made.
var ErrManifest = errors.New("the manifest cannot be written")

// record appends entries and syncs them.
func (f *Folder) record(entries []Entry) error {
	var lines []byte
	if f.endsWithinLine() {
		lines = append(lines, '\n')
	}
	for _, e := range entries {
		line, err := json.Marshal(e)
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	_, err := f.manifest.Write(lines)
	if err == nil {
		err = f.manifest.Sync()
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrManifest, err)
	}
	return nil
}

// endsWithinLine is true after a write that a kill or a full disk cut off.
func (f *Folder) endsWithinLine() bool {
	info, err := f.manifest.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, _ = f.manifest.ReadAt(last[:], info.Size()-1)
	return last[0] != '\n'
}

// Entries reads the manifest. It leaves out lines that were cut off, whose moves
// never started.
func (f *Folder) Entries() (entries []Entry, err error) {
	file, err := os.Open(f.manifest.Name())
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	const longestLine = 1 << 20
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		var e Entry
		if json.Unmarshal(lines.Bytes(), &e) != nil {
			continue
		}
		if !filepath.IsAbs(string(e.From)) || !filepath.IsLocal(filepath.FromSlash(string(e.To))) {
			return nil, fmt.Errorf("%q has a line that clean did not write: %s", file.Name(), console.Plain(lines.Text()))
		}
		entries = append(entries, e)
	}
	return entries, lines.Err()
}

// PathOf returns where an entry's file is while it is set aside.
func (f *Folder) PathOf(e Entry) string {
	return filepath.Join(f.Path, filepath.FromSlash(string(e.To)))
}

// Move sets aside a picture and its companions, all or none. It calls check last
// of all, and moves nothing if that fails. It returns the entries that it made.
//
// Companions go first, so that a kill leaves none behind without its picture.
func (f *Folder) Move(ctx context.Context, picture Entry, companions []string, check func() error) ([]Entry, error) {
	var entries []Entry
	for _, path := range companions {
		entries = append(entries, Entry{From: console.Name(path), With: picture.From})
	}
	entries = append(entries, picture)
	taken := map[string]bool{}
	for i := range entries {
		e := &entries[i]
		info, err := os.Lstat(string(e.From))
		if err != nil {
			return nil, err
		}
		e.Size = info.Size()
		e.Modified = info.ModTime().UTC()
		e.To = console.Name(f.freeName(string(e.From), taken))
	}
	if err := f.record(entries); err != nil {
		return nil, err
	}
	for i, e := range entries {
		err := move(ctx, string(e.From), f.PathOf(e), check)
		if err == nil {
			continue
		}
		for _, moved := range entries[:i] {
			err = errors.Join(err, move(context.WithoutCancel(ctx), f.PathOf(moved), string(moved.From), nil))
		}
		return nil, err
	}
	return entries, nil
}

// freeName returns a file's own path within the folder. If that is taken, perhaps
// by a name that differs only in case, it returns the same under "2", "3" and so on.
func (f *Folder) freeName(from string, taken map[string]bool) string {
	volume := filepath.VolumeName(from)
	own := strings.Trim(filepath.ToSlash(strings.TrimSuffix(volume, ":")+from[len(volume):]), "/")
	name := own
	for n := 2; taken[strings.ToLower(name)] || occupied(filepath.Join(f.Path, filepath.FromSlash(name))); n++ {
		name = fmt.Sprintf("%d/%s", n, own)
	}
	taken[strings.ToLower(name)] = true
	return name
}

// occupied reports whether there is a file at a path, or in the way of its folders.
func occupied(path string) bool {
	_, err := os.Lstat(path)
	return err == nil || errors.Is(err, syscall.ENOTDIR)
}
