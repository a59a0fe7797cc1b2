package badger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/ristretto/v2/z"

	"github.com/axialdb/axialdb/db/internal/fault"
)

// Badger numbers these files.
const (
	tableExt = ".sst"
	logExt   = ".vlog"
	walExt   = ".mem"
)

// Badger's statistics for the collector that we never run.
const discardFile = "DISCARD"

// A folder is a store's directory.
type folder string

func (d folder) path(name string) string { return filepath.Join(string(d), name) }

func (d folder) has(name string) bool {
	_, err := os.Lstat(d.path(name))
	return err == nil
}

// A file is one of Badger's that holds data or says how to read it.
type file struct {
	name, ext string
	number    int
	size      int64
	mode      fs.FileMode
}

var numbered = regexp.MustCompile(`^(\d+)(\.sst|\.vlog|\.mem)$`)

func numberedName(ext string, number int) string {
	if ext == walExt {
		return fmt.Sprintf("%05d%s", number, ext)
	}
	return fmt.Sprintf("%06d%s", number, ext)
}

// A listing is sorted by number.
type listing []file

func (d folder) list() (listing, error) {
	entries, err := os.ReadDir(string(d))
	if err != nil {
		return nil, err
	}
	var files listing
	for _, e := range entries {
		f := file{name: e.Name()}
		if m := numbered.FindStringSubmatch(f.name); m != nil {
			f.number, _ = strconv.Atoi(m[1])
			f.ext = m[2]
		} else if f.name != badger.ManifestFilename && f.name != badger.KeyRegistryFileName {
			continue
		}
		info, err := e.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue // Badger has just merged it away
		} else if err != nil {
			return nil, err
		}
		f.size, f.mode = info.Size(), info.Mode()
		files = append(files, f)
	}
	slices.SortStableFunc(files, func(a, b file) int { return cmp.Compare(a.number, b.number) })
	return files, nil
}

func (l listing) with(ext string) listing {
	return slices.DeleteFunc(slices.Clone(l), func(f file) bool { return f.ext != ext })
}

func (l listing) size() (total int64) {
	for _, f := range l {
		total += f.size
	}
	return total
}

// newest is the highest number, or 0.
func (l listing) newest() int {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1].number
}

// settle makes new files private and their names durable; Badger does neither.
func (d folder) settle() (listing, error) {
	files, err := d.list()
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		if f.mode&0o077 != 0 {
			// The folder is private already, so a file system without modes
			// or a file that has just gone is no cause to fail.
			_ = os.Chmod(d.path(f.name), 0o600)
		}
	}
	return files, d.sync()
}

func (d folder) sync() error {
	if runtime.GOOS == "windows" {
		return nil // a directory cannot be synced, and NTFS journals it
	}
	return z.SyncDir(string(d))
}

// write makes a file's contents durable, but not its name.
func (d folder) write(name string, data []byte) error {
	return d.change(name, os.O_CREATE|os.O_TRUNC, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

// cut shortens a file, or removes it if nothing is left.
func (d folder) cut(name string, size int64) error {
	if size == 0 {
		return d.remove(name)
	}
	return d.change(name, 0, func(f *os.File) error { return f.Truncate(size) })
}

func (d folder) change(name string, flag int, do func(*os.File) error) error {
	f, err := os.OpenFile(d.path(name), os.O_WRONLY|flag, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(do(f), f.Sync(), f.Close())
}

func (d folder) remove(name string) error { return os.RemoveAll(d.path(name)) }

// matching returns the names in the folder that match a pattern.
func (d folder) matching(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(string(d)), pattern) // fails only for a bad pattern
	return names
}

func (d folder) removeMatching(pattern string) (err error) {
	for _, name := range d.matching(pattern) {
		err = errors.Join(err, d.remove(name))
	}
	return err
}

// used is a log's length without the zeros that Badger allocates in advance.
// It errs on the long side, as the last entry may end in zeros of its own.
func (d folder) used(log file) (int64, error) {
	f, err := os.Open(d.path(log.name))
	if err != nil {
		return 0, err
	}
	defer f.Close() //nolint:errcheck // only read
	buf, zeros := make([]byte, 64<<10), make([]byte, 64<<10)
	for end := log.size; end > 0; end -= int64(len(buf)) {
		start := max(end-int64(len(buf)), 0)
		block := buf[:end-start]
		if _, err := f.ReadAt(block, start); err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if !bytes.Equal(block, zeros[:len(block)]) {
			return min(start+int64(len(bytes.TrimRight(block, "\x00")))+8, log.size), nil
		}
	}
	return 0, nil
}

// view maps a file for reading. Its bytes are to be touched within guarded.
func (d folder) view(f file) (data []byte, release func(), err error) {
	if f.size == 0 {
		return nil, func() {}, nil
	}
	m, err := z.OpenMmapFile(d.path(f.name), os.O_RDONLY, 0)
	if err != nil {
		return nil, nil, err
	}
	return m.Data[:min(f.size, int64(len(m.Data)))], func() { _, _ = z.Munmap(m.Data), m.Fd.Close() }, nil
}

// read passes a file's bytes to use, which must not keep them.
func (d folder) read(f file, use func(data []byte) error) error {
	data, release, err := d.view(f)
	if err != nil {
		return err
	}
	defer release()
	return guarded(f.name, func() error { return use(data) })
}

// guarded runs code that reads mapped files. Badger panics on some damage, and
// a bad sector is a memory fault; both become ErrCorrupt.
func guarded(what string, read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = fault.Corrupt("%s cannot be read: %v", what, r)
		}
	}()
	return read()
}
