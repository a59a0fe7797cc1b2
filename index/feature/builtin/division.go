package builtin

// partitions are the ways of dividing a field in two. Each says whether a point
// is in the first part. The coordinates are odd, from -11 at the top left to 11.
var partitions = [16]func(x, y int) bool{
	func(x, _ int) bool { return x < 0 },                   // per pale
	func(_, y int) bool { return y < 0 },                   // per fess
	func(x, y int) bool { return x > y },                   // per bend
	func(x, y int) bool { return -x > y },                  // per bend sinister
	func(x, y int) bool { return x*y > 0 },                 // quarterly
	func(x, y int) bool { return abs(x) > abs(y) },         // per saltire
	func(x, y int) bool { return y > abs(x)-4 },            // per chevron
	func(_, y int) bool { return y < -6 },                  // a chief
	func(_, y int) bool { return y > 6 },                   // a base
	func(x, _ int) bool { return abs(x) < 4 },              // a pale
	func(_, y int) bool { return abs(y) < 4 },              // a fess
	func(x, y int) bool { return abs(x-y) < 6 },            // a bend
	func(x, y int) bool { return abs(x+y) < 6 },            // a bend sinister
	func(x, y int) bool { return min(abs(x), abs(y)) < 2 }, // a cross
	func(x, y int) bool { return abs(abs(x)-abs(y)) < 2 },  // a saltire
	func(x, y int) bool { return max(abs(x), abs(y)) > 8 }, // a bordure
}

// field lists the points of the grid that are on a shield with a rounded base,
// and parts those of them that are in the first part of each partition.
var field, parts = func() (field []uint8, parts [len(partitions)][]uint8) {
	for i := range uint8(tiny * tiny) {
		x, y := int(i%tiny)*2-11, int(i/tiny)*2-11
		if y > 0 && x*x+y*y > 12*12 {
			continue
		}
		field = append(field, i)
		for j, inside := range partitions {
			if inside(x, y) {
				parts[j] = append(parts[j], i)
			}
		}
	}
	return field, parts
}()

// division says, for each partition, how much of the variation in the field's
// colour it explains, whatever the colours are.
func division(p *picture, value []byte) {
	left, top := margin(p, 1, coarse), margin(p, coarse, 1)
	var points [256][3]int32
	var total [3]int
	squares := 0
	for _, i := range field {
		x := left + int(i%tiny)*(coarse-2-2*left)/(tiny-1)
		y := top + int(i/tiny)*(coarse-2-2*top)/(tiny-1)
		for c := range p.coarse {
			s := p.coarse[c][y*coarse+x:][:coarse+2]
			v := (int(s[0]) + int(s[1]) + int(s[coarse]) + int(s[coarse+1])) / 4
			points[i][c] = int32(v)
			total[c] += v
			squares += v * v
		}
	}
	n := len(field)
	variation := squares + n*16 // keeps the noise of a plain field from counting
	for _, t := range total {
		variation -= t * t / n
	}
	for j, part := range parts {
		var y, cb, cr int32
		for _, i := range part {
			y, cb, cr = y+points[i][0], cb+points[i][1], cr+points[i][2]
		}
		var explained int64
		for c, sum := range [3]int32{y, cb, cr} {
			d := int64(int(sum)*n - total[c]*len(part))
			explained += d * d
		}
		value[j] = root(int(explained/int64(n*len(part)*(n-len(part)))), variation, 255)
	}
}

// margin counts the white lines that lie on both of two opposite sides of the
// coarse luminance, up to a sixth of it. The strides choose columns or rows.
func margin(p *picture, across, along int) int {
	for line := range coarse / 6 {
		for i := range coarse {
			if min(p.coarse[0][line*across+i*along], p.coarse[0][(coarse-1-line)*across+i*along]) < 240 {
				return line
			}
		}
	}
	return coarse / 6
}
