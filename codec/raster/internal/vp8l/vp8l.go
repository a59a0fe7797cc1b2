// Package vp8l decodes lossless WebP (RFC 9649, section 3) row by row. Unlike
// golang.org/x/image/vp8l it can be stopped, and its memory does not grow with the picture.
package vp8l

import (
	"context"
	"encoding/binary"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

const (
	// HeadSize is the bytes before the coded picture.
	HeadSize  = 5
	signature = 0x2f
	sideBits  = 14
)

// Size returns the size that a picture declares.
func Size(data []byte) (width, height int, err error) {
	if len(data) < HeadSize {
		return 0, 0, fault.ErrCutOff
	}
	fields := binary.LittleEndian.Uint32(data[1:])
	version := fields >> (2*sideBits + 1)
	if data[0] != signature || version != 0 {
		return 0, 0, fault.Damaged("bad header of a lossless picture")
	}
	const side = 1<<sideBits - 1
	return int(fields&side) + 1, int(fields>>sideBits&side) + 1, nil
}

// A Decoder gives the rows of one picture, from the top.
type Decoder struct {
	reader
	ctx        context.Context
	allowance  int // how many more entries its codes may have
	transforms []transform
	main       *stream
	row, spare []uint32
}

// allowance returns the entries that the codes in a file may have. A few bytes can describe
// thousands. The first term is some 400 groups of a photo, and encoders add a group only
// where it pays for its description.
func allowance(size int) int {
	const free, perByte, perGroup, mostGroups = 1 << 21, 16, 10_000, 2600 // libwebp's encoder makes no more groups
	return free + min(size, mostGroups*perGroup/perByte)*perByte
}

// Memory returns the most that decoding a picture allocates.
func Memory(coded []byte, width, height int) int64 {
	const smallestTile, tilings = 2, 3
	pixels := windowSize(width, height) + tilings*windowSize(tiles(width, smallestTile), tiles(height, smallestTile))
	const mostPerGroup = 20_000
	groups := int64(tiles(width, smallestTile)) * int64(tiles(height, smallestTile))
	codes := min(int64(allowance(len(coded))), mostPerGroup*(groups+tilings+2))
	return 1<<20 + int64(len(coded)) + 4*int64(pixels+4*width) + 2*codes
}

// NewDecoder reads all that precedes the pixels of a coded picture of the given size.
func NewDecoder(ctx context.Context, coded []byte, width, height int) (*Decoder, error) {
	d := &Decoder{ctx: ctx, allowance: allowance(len(coded)), row: make([]uint32, width), spare: make([]uint32, width)}
	d.data = make([]byte, len(coded)+8)
	copy(d.data, coded)
	for seen := 0; d.flag(); {
		t := transform{kind: d.number(2), width: width}
		if seen>>t.kind&1 != 0 {
			return nil, fault.Damaged("a transform is repeated")
		}
		seen |= 1 << t.kind
		err := d.readTransform(&t, height)
		if err != nil {
			return nil, err
		}
		d.transforms = append(d.transforms, t)
		width = tiles(width, t.packing)
	}
	var err error
	d.main, err = d.readStream(width, height, true)
	return d, err
}

// Next returns the next row, which is valid until the next call. A pixel is a word of
// alpha, red, green and blue, from the top.
func (d *Decoder) Next() ([]uint32, error) {
	y := d.main.rows
	row, err := d.main.next()
	for i := len(d.transforms) - 1; i >= 0 && err == nil; i-- {
		t := &d.transforms[i]
		err = t.undo(d.row[:t.width], row, y)
		row = d.row[:t.width]
		d.row, d.spare = d.spare, d.row
	}
	return row, err
}

// tiles returns how many tiles, whose side is two to the power shift, cover n pixels.
func tiles(n, shift int) int { return (n + 1<<shift - 1) >> shift }

// readStream reads up to the first pixel of a picture.
func (d *Decoder) readStream(width, height int, isMain bool) (*stream, error) {
	cacheBits := 0
	if d.flag() {
		cacheBits = d.number(4)
		if cacheBits < 1 || cacheBits > maxCacheBits {
			return nil, fault.Damaged("bad size of the colour cache")
		}
	}
	s := &stream{width: width, height: height, cache: make([]uint32, 1<<cacheBits), cacheShift: uint8(32 - cacheBits)}
	used := []bool{true}
	if isMain && d.flag() {
		var err error
		used = make([]bool, 0, 1<<16)
		s.choices, err = d.readTiling(width, height, func(row []uint32) {
			for _, pixel := range row {
				index := int(uint16(pixel >> 8))
				used = used[:max(len(used), index+1)]
				used[index] = true
			}
		})
		if err != nil {
			return nil, err
		}
	}
	err := d.readGroups(s, used)
	if err != nil {
		return nil, err
	}
	s.reader, s.start, s.window = d.reader, d.at, make([]uint32, 0, windowSize(width, height))
	return s, nil
}

// readGroups reads every group of codes, and keeps those that are used.
func (d *Decoder) readGroups(s *stream, used []bool) error {
	greens := literals + lengthCodes + len(s.cache)&^1
	s.groups = make([]*group, len(used))
	var unused *group
	for i := range used {
		if d.ctx.Err() != nil {
			return d.ctx.Err()
		}
		g := unused
		if g == nil {
			g = new(group)
		}
		sizes := [...]int{greens, literals, literals, literals, distanceCodes}
		for k, c := range [...]*code{&g.green, &g.red, &g.blue, &g.alpha, &g.distance} {
			err := d.readCode(c, sizes[k])
			if err != nil {
				return err
			}
		}
		g.findFixed()
		unused = g
		if used[i] {
			s.groups[i], unused = g, nil
		}
	}
	return nil
}

// readTiling passes over the tiles of a picture of the given size.
func (d *Decoder) readTiling(width, height int, visit func(row []uint32)) (*tiling, error) {
	shift := 2 + d.number(3)
	s, err := d.readWhole(tiles(width, shift), tiles(height, shift), visit)
	return &tiling{stream: s, shift: shift}, err
}

// readWhole decodes a picture to find its end, and returns it at its first row.
func (d *Decoder) readWhole(width, height int, visit func(row []uint32)) (*stream, error) {
	s, err := d.readStream(width, height, false)
	if err != nil {
		return nil, err
	}
	for range height {
		if d.ctx.Err() != nil {
			return nil, d.ctx.Err()
		}
		row, err := s.next()
		if err != nil {
			return nil, err
		}
		visit(row)
	}
	d.at = s.at
	s.rewind()
	return s, nil
}
