// Package outfile writes a file whole, and never over one of another kind.
package outfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A Kind is a kind of file that we write. It replaces an older one of its
// kind, or an empty file, and nothing else.
type Kind struct {
	Name      string
	Recognise func(io.Reader) bool
}

// StartsWith recognises a file by its first bytes.
func StartsWith(mark string) func(io.Reader) bool {
	return func(r io.Reader) bool {
		start := make([]byte, len(mark))
		_, err := io.ReadFull(r, start)
		return err == nil && string(start) == mark
	}
}

// Check tells early whether write would refuse a path.
func (o Kind) Check(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
		return err
	} else if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close() //nolint:errcheck // only read
		if info.Size() == 0 || o.Recognise(f) {
			return nil
		}
	}
	return fmt.Errorf("%q exists and is not %s; choose another name", path, o.Name)
}

// Write makes the file appear only once it is whole.
func (o Kind) Write(path string, fill func(io.Writer) error) error {
	if err := o.Check(path); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.part")
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 64<<10)
	if err = fill(w); err == nil {
		err = errors.Join(w.Flush(), f.Sync())
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	// Not every system can sync a folder, and the file is whole regardless.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}
