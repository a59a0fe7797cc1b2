package builtin

import (
	"encoding/binary"
	"math"

	"github.com/axialdb/axialdb/codec/raster"
)

// The sides of the levels of a picture, each half the one before.
const (
	full   = raster.Side
	half   = full / 2
	coarse = full / 4
	tiny   = full / 8
)

// A picture is what the features share: a raster without its transparency, at
// several sizes, and its edges. The three planes of a level are Y, Cb and Cr.
type picture struct {
	facts  raster.Facts
	full   [full * full]uint8
	half   [3][half * half]uint8
	coarse [3][coarse * coarse]uint8
	tiny   [3][tiny * tiny]uint8
	gradients
	earlier []byte // the values extracted so far
}

func (p *picture) load(r *raster.Raster) {
	p.facts = r.Facts
	p.flatten(r)
	halve(p.half[0][:], p.full[:], full)
	p.half[1], p.half[2] = r.Cb, r.Cr
	for c := range p.half {
		halve(p.coarse[c][:], p.half[c][:], half)
		halve(p.tiny[c][:], p.coarse[c][:], coarse)
	}
	p.findEdges()
}

// flatten puts a transparent picture on white, as saving it as JPEG would. One
// that would vanish there, such as a white logo, stays on black.
func (p *picture) flatten(r *raster.Raster) {
	if r.Alpha == nil {
		p.full = r.Y
		return
	}
	onWhite, onBlack := 0, 0 // how much shows, over every second sample
	alpha := r.Alpha
	for i := 0; i <= len(alpha)-8; i += 8 {
		// Y + 255 - Alpha in each byte, stopping at 255.
		y, gap := binary.LittleEndian.Uint64(r.Y[i:i+8]), ^binary.LittleEndian.Uint64(alpha[i:i+8])
		low := y&^tops + gap&^tops
		carries := (y&gap | (y|gap)&low) & tops
		sum := low ^ (y^gap)&tops | carries>>7*255
		binary.LittleEndian.PutUint64(p.full[i:i+8], sum)
		onWhite += int(^sum & lowBytes * lanes >> 48)
		onBlack += int(y & lowBytes * lanes >> 48)
	}
	if onWhite*32 < onBlack {
		p.full = r.Y
	}
}

// Several loops treat a word as eight bytes, or as four lanes of 16 bits.
const (
	ones     = 0x0101010101010101
	tops     = 128 * ones
	lanes    = 0x0001000100010001
	lowBytes = 255 * lanes
)

// evenBytes puts samples 0, 2, 4 and 6 in the lanes of a word.
func evenBytes(samples []uint8) uint64 { return binary.LittleEndian.Uint64(samples) & lowBytes }

// halve averages each 2x2 block of a square plane whose side is a multiple of
// coarse.
func halve(dst, src []uint8, side int) {
	for y := 0; y < side; y += 2 {
		for i := y * side; i < (y+1)*side; i += coarse {
			a, b := (*[coarse]uint8)(src[i:]), (*[coarse]uint8)(src[i+side:])
			out := (*[tiny]uint8)(dst)
			binary.LittleEndian.PutUint32(out[0:], average(a[0:], b[0:]))
			binary.LittleEndian.PutUint32(out[4:], average(a[8:], b[8:]))
			binary.LittleEndian.PutUint32(out[8:], average(a[16:], b[16:]))
			dst = dst[tiny:]
		}
	}
}

// average halves eight samples of two rows.
func average(above, below []uint8) uint32 {
	a, b := binary.LittleEndian.Uint64(above), binary.LittleEndian.Uint64(below)
	v := (a&lowBytes + a>>8&lowBytes + b&lowBytes + b>>8&lowBytes + 2*lanes) >> 2 & lowBytes
	v = (v | v>>8) & 0x0000ffff0000ffff
	return uint32(v | v>>16)
}

func abs(v int) int { return max(v, -v) }

func clamp(v int) uint8 { return uint8(min(max(v, 0), 255)) }

// sqrt rounds down. IEEE 754 makes it exact on every CPU.
func sqrt(v int) int { return int(math.Sqrt(float64(v))) }

// root encodes the square root of part/whole, with 1 as top. Differences of
// roots weigh a rare bin of a histogram fairly against a common one.
func root(part, whole, top int) uint8 {
	return clamp(int(math.Sqrt(float64(part)/float64(max(whole, 1))) * float64(top)))
}

// roots encodes a histogram as the roots of its shares of whole.
func roots(value []byte, counts []int32, whole, top int) {
	for i := range value {
		value[i] = root(int(counts[i]), whole, top)
	}
}

// turn is the angle of a vector in 256ths of a turn, from the x axis towards
// the y axis, to within one step.
func turn(x, y int) uint8 {
	if x == 0 && y == 0 {
		return 0
	}
	ax, ay := abs(x), abs(y)
	t := 256 * min(ax, ay) / max(ax, ay)
	angle := (t*(32*256+11*(256-t)) + 1<<15) >> 16 // a parabola through atan
	if ay > ax {
		angle = 64 - angle
	}
	if x < 0 {
		angle = 128 - angle
	}
	if y < 0 {
		angle = -angle
	}
	return uint8(angle)
}
