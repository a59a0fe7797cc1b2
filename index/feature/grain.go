package feature

import (
	"encoding/binary"
	"image"
	"math/bits"
	"unsafe"
)

// A grain is the fine pattern of a designed picture, such as a screenshot, a scan
// or a product shot, or of a photo whose signature is very commonplace. Many such
// pictures have nearly one signature, and their grains tell them apart without their
// rasters.
//
// The pattern is the twist of the luminance: how its slope across changes on the way
// down. Level and upright edges have none, so boxes, rules and the evenness of lines
// of print leave no mark, while words and photos do. A cell of the grain says whether
// the twist at one sample is clearly positive, clearly negative, or neither.
//
// A grain has the size of a Signature, and is kept as a picture's last row, so most
// photos pay nothing for it. Its bytes are:
//
//	0         grainMark
//	1         darkKind if it is of the picture on black, plus designedKind if that is designed
//	2         a bit for each sheet that has that background
//	3         the picture's shorter side in pixels, over sizeUnit, and at most 127
//	4 to 15   the frames of the sheets after the first: left, top, right and bottom
//	16 to 255 the tiles, row by row, little-endian
type grain Signature

const (
	grainMark = -128 // no signature has this value

	kindAt   = 1
	sheetsAt = 2
	sizeAt   = 3
	framesAt = 4
	tilesAt  = 16

	darkKind, designedKind = 1, 2
	sizeUnit               = 2
)

// A tile is some rows of cells. Its low half has a bit for each positive cell, and its
// high half for each negative one.
type tile uint64

// The geometry of a grain. The twist has about two waves in five cells.
const (
	cellPitch = 3 // samples of the raster from one cell to the next
	firstCell = 4 // the sample of the first

	tileColumns, tileRows  = 6, 5 // of cells
	tilesAcross, tilesDown = 5, 6
	tileCount              = tilesAcross * tilesDown
	cellsAcross            = tilesAcross * tileColumns // and down

	// The middle of a tile, in samples from its first cell.
	middleX, middleY = (tileColumns - 1) * cellPitch / 2, (tileRows - 1) * cellPitch / 2
)

// The twist that marks a cell is markTwist levels, which is above the noise of JPEG,
// plus markShare of the picture's mean.
const markTwist, markShare = 2, 0.1

// leastMarks is the fewest marked cells that are worth a grain.
const leastMarks = 32

// marks counts the cells that are positive or negative.
func (t tile) marks() int { return bits.OnesCount64(uint64(t)) }

// agreeing counts the cells that t and u mark alike.
func (t tile) agreeing(u tile) int { return (t & u).marks() }

// clashing counts the cells that t and u mark with opposite signs.
func (t tile) clashing(u tile) int { return t.agreeing(tile(bits.RotateLeft64(uint64(u), 32))) }

// cellOf returns a tile whose first cell is that of a twist.
func cellOf(twist, mark int32) tile {
	positive, negative := uint32(mark-1-twist)>>31, uint32(mark-1+twist)>>31
	return tile(positive) | tile(negative)<<32
}

// tileMiddle returns the sample of the raster in the middle of a tile.
func tileMiddle(i int) (x, y float32) {
	column, row := i%tilesAcross*tileColumns, i/tilesAcross*tileRows
	return float32(firstCell + column*cellPitch + middleX), float32(firstCell + row*cellPitch + middleY)
}

// IsGrain reports whether a row of [Signatures] is the picture's fine pattern, which
// only a [Screen] reads. No probe finds such a row, and no basis should learn from it.
func (s *Signature) IsGrain() bool { return s[0] == grainMark }

// WithoutGrain returns those of a picture's rows that are views of it.
func WithoutGrain(rows []Signature) []Signature {
	signatures, _ := splitRows(rows)
	return signatures
}

// splitRows returns the signatures among a picture's rows, and its grain or nil.
func splitRows(rows []Signature) ([]Signature, *grain) {
	last := len(rows) - 1
	if last < 1 || !rows[last].IsGrain() {
		return rows, nil
	}
	return rows[:last], (*grain)(&rows[last])
}

func (g *grain) tileBytes(i int) []byte {
	return (*[len(Signature{})]byte)(unsafe.Pointer(g))[tilesAt+8*i:]
}

func (g *grain) tile(i int) tile { return tile(binary.LittleEndian.Uint64(g.tileBytes(i))) }

// setFrames records where the picture's sheets lie on its raster.
func (g *grain) setFrames(sheets []*sheet, from *ground) {
	for i, s := range sheets {
		if s.ground == from {
			g[sheetsAt] |= 1 << i
		}
		if i > 0 {
			f := s.frame
			copy(g[framesAt+4*(i-1):], []int8{int8(f.Min.X), int8(f.Min.Y), int8(f.Max.X), int8(f.Max.Y)})
		}
	}
}

// frame returns that of a sheet, if the sheet has the grain's background.
func (g *grain) frame(sheet int) (image.Rectangle, bool) {
	if sheet >= mostSheets || g[sheetsAt]>>sheet&1 == 0 {
		return image.Rectangle{}, false
	}
	if sheet == 0 {
		return wholeRaster, true
	}
	f := g[framesAt+4*(sheet-1):]
	return image.Rect(int(f[0]), int(f[1]), int(f[2]), int(f[3])), true
}

// twistRim is how many samples at each edge of a ground have no twist.
const twistRim = 2

// twists sets dst to those along a row of the ground, in levels.
func (g *ground) twists(dst *[side]int32, y int) {
	rows := (*[5 * side]uint8)(g.soft[(y-twistRim)*side:])
	var down [side]int32
	for x := range down {
		down[x] = int32(rows[x]) + int32(rows[side+x]) - int32(rows[3*side+x]) - int32(rows[4*side+x])
	}
	for x := twistRim; x < side-twistRim; x++ {
		dst[x] = (down[x-2] + down[x-1] - down[x+1] - down[x+2]) / 4
	}
}

// draw sets all of g but its frames. It returns the twist that marks a cell, and how
// many are marked.
func (g *grain) draw(from *ground) (mark int32, marks int) {
	var cells [cellsAcross][cellsAcross]int32
	var line [side]int32
	var total int32
	for row := range cells {
		from.twists(&line, firstCell+row*cellPitch)
		for column := range cells[row] {
			twist := line[firstCell+column*cellPitch]
			cells[row][column] = twist
			total += max(twist, -twist)
		}
	}
	mark = markTwist + total/(cellsAcross*cellsAcross/markShare)

	*g = grain{0: grainMark}
	if from.dark {
		g[kindAt] = darkKind
	}
	for i := range tileCount {
		var t tile
		for row := range tileRows {
			twists := cells[i/tilesAcross*tileRows+row][i%tilesAcross*tileColumns:][:tileColumns]
			for column, twist := range twists {
				t |= cellOf(twist, mark) << (row*tileColumns + column)
			}
		}
		binary.LittleEndian.PutUint64(g.tileBytes(i), uint64(t))
		marks += t.marks()
	}
	return mark, marks
}

// bothDesigned is false if either grain is that of a commonplace photo.
func bothDesigned(a, b *grain) bool { return a[kindAt]&b[kindAt]&designedKind != 0 }
