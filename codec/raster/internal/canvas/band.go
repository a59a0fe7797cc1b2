package canvas

import "math"

// A band is the range of samples that is shown from black to white.
type band struct {
	black [4]float64 // for each colour
	width float64
}

// A bandSurvey tells whether deep samples lie where 8 bits would hide them: in a
// narrow band, or outside the range of a screen. Such files hold measurements, and
// all look alike until they are stretched.
type bandSurvey struct {
	possible bool
	layout   Layout
	level    float64 // one step of an 8-bit sample
	extremes [4]extremes
	count    float64 // of finite samples
	outside  float64 // of those that a screen clips
	fine     bool    // some sample lies between 8-bit levels

	// These sum the first colour: its offset from its first sample, the square of
	// that, and the square of its step from the left.
	origin, sum, squares, steps float64
}

// The widths of a band that is stretched, in 8-bit levels. Two pictures in a wider band
// are told apart as they are. The nearer to white, the likelier is a band to be paper,
// which must stay like its 8-bit export.
const (
	darkBand   = 8
	middleBand = 4
	paperBand  = 2

	darkBelow  = 16 // which holds 12-bit data in 16 bits
	paperAbove = 224
)

// extremes holds the two lowest and the two highest values of a channel.
type extremes struct{ lowest, low, high, highest float64 }

func (e *extremes) note(v float64) {
	switch {
	case v < e.lowest:
		e.low, e.lowest = e.lowest, v
	case v > e.lowest && v < e.low:
		e.low = v
	}
	switch {
	case v > e.highest:
		e.high, e.highest = e.highest, v
	case v < e.highest && v > e.high:
		e.high = v
	}
}

// bounds returns the range, less a value far from all others, which marks missing data.
func (e *extremes) bounds() (low, high float64) {
	low, high = e.lowest, e.highest
	far := float64(4 * (e.high - e.low))
	if far > 0 && e.low-e.lowest > far {
		low = e.low
	}
	if far > 0 && e.highest-e.high > far {
		high = e.high
	}
	return low, high
}

func (s *bandSurvey) start(l Layout) {
	*s = bandSurvey{possible: l.Colours < 4, layout: l, level: l.Top() / 255}
	for c := range s.extremes {
		s.extremes[c] = extremes{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
	}
}

// add looks at a row. It soon gives up on integers that are not in a narrow band.
func (s *bandSurvey) add(row []uint32) {
	if !s.possible {
		return
	}
	for c := range s.layout.Colours {
		if s.layout.Bits == 16 && !s.layout.Float {
			s.addShorts(row, c)
		} else {
			s.addChannel(row, c)
		}
		if e := &s.extremes[c]; !s.layout.Float && e.high-e.low > darkBelow*s.level {
			s.possible = false
		}
	}
}

func (s *bandSurvey) addChannel(row []uint32, channel int) {
	l, e, n := s.layout, &s.extremes[channel], s.layout.Channels()
	least, most := -s.level, l.Top()+s.level
	left := math.NaN()
	for i := channel; i < len(row); i += n {
		v := l.Value(row[i])
		if v-v != 0 { // not finite
			continue
		}
		if s.count == 0 {
			s.origin = v
		}
		s.count++
		if v < least || v > most {
			s.outside++
		}
		if v != left {
			e.note(v)
			s.fine = s.fine || !s.onLevel(v)
		}
		if channel == 0 {
			offset, step := v-s.origin, v-left
			s.sum += offset
			s.squares += float64(offset * offset)
			if !math.IsNaN(step) {
				s.steps += float64(step * step)
			}
		}
		left = v
	}
}

// addShorts is addChannel for the commonest samples, integers of 16 bits.
func (s *bandSurvey) addShorts(row []uint32, channel int) {
	e, n := &s.extremes[channel], s.layout.Channels()
	if s.count == 0 {
		s.origin = float64(row[0])
	}
	s.count += float64(len(row) / n)
	var sum, squares, steps, between int64
	origin, left := int64(s.origin), int64(row[channel])
	lowest, low, high, highest := int64(-1), int64(math.MaxInt32), int64(-1), int64(-1)
	for i := channel; i < len(row); i += n {
		v := int64(row[i])
		if v < low && v != lowest || v > high && v != highest {
			e.note(float64(v))
			lowest, low, high, highest = int64(e.lowest), int64(min(e.low, math.MaxInt32)), int64(max(e.high, -1)), int64(e.highest)
		}
		between |= (v ^ v>>8) & 255 // an 8-bit level has two equal bytes
		sum += v - origin
		squares += (v - origin) * (v - origin)
		steps += (v - left) * (v - left)
		left = v
	}
	s.fine = s.fine || between != 0
	if channel == 0 {
		s.sum += float64(sum)
		s.squares += float64(squares)
		s.steps += float64(steps)
	}
}

// onLevel reports whether a sample is an 8-bit one, but for a float's precision.
func (s *bandSurvey) onLevel(v float64) bool {
	levels := v / s.level
	nearest := math.Round(levels)
	return math.Abs(levels-nearest) <= nearest/(1<<22)
}

// band returns the band to stretch, or nil.
func (s *bandSurvey) band() *band {
	if !s.possible || s.count == 0 {
		return nil
	}
	b := new(band)
	lowest, highest := math.Inf(1), math.Inf(-1)
	for c := range s.layout.Colours {
		low, high := s.extremes[c].bounds()
		b.black[c], b.width = low, max(b.width, high-low)
		lowest, highest = min(lowest, low), max(highest, high)
	}
	// The highlights of an HDR photo are a smaller share than this.
	clipped := 3*s.outside > s.count
	if b.width > 0 && (clipped || s.fine && s.narrow(b.width/s.level, lowest/s.level, highest/s.level)) {
		return b
	}
	return nil
}

// narrow takes its arguments in 8-bit levels.
func (s *bandSurvey) narrow(width, lowest, highest float64) bool {
	pixels := s.count / float64(s.layout.Colours)
	mean := s.sum / pixels
	variance := s.squares/pixels - float64(mean*mean)
	switch {
	case highest < darkBelow:
		// A few bright specks, such as stars or cells, do not make a picture visible.
		return width < darkBand || math.Sqrt(variance) < s.level
	case s.steps/pixels > 1.6*variance:
		return false // a blank with noise, whose steps have twice the variance
	case lowest > paperAbove:
		return width < paperBand
	}
	return width < middleBand
}
