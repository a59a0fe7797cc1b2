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
	onWhite, onBlack := 0, 0
	for i, a := range r.Alpha {
		ink := max(int(a)-int(r.Y[i]), 0)
		p.full[i] = uint8(255 - ink)
		onWhite += ink
		onBlack += int(r.Y[i])
	}
	if onWhite*32 < onBlack {
		p.full = r.Y
	}
}

// halve averages each 2x2 block of a square plane, four blocks at a time. The
// side is a multiple of 8.
func halve(dst, src []uint8, side int) {
	const even = 0x00ff00ff00ff00ff
	for y := 0; y < side; y += 2 {
		for i := y * side; i < (y+1)*side; i += 8 {
			a, b := binary.LittleEndian.Uint64(src[i:]), binary.LittleEndian.Uint64(src[i+side:])
			v := (a&even + a>>8&even + b&even + b>>8&even + 0x0002000200020002) >> 2 & even
			v = (v | v>>8) & 0x0000ffff0000ffff
			binary.LittleEndian.PutUint32(dst, uint32(v|v>>16))
			dst = dst[4:]
		}
	}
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
