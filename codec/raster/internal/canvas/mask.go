package canvas

import (
	"bytes"
	"encoding/binary"

	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// A maskSurvey tells whether an 8-bit picture is a mask: regions of equal samples
// that are too close for a screen to show. A picture that is merely near blank, such
// as a gradient, noise or a dim photo, is not one, and must stay like its JPEG.
type maskSurvey struct {
	possible     bool
	model        pixels.Model
	low, high    [4]uint8
	width        int
	height       int
	rises, falls int // from one sample to the next of its channel
	jumps        int // those of more than one level
	voids        int // in a grey picture; low and high leave them out
}

// maxLabel is the highest sample in a mask that has more than two. Higher labels
// show on a screen.
const maxLabel = 15

// void marks the pixels of a grey mask that have no label.
const void = 255

// fewLabels is the widest span in which labels need not skip a level to be told from shades.
const fewLabels = 3

func (s *maskSurvey) start(m pixels.Model, width, height int) {
	*s = maskSurvey{possible: true, model: m, width: width, height: height, low: [4]uint8{255, 255, 255, 255}}
}

// add looks at a row. It soon gives up on a picture that is not a mask.
func (s *maskSurvey) add(row []uint8) {
	if !s.possible {
		return
	}
	n := int(s.model)
	for c, v := range row[:n] {
		s.note(c, v)
	}
	for at := n; at < len(row) && s.possible; {
		const word = 8
		if at+word <= len(row) && binary.LittleEndian.Uint64(row[at:]) == binary.LittleEndian.Uint64(row[at-n:]) {
			at += word
			continue
		}
		for end := min(at+word, len(row)); at < end; at++ {
			s.step(at, row[at-n], row[at])
		}
	}
	if s.possible && s.model == pixels.Grey {
		s.voids += bytes.Count(row, []byte{void})
	}
	// A third of the samples change in noise, and far fewer in any shape.
	s.possible = s.possible && 3*(s.rises+s.falls) <= len(row)*s.height
}

func (s *maskSurvey) step(at int, from, to uint8) {
	switch {
	case to == from:
		return
	case to > from:
		s.rises++
	default:
		s.falls++
	}
	if max(from, to)-min(from, to) > 1 {
		s.jumps++
	}
	s.note(at%int(s.model), to)
}

func (s *maskSurvey) note(channel int, v uint8) {
	if s.low[channel] <= v && v <= s.high[channel] || v == void && s.model == pixels.Grey {
		return
	}
	s.low[channel] = min(s.low[channel], v)
	s.high[channel] = max(s.high[channel], v)
	translucent := s.model.HasAlpha() && channel == int(s.model)-1 && v < 255
	if translucent || s.high[channel] > maxLabel && s.high[channel]-s.low[channel] > 1 {
		s.possible = false
	}
}

// labels returns what to show for each sample of each channel, or nil if the
// picture is not a mask.
func (s *maskSurvey) labels() *[4][256]uint8 {
	if !s.possible {
		return nil
	}
	white := 255
	switch {
	case s.voids == 0:
	case s.low[0] == void-1:
		s.high[0] = void // the other of two labels
	case s.high[0] > maxLabel || s.high[0] <= s.low[0] || 4*s.voids > s.width*s.height:
		return nil // a drawing with white in it
	default:
		white = 224
	}
	colours := layoutOf(s.model).Colours
	var span, highest int
	for c := range colours {
		span = max(span, int(s.high[c]-s.low[c]))
		highest = max(highest, int(s.high[c]))
	}
	steps := (s.rises + s.falls) / colours
	// A gradient goes one way, and stray samples are few.
	bothWays := 8*min(s.rises, s.falls) >= s.height*colours
	switch {
	case span == 0:
		return nil
	case highest == 1:
	case span == 1:
		if !bothWays {
			return nil
		}
	default:
		// Labels have long runs, and unlike shades they often skip a level.
		unlikeShades := 4*s.jumps/colours > steps || span <= fewLabels && bothWays
		if highest > maxLabel || steps > (4+s.width/64)*s.height || !unlikeShades {
			return nil
		}
	}
	tables := new([4][256]uint8)
	tables[0][void] = 255
	for c := range colours {
		for level := range int(s.high[c]-s.low[c]) + 1 {
			tables[c][int(s.low[c])+level] = uint8(level * white / span)
		}
	}
	tables[colours][255] = 255 // alpha
	return tables
}

// stretchLabels returns a function that spreads each row of a mask and resizes it.
func (c *Canvas) stretchLabels(m pixels.Model, x, y scale.Axis) func(row []uint8) {
	out, buffer := c.start(m, x, y), make([]uint8, int(m)*x.Samples())
	return func(row []uint8) {
		for channel := range int(m) {
			pixels.Map(buffer[channel:], row[channel:], &c.labels[channel], int(m))
		}
		out.Write(buffer)
	}
}
