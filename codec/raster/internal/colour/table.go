package colour

// A pipeline is a profile's table from samples to the connection space: curves, a
// lookup, curves, a matrix and curves. Any stage may be absent.
type pipeline struct {
	first, middle, last []curve
	lookup              *lookup
	matrix              matrix
	offset              vector
	// labScale stretches the 16-bit Lab of version 2, whose top is 0xff00.
	labScale float64
}

// parseTable returns the space of the perceptual table, or else the colorimetric one.
func parseTable(profile span, channels int, isLab bool) *Space {
	s := profile.tag("A2B0")
	if s == nil {
		s = profile.tag("A2B1")
	}
	if s.number(8, 1) != channels || s.number(9, 1) != 3 {
		return nil
	}
	p, ok := &pipeline{matrix: identity, labScale: 1}, false
	switch {
	case s.says(0, "mft1"):
		ok = p.readFixed(s, s.from(48), 1, 256, 256)
	case s.says(0, "mft2"):
		p.labScale = float64(0xffff) / 0xff00
		ok = p.readFixed(s, s.from(52), 2, s.number(48, 2), s.number(50, 2))
	case s.says(0, "mAB "):
		ok = p.readStages(s, channels)
	}
	if !ok {
		return nil
	}
	toXYZ := func(samples [4]float64) vector {
		v := p.apply(samples)
		if isLab {
			return labToXYZ(mul(v[0], 100*p.labScale), mul(v[1], 255*p.labScale)-128, mul(v[2], 255*p.labScale)-128)
		}
		const top = float64(0xffff) / 0x8000
		return vector{mul(v[0], top), mul(v[1], top), mul(v[2], top)}
	}
	if channels == 4 {
		toXYZ = withBlackPoint(toXYZ)
	}
	return newGridSpace(channels, toXYZ)
}

// withBlackPoint stretches the colours of a press so that full ink is as dark as a screen's
// black. Little CMS does so when it converts to sRGB, and Adobe's programs do much the same.
func withBlackPoint(toXYZ func([4]float64) vector) func([4]float64) vector {
	const middleGrey = 0.184
	black := clamp(toXYZ([4]float64{1, 1, 1, 1})[1], 0, middleGrey)
	return func(inks [4]float64) vector {
		xyz := toXYZ(inks)
		for c := range xyz {
			xyz[c] = (xyz[c] - mul(black, d50[c])) / (1 - black)
		}
		return xyz
	}
}

// readFixed reads lut8Type or lut16Type, whose numbers have width bytes.
func (p *pipeline) readFixed(head, body span, width, firstPoints, lastPoints int) bool {
	curves := func(count, points int) (all []curve) {
		for ; count > 0 && points >= 2 && len(body) >= points*width; count-- {
			all = append(all, tabulated(body[:points*width], width))
			body = body[points*width:]
		}
		return all
	}
	channels, side := head.number(8, 1), head.number(10, 1)
	p.first = curves(channels, firstPoints)
	p.lookup = newLookup(body, []int{side, side, side, side}[:channels], width)
	if p.lookup == nil {
		return false
	}
	body = body[len(p.lookup.values):]
	p.last = curves(3, lastPoints)
	return len(p.first) == channels && len(p.last) == 3
}

// readStages reads lutAToBType.
func (p *pipeline) readStages(s span, channels int) (ok bool) {
	const lastAt, matrixAt, middleAt, lookupAt, firstAt = 12, 16, 20, 24, 28
	ok = s.number(lastAt, 4) != 0
	curves := func(field, count int) (all []curve) {
		for at := s.number(field, 4); at != 0 && ok && len(all) < count; {
			f, size := readCurve(s.from(at))
			ok = f != nil
			if ok && s.says(at, "para") {
				f = sampled(f)
			}
			all = append(all, f)
			at += (size + 3) &^ 3
		}
		return all
	}
	p.first, p.middle, p.last = curves(firstAt, channels), curves(middleAt, 3), curves(lastAt, 3)
	if at := s.number(matrixAt, 4); at != 0 {
		m := s.from(at)
		p.matrix, p.offset = matrix{m.vector(0), m.vector(12), m.vector(24)}, m.vector(36)
		ok = ok && len(m) >= 48
	}
	at := s.number(lookupAt, 4)
	if at == 0 {
		return ok && channels == 3
	}
	table, sides := s.from(at), make([]int, channels)
	for c := range sides {
		sides[c] = table.number(c, 1)
	}
	p.lookup = newLookup(table.from(20), sides, table.number(16, 1))
	return ok && p.lookup != nil
}

// sampled returns a curve that is near f and is quicker than a power.
func sampled(f curve) curve {
	points := make(span, 0, 2*(curveSteps+1))
	for i := range curveSteps + 1 {
		v := round(clamp(f(float64(i)/curveSteps), 0, 1), 0xffff)
		points = append(points, uint8(v>>8), uint8(v))
	}
	return tabulated(points, 2)
}

func (p *pipeline) apply(samples [4]float64) vector {
	for c, f := range p.first {
		samples[c] = f(samples[c])
	}
	v := vector(samples[:3])
	if p.lookup != nil {
		v = p.lookup.at(samples)
	}
	for c, f := range p.middle {
		v[c] = f(v[c])
	}
	v = p.matrix.apply(v)
	for c, f := range p.last {
		v[c] = f(v[c] + p.offset[c])
	}
	return v
}

// A lookup holds three numbers of width bytes at each node. The last channel
// changes fastest.
type lookup struct {
	values span
	sides  []int
	width  int
}

func newLookup(values span, sides []int, width int) *lookup {
	size := int64(3 * width)
	for _, side := range sides {
		if side < 2 {
			return nil
		}
		size *= int64(side)
	}
	if width < 1 || width > 2 || size > int64(len(values)) {
		return nil
	}
	return &lookup{values[:size], sides, width}
}

// at interpolates linearly along every channel.
func (l *lookup) at(samples [4]float64) (v vector) {
	var offsets [16]int
	weights := [16]float64{1 / float64(int(1)<<(8*l.width)-1)}
	corners, stride := 1, len(l.values)
	for c, side := range l.sides {
		stride /= side
		position := mul(clamp(samples[c], 0, 1), float64(side-1))
		below := min(int(position), side-2)
		for i := range corners {
			offsets[i] += below * stride
			offsets[corners+i] = offsets[i] + stride
			weights[corners+i] = mul(weights[i], position-float64(below))
			weights[i] -= weights[corners+i]
		}
		corners *= 2
	}
	for i, weight := range weights[:corners] {
		node := l.values[offsets[i]:]
		for c := range v {
			value := int(node[c])
			if l.width == 2 {
				value = int(node[2*c])<<8 | int(node[2*c+1])
			}
			v[c] += mul(weight, float64(value))
		}
	}
	return v
}

// labToXYZ converts CIE L*a*b*.
func labToXYZ(l, a, b float64) (xyz vector) {
	const knee = 6.0 / 29
	y := (l + 16) / 116
	for c, t := range (vector{y + a/500, y, y - b/200}) {
		light := mul(3*knee*knee, t-4.0/29)
		if t > knee {
			light = mul(mul(t, t), t)
		}
		xyz[c] = mul(light, d50[c])
	}
	return xyz
}
