package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"

	"github.com/axialdb/axialdb/codec"
)

// The checkpoint is a copy of the columns' memory, which loads far faster than
// the vectors do. It is derived and never synced: if it is missing, stale or
// damaged, the vectors serve.
const (
	checkpointFile = "AXIALDB.index"
	checkpointTemp = "AXIALDB.index.new"
)

// A Checkpoint is the header of that file, which the blocks follow.
type Checkpoint struct {
	codec.Mark
	Form   string // all else that must be the same for the blocks to be of use
	Blocks []Block

	file  *os.File
	start int64
}

// A Block is some rows of the columns.
type Block struct {
	Rows     int
	Offset   int64 // from the end of the header
	Checksum uint32
}

func checksumOf(parts [][]byte) (sum uint32, size int64) {
	for _, p := range parts {
		sum, size = crc32.Update(sum, castagnoli, p), size+int64(len(p))
	}
	return sum, size
}

// WriteCheckpoint replaces the checkpoint. Of each block, c gives only the rows.
func (s *Store) WriteCheckpoint(c Checkpoint, parts func(block int) [][]byte) error {
	var total int64
	for i := range c.Blocks {
		sum, size := checksumOf(parts(i))
		c.Blocks[i].Offset, c.Blocks[i].Checksum, total = total, sum, total+size
	}
	header, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err := s.need(s.usage.toGrow(0, total)); err != nil {
		return errors.Join(err, s.RemoveCheckpoint())
	}
	f, err := os.OpenFile(s.dir.path(checkpointTemp), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return fullDisk(err)
	}
	_, err = f.Write(s.magic.encode(newFrame([]byte(checkpointFile), header)))
	for i := range c.Blocks {
		for _, p := range parts(i) {
			if err == nil {
				_, err = f.Write(p)
			}
		}
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(s.dir.path(checkpointTemp), s.dir.path(checkpointFile))
	}
	return fullDisk(errors.Join(err, s.dir.remove(checkpointTemp)))
}

// RemoveCheckpoint does nothing if there is none.
func (s *Store) RemoveCheckpoint() error { return s.dir.remove(checkpointFile) }

// OpenCheckpoint reads the header, and returns nil if there is no whole one.
func (s *Store) OpenCheckpoint() *Checkpoint {
	f, err := os.Open(s.dir.path(checkpointFile))
	if err != nil {
		return nil
	}
	c, prefix := &Checkpoint{file: f}, make([]byte, nameAt)
	if _, err := f.ReadAt(prefix, 0); err == nil {
		c.start = int64(frameOverhead+len(checkpointFile)) + int64(binary.LittleEndian.Uint32(prefix[len(magic{}):]))
		header, _ := io.ReadAll(io.NewSectionReader(f, 0, min(c.start, 16<<20)))
		if body, ok := s.magic.open(header, []byte(checkpointFile)); ok && json.Unmarshal(body, c) == nil {
			return c
		}
	}
	c.Close()
	return nil
}

// Read fills the parts of one block. It is safe for concurrent use.
func (c *Checkpoint) Read(block int, parts [][]byte) error {
	at := c.start + c.Blocks[block].Offset
	for _, p := range parts {
		if _, err := c.file.ReadAt(p, at); err != nil {
			return corrupt("%s: %v", checkpointFile, err)
		}
		at += int64(len(p))
	}
	if sum, _ := checksumOf(parts); sum != c.Blocks[block].Checksum {
		return corrupt("%s has a wrong checksum", checkpointFile)
	}
	return nil
}

// Close may be called on nil.
func (c *Checkpoint) Close() {
	if c != nil {
		_ = c.file.Close() // only read
	}
}
