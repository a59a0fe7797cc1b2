package folder

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/dgraph-io/ristretto/v2/z"

	"github.com/axialdb/axialdb/db/internal/fault"
)

// A Mapping is a file in memory, for reading. It holds no descriptor. Its bytes are
// to be touched only within Guard.
type Mapping []byte

// Map maps the first f.Size bytes of a file, or as many as there are.
func (d Dir) Map(f File) (Mapping, error) {
	file, err := os.Open(d.Path(f.Name))
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	size := min(f.Size, info.Size())
	if size == 0 {
		return nil, nil
	}
	return z.Mmap(file, false, size)
}

// Release unmaps the file.
func (m Mapping) Release() {
	if m != nil {
		_ = z.Munmap(m) // fails only for what was never mapped
	}
}

// Read passes a file's bytes to use, which must not keep them.
func (d Dir) Read(f File, use func(data []byte) error) error {
	data, err := d.Map(f)
	if err != nil {
		return err
	}
	defer data.Release()
	return Guard(f.Name, func() error { return use(data) })
}

// Guard runs code that reads mapped files. Badger panics on some damage, and a bad
// sector is a memory fault; both become ErrCorrupt.
func Guard(what string, read func() error) (err error) {
	before := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(before)
	defer func() {
		cause := recover()
		if cause != nil {
			err = fault.Corrupt("%s cannot be read: %v", what, cause)
		}
	}()
	return read()
}

// A Reader reads a file that may be cut or removed while it is open.
type Reader struct {
	mapping Mapping
	file    *os.File // instead, on Windows, where a mapped file can be neither
	size    int64
}

// OpenReader opens the first f.Size bytes of a file.
func (d Dir) OpenReader(f File) (*Reader, error) {
	if runtime.GOOS == "windows" {
		file, err := os.OpenInRoot(string(d), f.Name) // unlike os.Open, it lets others remove the file
		return &Reader{file: file, size: f.Size}, err
	}
	mapping, err := d.Map(f)
	return &Reader{mapping: mapping, size: int64(len(mapping))}, err
}

// Bytes returns a part of the file, or nil if the file ends first. Call it, and touch
// what it returns, within Guard.
func (r *Reader) Bytes(span Span) ([]byte, error) {
	if span.End > r.size {
		return nil, nil
	}
	if r.file == nil {
		return r.mapping[span.Start:span.End:span.End], nil
	}
	data := make([]byte, span.End-span.Start)
	if _, err := r.file.ReadAt(data, span.Start); err != nil {
		return nil, fault.Ignore(err, io.EOF)
	}
	return data, nil
}

// Close cannot fail, as the file was only read.
func (r *Reader) Close() {
	r.mapping.Release()
	if r.file != nil {
		_ = r.file.Close()
	}
}

var zeros [64 << 10]byte

// Trim returns a listing in which the sizes of logs leave out the zeros that Badger
// allocates in advance.
func (d Dir) Trim(files Listing) (trimmed Listing, err error) {
	for _, f := range files {
		if f.Kind == Log || f.Kind == WAL {
			f.Size, err = d.used(f)
		}
		if err != nil {
			return nil, err
		}
		trimmed = append(trimmed, f)
	}
	return trimmed, nil
}

// used errs on the long side, as the checksum that ends a log's last entry may end
// in zeros of its own.
func (d Dir) used(log File) (int64, error) {
	const checksumSize = 4
	f, err := os.Open(d.Path(log.Name))
	if err != nil {
		return 0, err
	}
	defer f.Close() //nolint:errcheck // only read
	buffer := make([]byte, len(zeros))
	for end := endOfData(f, log.Size); end > 0; end -= int64(len(buffer)) {
		start := max(end-int64(len(buffer)), 0)
		block := buffer[:end-start]
		if _, err := f.ReadAt(block, start); err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if !bytes.Equal(block, zeros[:len(block)]) {
			lastByte := start + int64(len(bytes.TrimRight(block, "\x00")))
			return min(lastByte+checksumSize, log.Size), nil
		}
	}
	return 0, nil
}
