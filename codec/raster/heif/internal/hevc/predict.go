package hevc

// Modes of prediction. Those from 2 on are directions, clockwise from the bottom left.
const (
	planarMode     = 0
	flatMode       = 1
	horizontalMode = 10
	diagonalMode   = 18
	verticalMode   = 26
	lastMode       = 34
)

// A border holds the samples around a block of some size: up its left side from twice that
// size down, the corner, and along its top to twice that size.
type border [4*maxBlock + 1]uint16

// predict fills a block from its border (section 8.4.4.2).
func (d *Decoder) predict(b block) {
	p, size := &d.Planes[b.plane], 1<<b.log
	edge := &d.blocks.border
	d.gather(edge, b)
	if d.smooths(b) {
		d.smooth(edge, b)
	}
	out := target{p.Samples[b.y*p.Width+b.x:], p.Width, size}
	softensEdges := b.plane == 0 && size < maxBlock
	switch b.mode {
	case planarMode:
		out.planar(edge, b.log)
	case flatMode:
		out.flat(edge, b.log, softensEdges)
	default:
		out.angular(edge, b.mode, &d.blocks.line)
	}
	if softensEdges && (b.mode == horizontalMode || b.mode == verticalMode) {
		out.followEdge(edge, b.mode, 1<<d.Depth-1)
	}
}

// interleaved spreads the bits of a number apart, for the order of blocks in a tree.
var interleaved = [16]uint8{0, 1, 4, 5, 16, 17, 20, 21, 64, 65, 68, 69, 80, 81, 84, 85}

// isMade reports whether the pixel at u, v may be used for the block at x, y (section 6.4.1).
func (d *Decoder) isMade(u, v, x, y int) bool {
	if uint(u) >= uint(d.Coded.X) || uint(v) >= uint(d.Coded.Y) {
		return false
	}
	if ((u^x)|(v^y))>>d.tree != 0 {
		return d.treeAt(u, v).area == d.area
	}
	rank := func(x, y int) uint8 { return interleaved[x>>2&15] | interleaved[y>>2&15]<<1 }
	return rank(u, v) < rank(x, y)
}

// gather fills the border. A sample that is missing repeats the one before it.
func (d *Decoder) gather(edge *border, b block) {
	p, size, shift := &d.Planes[b.plane], 1<<b.log, d.shift(b.plane)
	x, y := b.x<<shift.X, b.y<<shift.Y
	// The samples that exist in each of the five parts, counted from the corner.
	var below, left, corner, above, right int
	if d.isMade(x-1, y+size<<shift.Y, x, y) {
		below = min(size, p.Height-b.y-size)
	}
	if d.isMade(x-1, y, x, y) {
		left = size
	}
	if d.isMade(x-1, y-1, x, y) {
		corner = 1
	}
	if d.isMade(x, y-1, x, y) {
		above = size
	}
	if d.isMade(x+size<<shift.X, y-1, x, y) {
		right = min(size, p.Width-b.x-size)
	}
	at, middle := b.y*p.Width+b.x, 2*size
	for i := size - left; i < size+below; i++ {
		edge[middle-1-i] = p.Samples[at+i*p.Width-1]
	}
	if corner > 0 {
		edge[middle] = p.Samples[at-p.Width-1]
	}
	if above+right > 0 {
		copy(edge[middle+1+size-above:], p.Samples[at-p.Width+size-above:at-p.Width+size+right])
	}
	filled := 0
	for _, part := range [...][2]int{{size - below, below}, {size, left}, {middle, corner}, {middle + 1, above}, {middle + 1 + size, right}} {
		start, count := part[0], part[1]
		switch {
		case count == 0:
			continue
		case filled == 0:
			fill(edge[:start], edge[start])
		default:
			fill(edge[filled:start], edge[filled-1])
		}
		filled = start + count
	}
	if filled == 0 {
		fill(edge[:2*middle+1], 1<<(d.Depth-1))
	} else {
		fill(edge[filled:2*middle+1], edge[filled-1])
	}
}

func fill(samples []uint16, v uint16) {
	for i := range samples {
		samples[i] = v
	}
}

func (d *Decoder) smooths(b block) bool {
	if b.plane > 0 && d.Chroma != Chroma444 || b.mode == flatMode || b.log == 2 {
		return false
	}
	return min(distance(b.mode, horizontalMode), distance(b.mode, verticalMode)) > [...]int{7, 1, 0}[b.log-3]
}

// smooth follows section 8.4.4.2.3.
func (d *Decoder) smooth(edge *border, b block) {
	size := 1 << b.log
	straight := func(from int) bool {
		return distance(int(edge[from])+int(edge[from+2*size]), 2*int(edge[from+size])) < 1<<(d.Depth-5)
	}
	if d.strongSmoothing && b.plane == 0 && size == maxBlock && straight(0) && straight(2*size) {
		for _, from := range [...]int{0, 2 * size} {
			first, last := int(edge[from]), int(edge[from+2*size])
			for i := 1; i < 2*size; i++ {
				edge[from+i] = uint16(((2*size-i)*first + i*last + size) >> (maxBlockLog + 1))
			}
		}
		return
	}
	before, here := edge[0], edge[1]
	for i, after := range edge[2 : 4*size+1] {
		edge[i+1] = (before + 2*here + after + 2) >> 2
		before, here = here, after
	}
}

// A target is the samples of a block within their plane.
type target struct {
	samples      []uint16
	stride, size int
}

func (t target) row(y int) []uint16 { return t.samples[y*t.stride:][:t.size] }

func (t target) planar(edge *border, log int) {
	middle, shift := 2*t.size, uint(log+1)&7
	above := edge[middle+1:][:t.size]
	right, below := int(edge[middle+1+t.size]), int(edge[t.size-1])
	for y := range t.size {
		left, row := int(edge[middle-1-y]), t.row(y)[:len(above)]
		sum, step, weight := t.size*left+(y+1)*below+t.size, right-left, t.size-1-y
		for x, v := range above {
			sum += step
			row[x] = uint16((sum + weight*int(v)) >> shift)
		}
	}
}

func (t target) flat(edge *border, log int, softensEdges bool) {
	middle := 2 * t.size
	sum := t.size - int(edge[middle])
	for _, v := range edge[t.size : middle+t.size+1] {
		sum += int(v)
	}
	mean := uint16(sum >> (log + 1))
	fill(t.row(0), mean)
	for y := 1; y < t.size; y++ {
		copy(t.row(y), t.row(0))
	}
	if !softensEdges {
		return
	}
	t.samples[0] = (edge[middle-1] + 2*mean + edge[middle+1] + 2) >> 2
	for i := 1; i < t.size; i++ {
		t.samples[i] = (edge[middle+1+i] + 3*mean + 2) >> 2
		t.samples[i*t.stride] = (edge[middle-1-i] + 3*mean + 2) >> 2
	}
}

// slopes is table 8-4, in 32nds, by the distance of a mode from horizontal or vertical.
var slopes = [...]int{0, 2, 5, 9, 13, 17, 21, 26, 32}

// A reference is the side of a border that a direction points to, with its corner at
// maxBlock. Before that come samples projected from the other side.
type reference [3*maxBlock + 2]uint16

// angular follows section 8.4.4.2.6. A mode that points left is worked out transposed.
func (t target) angular(edge *border, mode int, line *reference) {
	middle := 2 * t.size
	turn, outwards, along, across := mode-verticalMode, 1, 1, t.stride
	if mode < diagonalMode {
		turn, outwards, along, across = horizontalMode-mode, -1, t.stride, 1
	}
	for i := range middle + 1 {
		line[maxBlock+i] = edge[middle+outwards*i]
	}
	slope := slopes[distance(turn, 0)]
	if turn < 0 {
		inverse := (8192 + slope/2) / slope
		slope = -slope
		for i := 1; i < -(t.size * slope >> 5); i++ {
			line[maxBlock-i] = edge[middle-outwards*((i*inverse+128)>>8)]
		}
	}
	for j := range t.size {
		position := (j + 1) * slope
		from, fraction := line[maxBlock+1+position>>5:][:t.size+1], int32(position&31)
		before, at := int32(from[0]), j*across
		for _, v := range from[1:] {
			t.samples[at] = uint16(before + (fraction*(int32(v)-before)+16)>>5)
			before = int32(v)
			at += along
		}
	}
}

// followEdge makes the first column of a vertical prediction, or the first row of a
// horizontal one, follow the border beside it.
func (t target) followEdge(edge *border, mode, top int) {
	middle := 2 * t.size
	outwards, step := -1, t.stride
	if mode == horizontalMode {
		outwards, step = 1, 1
	}
	for i := range t.size {
		change := (int(edge[middle+outwards*(i+1)]) - int(edge[middle])) >> 1
		t.samples[i*step] = uint16(clamp(int(edge[middle-outwards])+change, 0, top))
	}
}
