// Package kernel holds the integer loops of the scan. Each is defined by a
// plain Go twin, and the assembly chosen at start-up gives the same bits.
//
// GODEBUG=cpu.avx512f=off, cpu.avx2=off or cpu.asimddp=off forces a slower set.
package kernel

// A tile interleaves TileRows rows, Lanes values at a time, which is the order
// in which the CPU's dot-product instructions consume them: see Offset.
const (
	TileRows = 64
	Lanes    = 4
)

// Offset is where a tile keeps value i of one of its rows.
func Offset(row, i int) int {
	return (i/Lanes*TileRows+row)*Lanes + i%Lanes
}

// A set names the implementations for one kind of CPU.
type set string

const portable set = "go"

var active = supported()[0]

// Name says which set of kernels runs on this CPU.
func Name() string { return string(active) }

// Probes are the vectors that a scan multiplies every row by.
type Probes struct {
	// Small promises that no value of a probe is beyond SmallMost in size, and that the sizes
	// of its products with any row add up to what an int16 holds. See PrefersSmall.
	Small bool

	width  int
	values []int8
	floors []int32
	// biased are the floors for rows that have 128 added to every value, as
	// VNNI needs one unsigned operand.
	biased []int32
	// raised are the values of small probes plus SmallMost, as AVX2 needs one too.
	raised []uint8
}

// SmallMost is the largest value of a small probe.
const SmallMost = 64

// PrefersSmall reports whether this CPU scans so many probes faster if they are small.
func PrefersSmall(probes int) bool { return active.prefersSmall(probes) }

// Add appends a probe. A row passes it if their dot product is at least floor.
// All probes have one length, a multiple of Lanes.
func (p *Probes) Add(values []int8, floor int32) {
	p.width = len(values)
	p.values = append(p.values, values...)
	p.floors = append(p.floors, floor)
	for _, v := range values {
		floor += 128 * int32(v)
		if p.Small {
			p.raised = append(p.raised, uint8(v)+SmallMost)
		}
	}
	p.biased = append(p.biased, floor)
}

// Tiles hold Width values of each row, in tiles that start Stride apart.
type Tiles struct {
	Values        []int8
	Stride, Width int
}

// Scan tests count tiles against n probes. A row is its values in front, and then
// as many in back as make up a probe. Scan sets bit r of masks[t*n+i] if row r of
// tile t passes probe i, and returns the part of masks that it wrote. No value in
// a row or a probe may be -128.
func Scan(masks []uint64, count int, front, back Tiles, p *Probes) []uint64 {
	masks, back.Width = masks[:count*len(p.floors)], p.width-front.Width
	if count == 0 {
		return masks
	}
	for _, t := range []Tiles{front, back} {
		if t.Width != 0 {
			_ = t.Values[(count-1)*t.Stride+TileRows*t.Width-1]
		}
	}
	active.scan(masks, count, &front, &back, p)
	return masks
}

func scanGo(masks []uint64, count int, front, back *Tiles, p *Probes) {
	for t := range count {
		for i, floor := range p.floors {
			var sums [TileRows]int32
			for g := 0; g < p.width; g += Lanes {
				from, at := front, g
				if g >= front.Width {
					from, at = back, g-front.Width
				}
				q := (*[Lanes]int8)(p.values[i*p.width+g:])
				rows := (*[TileRows * Lanes]int8)(from.Values[t*from.Stride+Offset(0, at):])
				for r := range sums {
					sums[r] += int32(rows[4*r])*int32(q[0]) + int32(rows[4*r+1])*int32(q[1]) +
						int32(rows[4*r+2])*int32(q[2]) + int32(rows[4*r+3])*int32(q[3])
				}
			}
			masks[t*len(p.floors)+i] = maskOf(&sums, floor)
		}
	}
}

func maskOf(sums *[TileRows]int32, floor int32) (mask uint64) {
	for r, sum := range sums {
		if sum >= floor {
			mask |= 1 << r
		}
	}
	return mask
}

// Dot is the dot product of two vectors of one length, a multiple of 64.
func Dot(a, b []int8) int32 {
	if len(a) != len(b) || len(a)%64 != 0 || len(a) == 0 {
		panic("kernel: bad vector length")
	}
	return active.dot(a, b)
}

func dotGo(a, b []int8) (sum int32) {
	for i, v := range a {
		sum += int32(v) * int32(b[i])
	}
	return sum
}

// FloatLanes is the number of partial sums in DotFloats.
const FloatLanes = 16

// DotFloats is the dot product of two vectors of one length, a multiple of
// FloatLanes. Every CPU rounds it alike: in this order, with nothing fused.
func DotFloats(a, b []float32) (sum float64) {
	if len(a) != len(b) || len(a)%FloatLanes != 0 || len(a) == 0 {
		panic("kernel: bad vector length")
	}
	var sums [FloatLanes]float32
	active.products(&sums, a, b)
	for i := 0; i < FloatLanes; i += 4 {
		sum += float64((sums[i] + sums[i+1]) + (sums[i+2] + sums[i+3]))
	}
	return sum
}

func productsGo(sums *[FloatLanes]float32, a, b []float32) {
	for i, v := range a {
		sums[i%FloatLanes] += float32(v * b[i])
	}
}
