package hevc

// cosine returns the standard's integer for 64 sqrt(2) cos(angle pi/64) (section 8.6.4.2).
func cosine(angle int) int16 {
	quarter := [...]int16{
		64, 90, 90, 90, 89, 88, 87, 85, 83, 82, 80, 78, 75, 73, 70, 67, 64, 61, 57, 54, 50, 46, 43, 38, 36, 31, 25, 22, 18, 13, 9, 4, 0,
	}
	angle %= 128
	angle = min(angle, 128-angle)
	if angle > 32 {
		return -quarter[64-angle]
	}
	return quarter[angle]
}

// A basis has a row for each frequency, and a column for each sample.
type basis struct {
	woven      woven
	transposed matrix
}

func newBasis(size int, weight func(frequency, sample int) int16) *basis {
	b := new(basis)
	for k := range size {
		for i := range size {
			*b.woven.at(k, i) = weight(k, i)
			b.transposed[i][k] = weight(k, i)
		}
	}
	return b
}

// cosines holds the basis of each size, from 4.
var cosines = func() (all [4]*basis) {
	for i := range all {
		all[i] = newBasis(4<<i, func(k, x int) int16 { return cosine((2*x + 1) * k << (3 - i)) })
	}
	return all
}()

// sines is the basis of the smallest blocks of luma.
var sines = newBasis(4, func(k, x int) int16 {
	return [4][4]int16{{29, 55, 74, 84}, {74, 74, 0, -74}, {84, -29, -74, 55}, {55, -84, 74, -29}}[k][x]
})

// addTransformed adds the inverse transform of the coefficients to a block, and clears them.
func (d *Decoder) addTransformed(b block) {
	const firstShift = 7
	c, size := &d.blocks.coefficients, 1<<b.log
	basis := cosines[b.log-2]
	if b.plane == 0 && b.log == 2 {
		basis = sines
	}
	multiply(&c.halfway, &basis.transposed, &c.values, size, c.rows, c.columns, firstShift)
	multiply(&c.samples, &c.halfway, &basis.woven, size, c.columns, size, 20-d.Depth)
	p, top := &d.Planes[b.plane], int32(1)<<d.Depth-1
	for y := range size {
		row := p.Samples[(b.y+y)*p.Width+b.x:][:size]
		for x, change := range c.samples[y][:size] {
			row[x] = uint16(clamp(int32(row[x])+int32(change), 0, top))
		}
	}
	c.clear()
}

// addUntransformed is addTransformed for coefficients that are samples, once they are
// shifted up and then down.
func (d *Decoder) addUntransformed(b block, up, down int) {
	c, p, top := &d.blocks.coefficients, &d.Planes[b.plane], 1<<d.Depth-1
	for y := range c.rows {
		for x := range c.columns {
			sample := &p.Samples[(b.y+y)*p.Width+b.x+x]
			*sample = uint16(clamp(int(*sample)+(int(*c.values.at(y, x))<<up+1<<down>>1)>>down, 0, top))
		}
	}
	c.clear()
}

func (c *coefficients) clear() {
	for pair := range (c.rows + 1) / 2 {
		clear(c.values[pair][:c.columns])
	}
	c.rows = 0
	c.columns = 0
}
