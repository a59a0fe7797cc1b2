// Package folder is a store's directory: the names of its files, its marker, seal
// and lock, and ways to change a file that outlast a power cut.
package folder

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// A Dir is a store's directory.
type Dir string

// Unfinished matches the files that are of no use until they are renamed.
const Unfinished = "AXIALDB.*.new"

// UnfinishedName returns a name that matches Unfinished.
func UnfinishedName(purpose string) string { return "AXIALDB." + purpose + ".new" }

// Path is that of a file in the folder.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// Has reports whether a file exists.
func (d Dir) Has(name string) bool {
	_, err := os.Lstat(d.Path(name))
	return err == nil
}

// Sync makes the names of the files durable.
func (d Dir) Sync() error {
	if runtime.GOOS == "windows" {
		return nil // a directory cannot be synced, and NTFS journals it
	}
	f, err := os.Open(string(d))
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// change opens a file, calls do and syncs. Go's Sync is FlushFileBuffers on Windows
// and F_FULLFSYNC on macOS.
func (d Dir) change(name string, flag int, do func(*os.File) error) error {
	f, err := os.OpenFile(d.Path(name), os.O_RDWR|flag, 0o600)
	if err != nil {
		return err
	}
	err = do(f)
	if err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// SyncFile makes a file's contents durable. Nothing may have it mapped for writing.
func (d Dir) SyncFile(name string) error {
	return d.change(name, 0, func(*os.File) error { return nil })
}

// Write makes a file's contents durable, but not its name.
func (d Dir) Write(name string, data []byte) error {
	return d.change(name, os.O_CREATE|os.O_TRUNC, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

// Replace durably gives a file new contents. A power cut leaves the old or the new.
func (d Dir) Replace(name string, data []byte) error {
	unfinished := UnfinishedName(name)
	if err := d.Write(unfinished, data); err != nil {
		return errors.Join(err, d.Remove(unfinished))
	}
	if err := d.Rename(unfinished, name); err != nil {
		return err
	}
	return d.Sync()
}

// Rename is not durable until Sync.
func (d Dir) Rename(from, to string) error { return os.Rename(d.Path(from), d.Path(to)) }

// Cut shortens a file, or removes it if nothing is left.
func (d Dir) Cut(name string, size int64) error {
	if size == 0 {
		return d.Remove(name)
	}
	return d.change(name, 0, func(f *os.File) error { return f.Truncate(size) })
}

// A Span is some bytes of a file.
type Span struct{ Start, End int64 }

// Erase overwrites parts of a file with zeros.
func (d Dir) Erase(name string, spans []Span) error {
	return d.change(name, 0, func(f *os.File) error {
		for _, span := range spans {
			for at := span.Start; at < span.End; at += int64(len(zeros)) {
				size := min(span.End-at, int64(len(zeros)))
				if _, err := f.WriteAt(zeros[:size], at); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// WriteAgain writes a part of a file over itself. After a failed sync, Linux keeps
// the bytes in memory as if they were on disk, and a second sync would skip them.
func (d Dir) WriteAgain(name string, span Span) error {
	return d.change(name, 0, func(f *os.File) error {
		_, err := io.Copy(io.NewOffsetWriter(f, span.Start), io.NewSectionReader(f, span.Start, span.End-span.Start))
		return err
	})
}

// Remove does nothing if there is no such file.
func (d Dir) Remove(name string) error { return os.RemoveAll(d.Path(name)) }

// Matching returns the files that match a pattern.
func (d Dir) Matching(pattern string) (Listing, error) {
	return d.list(func(name string) bool {
		matches, _ := filepath.Match(pattern, name) // fails only for a bad pattern
		return matches
	})
}

// RemoveMatching removes the files that match a pattern.
func (d Dir) RemoveMatching(pattern string) error {
	files, err := d.Matching(pattern)
	return errors.Join(err, d.RemoveAll(files))
}

// RemoveAll removes files in order, and stops at the first error.
func (d Dir) RemoveAll(files Listing) error {
	for _, f := range files {
		if err := d.Remove(f.Name); err != nil {
			return err
		}
	}
	return nil
}

// readIfThere returns nil for a file that does not exist.
func (d Dir) readIfThere(name string) ([]byte, error) {
	data, err := os.ReadFile(d.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
