package colour

import "sync"

// Light in linear sRGB is a 16-bit number that reaches well below none and above
// full, because the primaries of other spaces do.
const (
	fullLight = 1 << 13
	zeroLight = 3 * fullLight

	leastLight = -3.0 + 0.01 // as shares of full light, with room for rounding
	mostLight  = 5.0 - 0.01
)

// fitsLight reports whether a row of a matrix keeps every colour in that range.
func fitsLight(row vector) bool {
	least := min(row[0], 0) + min(row[1], 0) + min(row[2], 0)
	most := max(row[0], 0) + max(row[1], 0) + max(row[2], 0)
	return least >= leastLight && most <= mostLight
}

// encoding gives the nearest sRGB sample to each amount of light.
var encoding = sync.OnceValue(func() *[1 << 16]uint8 {
	table, light := new([1 << 16]uint8), zeroLight
	for v := range 256 {
		end := len(table)
		if v < 255 {
			end = zeroLight + int(mul(srgbCurve((float64(v)+0.5)/255), fullLight)) + 1
		}
		for ; light < end; light++ {
			table[light] = uint8(v)
		}
	}
	return table
})

// A shaper converts by three curves and a matrix.
//
// For 8-bit samples, both are folded into one table for each channel. An entry holds
// what the sample adds to red, green and blue, in three lanes of one word, so a pixel
// takes three loads and two sums. Vector code would gather as many entries.
type shaper struct {
	shares [3][256]uint64

	// Deeper samples interpolate the curves.
	curves [3][curveSteps + 2]int32
	matrix [3][3]int64
}

const (
	laneFraction = 5 // bits of a lane below the unit of light
	laneBits     = 16 + laneFraction

	curveSteps = 1 << 12
	curveOne   = 1 << 20
	matrixOne  = 1 << 16
)

func newShaper(curves [3]curve, m matrix) *shaper {
	s := new(shaper)
	for c, f := range curves {
		for v := range s.shares[c] {
			light := clamp(f(float64(v)/255), 0, 1)
			for lane := range 3 {
				share := int64(round(mul(light, m[lane][c]), fullLight<<laneFraction))
				if c == 0 {
					share += zeroLight<<laneFraction + 1<<laneFraction/2
				}
				// A negative share borrows from the next lane, and the whole sum pays it back.
				s.shares[c][v] += uint64(share << (lane * laneBits))
			}
		}
		for i := range s.curves[c] {
			s.curves[c][i] = round(clamp(f(min(float64(i)/curveSteps, 1)), 0, 1), curveOne)
		}
		for lane := range 3 {
			s.matrix[lane][c] = int64(round(m[lane][c], matrixOne))
		}
	}
	return s
}

// convert converts the first three of every step samples.
func (s *shaper) convert(dst, src []uint8, step int) {
	encoded, shares := encoding(), &s.shares
	_, _ = encoded[0], shares[0]
	dst = dst[:len(src)]
	for i := 0; i+3 <= len(src); i += step {
		in, out := src[i:i+3:i+3], dst[i:i+3:i+3]
		light := shares[0][in[0]] + shares[1][in[1]] + shares[2][in[2]]
		out[0] = encoded[uint16(light>>laneFraction)]
		out[1] = encoded[uint16(light>>(laneBits+laneFraction))]
		out[2] = encoded[uint16(light>>(2*laneBits+laneFraction))]
	}
}

// light returns what a 16-bit sample of a channel stands for, in units of curveOne.
func (s *shaper) light(channel int, v uint16) int64 {
	const between = 1 << 16 / curveSteps
	at := uint(v) + uint(v)>>15 // so that the highest sample reaches the last step
	pair := s.curves[channel][at/between:]
	return int64(pair[0] + (pair[1]-pair[0])*int32(at%between)/between)
}

func (s *shaper) convertDeep(dst []uint8, src []uint16, step int) {
	const unit = curveOne * matrixOne / fullLight
	encoded := encoding()
	for i := 0; i+3 <= len(src); i += step {
		r, g, b := s.light(0, src[i]), s.light(1, src[i+1]), s.light(2, src[i+2])
		for lane := range s.matrix {
			row := &s.matrix[lane]
			dst[i+lane] = encoded[uint16(uint64(row[0]*r+row[1]*g+row[2]*b+zeroLight*unit+unit/2)/unit)]
		}
	}
}
