package local

import (
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"unsafe"

	"github.com/axialdb/axialdb/index"
)

// BlockForm differs between any two programs that cannot read each other's blocks.
var BlockForm = fmt.Sprintf("1 %s %d", runtime.GOARCH, Version)

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// blocks are a segment's memory: that of its rows, and that of its postings.
func (s *segment) blocks() []index.Block {
	return []index.Block{
		{Rows: len(s.ids), Parts: [][]byte{bytesOf(s.ids), bytesOf(s.shapes), bytesOf(s.dead), bytesOf(s.starts)}},
		{Rows: len(s.postings), Parts: [][]byte{bytesOf(s.postings), bytesOf(s.places)}},
	}
}

// Blocks returns the lists as read-only memory, for a checkpoint.
func (l *Lists) Blocks() (blocks []index.Block) {
	for _, s := range l.segments {
		blocks = append(blocks, s.blocks()...)
	}
	return blocks
}

// Memory is the bytes that the lists hold.
func (l *Lists) Memory() (total int64) {
	for _, block := range l.Blocks() {
		for _, part := range block.Parts {
			total += int64(len(part))
		}
	}
	return total
}

var errBlocks = errors.New("the blocks are not those of inverted lists")

// FromBlocks reverses Blocks, given how many rows each had. It has fill write the
// parts of each block, from several goroutines.
func FromBlocks(rows []int, fill func(block int, parts [][]byte) error) (*Lists, error) {
	if len(rows)%2 != 0 {
		return nil, errBlocks
	}
	l := &Lists{make([]*segment, len(rows)/2)}
	errs := make([]error, len(l.segments))
	index.Spread(len(l.segments), 1, func(tasks func(func(int) bool)) {
		for i := range tasks {
			l.segments[i], errs[i] = readSegment(rows[2*i], rows[2*i+1], func(block int, parts [][]byte) error {
				return fill(2*i+block, parts)
			})
		}
	})
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return l, nil
}

func readSegment(rows, postings int, fill func(block int, parts [][]byte) error) (*segment, error) {
	if rows < 1 || rows > segmentRows || postings < 0 || postings > rows*mostFeatures {
		return nil, errBlocks
	}
	s := newSegment(rows, postings)
	for i, block := range s.blocks() {
		if err := fill(i, block.Parts); err != nil {
			return nil, err
		}
	}
	for _, word := range s.dead {
		s.live -= bits.OnesCount64(word)
	}
	if !slices.IsSorted(s.starts) || int(s.starts[len(s.starts)-1]) != postings {
		return nil, errBlocks
	}
	return s, nil
}
