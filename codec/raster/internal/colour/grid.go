package colour

// A grid converts by interpolating between colours that were worked out beforehand.
// It holds linear light that is not yet clipped, which is smooth where the colours
// leave sRGB.
type grid struct {
	side    int       // nodes along each channel
	strides [4]uint64 // between neighbouring nodes; zero for a channel that is absent
	nodes   [][3]uint16
}

// gridSides gives the side for three and for four channels.
var gridSides = map[int]int{3: 33, 4: 17}

// newGridSpace returns the space in which toXYZ gives the colour of samples from 0 to 1.
func newGridSpace(channels int, toXYZ func([4]float64) vector) *Space {
	g, count := &grid{side: gridSides[channels]}, 1
	for c := range channels {
		g.strides[c] = uint64(count)
		count *= g.side
	}
	g.nodes = make([][3]uint16, count)
	s := &Space{channels: channels, grid: g}
	summary := make([]uint8, 0, 3*count)
	for i := range g.nodes {
		var samples [4]float64
		for c := range channels {
			samples[c] = float64(i/int(g.strides[c])%g.side) / float64(g.side-1)
		}
		for c, light := range fromXYZ.apply(toXYZ(samples)) {
			g.nodes[i][c] = uint16(zeroLight + round(clamp(light, leastLight, mostLight), fullLight))
			s.wide = s.wide || channels == 3 && light < wideBelow
			summary = append(summary, encoding()[g.nodes[i][c]])
		}
	}
	if g.nodes[0] == g.nodes[count-1] {
		return nil // the table shows nothing
	}
	s.id = digest(summary)
	return s
}

// at returns the sRGB of 16-bit samples. It walks from the node below them to the
// node above, along the channels in the order of how far they are from the first,
// and weighs the nodes that it passes.
func (g *grid) at(samples [4]uint16, encoded *[1 << 16]uint8) (red, green, blue uint8) {
	const one = 1 << 16
	var steps [4]uint64 // each a distance above a stride, so that they sort by distance
	var node uint64
	for c, v := range samples {
		position := (uint64(v) + uint64(v)>>15) * uint64(g.side-1)
		below := min(position/one, uint64(g.side-2))
		node += below * g.strides[c]
		steps[c] = (position-below*one)<<32 | g.strides[c]
	}
	a, b := max(steps[0], steps[1]), min(steps[0], steps[1])
	c, d := max(steps[2], steps[3]), min(steps[2], steps[3])
	second, third := min(a, c), max(b, d)
	var sumR, sumG, sumB uint64
	left := uint64(one)
	for _, step := range [...]uint64{max(a, c), max(second, third), min(second, third), min(b, d), 0} {
		weight, n := left-step>>32, &g.nodes[node]
		sumR += weight * uint64(n[0])
		sumG += weight * uint64(n[1])
		sumB += weight * uint64(n[2])
		left = step >> 32
		node += uint64(uint32(step))
	}
	return encoded[uint16((sumR+one/2)/one)], encoded[uint16((sumG+one/2)/one)], encoded[uint16((sumB+one/2)/one)]
}
