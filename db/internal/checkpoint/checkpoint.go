// Package checkpoint keeps a copy of an index's memory in a file, which loads far
// faster than the records do. A checkpoint is derived and never synced: if it is
// missing, old or damaged, the records serve.
package checkpoint

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// Pattern matches the name of every file that a Folder writes, and Unfinished
// those that a kill has left.
const (
	Pattern    = "AXIALDB.*index*"
	Unfinished = Pattern + unfinishedSuffix

	unfinishedSuffix = ".new"
)

// maxHeader bounds what a damaged length can make Open read.
const maxHeader = 16 << 20

// A Folder holds a store's checkpoints, each under a name that matches Pattern.
// A nil Folder has none, and keeps none.
type Folder struct {
	Dir   string
	Magic frame.Magic

	// WithRoom, if not nil, calls write if there is room for a file of some size.
	WithRoom func(size int64, write func() error) error

	// Registry is not nil if the store can lose commits while the folder keeps its files.
	Registry Registry
}

// A Registry notes checkpoints in the store itself. A store that has lost a commit
// has lost every later note too, so a checkpoint of another history is never read.
type Registry interface {
	// Register returns the name of a new note, or "" if no checkpoint is to be made.
	Register(commit uint64) (note string, err error)
	Has(note string) bool
}

// A Header starts a checkpoint, and its blocks follow.
type Header struct {
	codec.Mark
	Form   string // all else that must be the same for the blocks to be of use
	Note   string `json:",omitempty"` // in the Registry
	Blocks []Block
}

// A Block is some rows of an index.
type Block struct {
	Rows     int
	Offset   int64 // from the end of the header
	Checksum uint32
}

// Write replaces a checkpoint. Of each block, h gives only the rows.
func (d *Folder) Write(name string, h Header, parts func(block int) [][]byte) error {
	if d == nil {
		return nil
	}
	if d.Registry != nil {
		var err error
		h.Note, err = d.Registry.Register(h.Commit)
		if err != nil {
			return err
		}
		if h.Note == "" {
			return d.Remove(name)
		}
	}
	var size int64
	var body [][]byte
	for i := range h.Blocks {
		block := parts(i)
		h.Blocks[i].Offset = size
		h.Blocks[i].Checksum = frame.Checksum(block...)
		for _, part := range block {
			size += int64(len(part))
		}
		body = append(body, block...)
	}
	header, err := json.Marshal(h)
	if err != nil {
		return err
	}
	path := filepath.Join(d.Dir, name)
	write := func() error {
		return writeFile(path+unfinishedSuffix, d.Magic.Encode(frame.New([]byte(name), header)), body)
	}
	if d.WithRoom != nil {
		err = d.WithRoom(size, write)
	} else {
		err = write()
	}
	if err == nil {
		err = os.Rename(path+unfinishedSuffix, path)
	} else {
		err = errors.Join(err, d.Remove(name)) // which may hold what was to be erased
	}
	return fault.FullDisk(errors.Join(err, d.Remove(name+unfinishedSuffix)))
}

func writeFile(path string, header []byte, body [][]byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	for _, part := range append([][]byte{header}, body...) {
		if _, err := f.Write(part); err != nil {
			return errors.Join(err, f.Close())
		}
	}
	return f.Close()
}

// Remove does nothing if there is no such checkpoint.
func (d *Folder) Remove(name string) error {
	if d == nil {
		return nil
	}
	return os.RemoveAll(filepath.Join(d.Dir, name))
}

// A File is an open checkpoint.
type File struct {
	Header
	name  string
	file  *os.File
	start int64 // of the blocks
}

// Open reads a header, and returns nil if there is no whole one.
func (d *Folder) Open(name string) *File {
	if d == nil {
		return nil
	}
	file, err := os.Open(filepath.Join(d.Dir, name))
	if err != nil {
		return nil
	}
	f := &File{name: name, file: file}
	if !f.readHeader(d.Magic) || d.Registry != nil && !d.Registry.Has(f.Note) {
		f.Close()
		return nil
	}
	return f
}

func (f *File) readHeader(magic frame.Magic) bool {
	var start [frame.Overhead]byte
	if _, err := f.file.ReadAt(start[:], 0); err != nil {
		return false
	}
	f.start = frame.DeclaredSize(start)
	header, _ := io.ReadAll(io.NewSectionReader(f.file, 0, min(f.start, maxHeader)))
	body, ok := magic.Open(header, []byte(f.name))
	return ok && json.Unmarshal(body, &f.Header) == nil
}

// Read fills the parts of one block. It is safe for concurrent use.
func (f *File) Read(block int, parts [][]byte) error {
	at := f.start + f.Blocks[block].Offset
	for _, part := range parts {
		if _, err := f.file.ReadAt(part, at); err != nil {
			return fault.Corrupt("%s: %v", f.name, err)
		}
		at += int64(len(part))
	}
	if frame.Checksum(parts...) != f.Blocks[block].Checksum {
		return fault.Corrupt("%s has a wrong checksum", f.name)
	}
	return nil
}

// Close cannot fail, as the file was only read.
func (f *File) Close() { _ = f.file.Close() }
