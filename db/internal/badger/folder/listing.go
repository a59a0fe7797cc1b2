package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
)

// Badger's files that have no number.
const (
	Manifest    = "MANIFEST"
	KeyRegistry = "KEYREGISTRY"
	Discard     = "DISCARD" // statistics for the collector that we never run
)

// A Kind is the extension of one of Badger's numbered files.
type Kind string

// The kinds.
const (
	Table Kind = ".sst"
	Log   Kind = ".vlog" // a value log
	WAL   Kind = ".mem"  // a write-ahead log
)

// Name is that of the file with a number.
func (k Kind) Name(number int) string {
	if k == WAL {
		return fmt.Sprintf("%05d%s", number, k)
	}
	return fmt.Sprintf("%06d%s", number, k)
}

// A File is an entry of a listing.
type File struct {
	Name   string
	Kind   Kind // empty if it has no number
	Number int
	Size   int64

	mode fs.FileMode
}

// A Listing is sorted by number.
type Listing []File

var numbered = regexp.MustCompile(`^(\d+)(\.sst|\.vlog|\.mem)$`)

// List returns those of Badger's files that hold data or say how to read it.
func (d Dir) List() (Listing, error) {
	return d.list(func(name string) bool { return name == Manifest || name == KeyRegistry || numbered.MatchString(name) })
}

func (d Dir) list(wanted func(name string) bool) (Listing, error) {
	entries, err := os.ReadDir(string(d))
	if err != nil {
		return nil, err
	}
	var files Listing
	for _, entry := range entries {
		if !wanted(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue // it has just been removed
		}
		if err != nil {
			return nil, err
		}
		f := File{Name: entry.Name(), Size: info.Size(), mode: info.Mode()}
		if parts := numbered.FindStringSubmatch(f.Name); parts != nil {
			f.Number, _ = strconv.Atoi(parts[1])
			f.Kind = Kind(parts[2])
		}
		files = append(files, f)
	}
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Number, b.Number) })
	return files, nil
}

// Where returns the files that pass a test.
func (l Listing) Where(passes func(File) bool) Listing {
	return slices.DeleteFunc(slices.Clone(l), func(f File) bool { return !passes(f) })
}

// Of returns the files of some kinds.
func (l Listing) Of(kinds ...Kind) Listing {
	return l.Where(func(f File) bool { return slices.Contains(kinds, f.Kind) })
}

// Size is that of all the files.
func (l Listing) Size() (total int64) {
	for _, f := range l {
		total += f.Size
	}
	return total
}

// Newest is the highest number of a kind, or 0.
func (l Listing) Newest(kind Kind) (number int) {
	for _, f := range l.Of(kind) {
		number = f.Number
	}
	return number
}

// Settle is List, and makes new files private and their names durable. Badger does
// neither.
func (d Dir) Settle() (Listing, error) {
	files, err := d.List()
	if err != nil {
		return nil, err
	}
	// The folder is private already, so a file system without modes is no cause to fail.
	_ = os.Chmod(d.Path(Discard), 0o600)
	for _, f := range files {
		if f.mode&0o077 != 0 {
			_ = os.Chmod(d.Path(f.Name), 0o600)
		}
	}
	return files, d.Sync()
}
