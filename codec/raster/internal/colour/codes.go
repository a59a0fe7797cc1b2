package colour

import "math"

// Chromaticities are the x and y of white, red, green and blue, in that order.
type Chromaticities [4][2]float64

var d65 = [2]float64{0.3127, 0.3290}

// primaries is table 2 of ITU-T H.273.
var primaries = map[int]Chromaticities{
	1:  srgbPrimaries,
	4:  {{0.310, 0.316}, {0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}},
	5:  {d65, {0.64, 0.33}, {0.29, 0.60}, {0.15, 0.06}},
	6:  {d65, {0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}},
	7:  {d65, {0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}},
	8:  {{0.310, 0.316}, {0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}},
	9:  {d65, {0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}},
	11: {{0.314, 0.351}, {0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}},
	12: {d65, {0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}},
	22: {d65, {0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}},
}

var srgbPrimaries = Chromaticities{d65, {0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}}

// d50 is the white of the XYZ through which profiles connect.
var d50 = vector{0.9642, 1, 0.8249}

// bradford gives the cone responses in which one white is adapted to another.
var bradford = matrix{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}

// fromXYZ turns XYZ into linear sRGB.
var fromXYZ = srgbPrimaries.toXYZ().inverse()

// toXYZ returns the matrix from linear RGB to XYZ, with white adapted to d50.
func (c Chromaticities) toXYZ() matrix {
	xyz := func(p [2]float64) vector { return vector{p[0] / p[1], 1, (1 - p[0] - p[1]) / p[1]} }
	white, unscaled := xyz(c[0]), matrix{xyz(c[1]), xyz(c[2]), xyz(c[3])}.transposed()
	own := unscaled.times(diagonal(unscaled.inverse().apply(white)))
	from, to := bradford.apply(white), bradford.apply(d50)
	gains := diagonal(vector{to[0] / from[0], to[1] / from[1], to[2] / from[2]})
	return bradford.inverse().times(gains).times(bradford).times(own)
}

// A curve maps 0..1 to 0..1, most often from a sample to its share of light.
type curve func(float64) float64

func power(gamma float64) curve { return func(x float64) float64 { return pow(x, gamma) } }

func srgbCurve(x float64) float64 {
	if x <= 0.04045 {
		return x / 12.92
	}
	return pow((x+0.055)/1.055, 2.4)
}

// The transfer characteristics of high dynamic range, in table 3 of ITU-T H.273.
const (
	transferPQ  = 16
	transferHLG = 18
)

// transfers holds the curves that are not shown as sRGB's. The camera curves of BT.709 and
// its kin count as sRGB's, as they do where a film's frame is saved as a JPEG.
var transfers = map[int]curve{4: power(2.2), 5: power(2.8), 8: power(1), 17: power(2.6), transferPQ: pqCurve, transferHLG: hlgCurve}

// toneMap brings light of high dynamic range, in which 1 is the reference white of ITU-R
// BT.2408, onto a screen. As in Chromium, that white gets half the screen's light, and
// highlights share the rest. None is clipped, so pictures that differ in them stay apart.
func toneMap(light float64) float64 {
	if light <= 1 {
		return light / 2
	}
	return 1 - 0.5/light
}

// pqCurve is SMPTE ST 2084.
func pqCurve(x float64) float64 {
	const (
		m1, m2          = 2610.0 / 16384, 2523.0 / 32
		c1, c2, c3      = 107.0 / 128, 2413.0 / 128, 2392.0 / 128
		peak, reference = 10000.0, 203.0 // cd/m²
	)
	p := pow(x, 1/m2)
	return toneMap(mul(pow((p-c1)/(c2-mul(c3, p)), 1/m1), peak/reference))
}

// hlgCurve is ITU-R BT.2100 on a screen of 1000 cd/m², for each channel alone. Its
// reference white is a signal of 75%.
func hlgCurve(x float64) float64 {
	const a, b, c, reference, systemGamma = 0.17883277, 0.28466892, 0.55991073, 0.26496256, 1.2
	scene := mul(x, x) / 3
	if x > 0.5 {
		scene = (exp((x-c)/a) + b) / 12
	}
	return toneMap(pow(scene/reference, systemGamma))
}

// FromCodes returns the space that the colour primaries and the transfer
// characteristics of ITU-T H.273 name, as in an nclx box or a cICP chunk. A code
// that is unspecified or unknown counts as sRGB's.
func FromCodes(primariesCode, transferCode int) *Space {
	s, _ := remembered([2]int{primariesCode, transferCode}, func() *Space {
		c, known := primaries[primariesCode]
		if !known {
			c = srgbPrimaries
		}
		f, known := transfers[transferCode]
		if !known {
			f = srgbCurve
		}
		return newMatrixSpace([3]curve{f, f, f}, c.toXYZ())
	})
	return s
}

// KnowsCodes reports whether both codes are specified. If not, a file's other descriptions count.
func KnowsCodes(primariesCode, transferCode int) bool {
	const reserved, unspecified, alsoReserved = 0, 2, 3
	_, known := primaries[primariesCode]
	return known && transferCode != reserved && transferCode != unspecified && transferCode != alsoReserved && transferCode <= transferHLG
}

// FromGamma returns the space whose samples, raised to the power gamma, are shares
// of light. Nil chromaticities are sRGB's. With those, a gamma near 2.2 means sRGB:
// programs write it to say so.
func FromGamma(gamma float64, c *Chromaticities) *Space {
	type key struct {
		gamma float64
		Chromaticities
	}
	if c == nil {
		c = &srgbPrimaries
	}
	const lowest, highest, srgbGamma, slack = 0.1, 10, 2.2, 0.11
	if gamma < lowest || gamma > highest {
		return nil
	}
	s, _ := remembered(key{gamma, *c}, func() *Space {
		toXYZ, f := c.toXYZ(), power(gamma)
		if math.Abs(gamma-srgbGamma) < slack && nearIdentity(fromXYZ.times(toXYZ)) {
			return nil
		}
		return newMatrixSpace([3]curve{f, f, f}, toXYZ)
	})
	return s
}
