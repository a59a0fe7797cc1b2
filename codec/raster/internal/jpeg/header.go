// Package jpeg decodes Huffman-coded 8-bit JPEG, sequential or progressive, at
// full, half, quarter or eighth size. Each reduced sample is the mean of the
// samples that it replaces. The format is ITU-T T.81.
package jpeg

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/ifd"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// Markers. Each follows a byte 0xff.
const (
	endOfFile = 0x00 // not a real marker
	tem       = 0x01
	sof0      = 0xc0
	sof1      = 0xc1
	sof2      = 0xc2
	dht       = 0xc4
	rst0      = 0xd0
	rst7      = 0xd7
	soi       = 0xd8
	eoi       = 0xd9
	sos       = 0xda
	dqt       = 0xdb
	dri       = 0xdd
	app0      = 0xe0
	app1      = 0xe1
	app2      = 0xe2
	app14     = 0xee
	app15     = 0xef
	com       = 0xfe
)

var endMarker = []byte{0xff, eoi}

// refused names the coding processes that browsers do not show either.
var refused = map[byte]string{
	0xc3: "lossless JPEG", 0xcb: "lossless JPEG", 0xf7: "JPEG-LS",
	0xc9: "arithmetic-coded JPEG", 0xca: "arithmetic-coded JPEG",
	0xc5: "hierarchical JPEG", 0xc6: "hierarchical JPEG", 0xc7: "hierarchical JPEG", 0xde: "hierarchical JPEG",
	0xcd: "hierarchical JPEG", 0xce: "hierarchical JPEG", 0xcf: "hierarchical JPEG",
}

// stretch is the most bytes that nextMarker looks at, so that its callers can stop soon.
const stretch = 1 << 16

// nextMarker skips to the next marker and returns it and what follows it. After a
// stretch without one it returns tem, which means nothing.
func nextMarker(data []byte) (marker byte, rest []byte) {
	end := min(len(data)-1, stretch)
	for at := 0; at < end; {
		skipped := bytes.IndexByte(data[at:end], 0xff)
		if skipped < 0 {
			break
		}
		at += skipped + 1
		for at < end && data[at] == 0xff {
			at++
		}
		if data[at] != 0 && data[at] != 0xff {
			return data[at], data[at+1:]
		}
	}
	if end < stretch {
		return endOfFile, nil
	}
	return tem, data[end:]
}

// standsAlone reports whether a marker has no segment.
func standsAlone(marker byte) bool { return marker == tem || rst0 <= marker && marker <= rst7 }

// nextSegment skips stray bytes and coded data, and returns the next marker with its segment.
func nextSegment(data []byte) (marker byte, body, rest []byte, err error) {
	marker, data = nextMarker(data)
	switch {
	case marker == endOfFile || marker == eoi || standsAlone(marker):
		return marker, nil, data, nil
	case marker == soi:
		// Reading on could return the EXIF thumbnail, which may be another picture.
		return 0, nil, nil, fault.Damaged("a second picture starts inside the first")
	case len(data) < 2 || int(binary.BigEndian.Uint16(data)) > len(data):
		return 0, nil, nil, fault.ErrCutOff
	}
	size := max(binary.BigEndian.Uint16(data), 2)
	return marker, data[2:size], data[size:], nil
}

// A colourSpace says what the components mean.
type colourSpace int

const (
	grey colourSpace = iota
	ycc
	rgb
	cmyk
	ycck
)

// A header is what precedes the first scan, tables aside.
type header struct {
	ctx           context.Context
	data          []byte // the file after its first marker
	width, height int
	components    []sampling
	maxH, maxV    int
	progressive   bool
	oneScan       bool // all of the picture is in the first scan
	unterminated  bool // progressive, with no end marker
	cropped       bool // the data goes on below the height
	inLines       bool // see forTarget
	space         colourSpace
	orientation   canvas.Orientation
	profile       [][]byte // the segments of the ICC profile
	index         []byte   // the file from the index of its further pictures on
	description   []byte   // XMP
	isGainMap     bool     // by ISO 21496-1
}

// A sampling describes a component: it has h by v blocks in each coding unit.
type sampling struct {
	id, quantiser byte
	h, v          int
}

// maxStray is the most bytes outside segments that may precede the first scan.
const maxStray = 1 << 22

func readHeader(data []byte) (*header, error) {
	if !bytes.HasPrefix(data, []byte{0xff, soi}) {
		return nil, fault.Damaged("no JPEG start marker")
	}
	h := &header{ctx: context.Background(), data: data[2:]}
	jfif, exif, adobeTransform := false, false, -1
	data = h.data
	for stray := 0; ; {
		marker, body, rest, err := nextSegment(data)
		stray += len(data) - len(rest) - len(body)
		fromBody := data[len(data)-len(rest)-len(body):]
		data = rest
		switch {
		case err != nil:
			return nil, err
		case marker == endOfFile:
			return nil, fault.ErrCutOff
		case stray > maxStray:
			return nil, source.ErrTooManyParts
		case marker == eoi || marker == sos && (h.components == nil || len(body) == 0):
			return nil, fault.Damaged("the file has no picture")
		case refused[marker] != "":
			return nil, fault.Unsupported("%s", refused[marker])
		case marker == sof0 || marker == sof1 || marker == sof2:
			h.progressive = marker == sof2
			if err := h.readFrame(body); err != nil {
				return nil, err
			}
		case marker == app0 && bytes.HasPrefix(body, []byte("JFIF\x00")):
			jfif = true
		case marker == app1 && !exif && bytes.HasPrefix(body, []byte(ifd.EXIFPrefix)):
			exif, h.orientation = true, ifd.EXIFOrientation(body)
		case marker == app2 && bytes.HasPrefix(body, []byte(profilePrefix)) && len(h.profile) <= maxProfileSegments:
			h.profile = append(h.profile, body[len(profilePrefix):])
		case marker == app2 && h.index == nil && bytes.HasPrefix(body, []byte(indexPrefix)):
			h.index = fromBody[len(indexPrefix):]
		case marker == app2 && bytes.HasPrefix(body, []byte(gainMapPrefix)):
			h.isGainMap = len(body) > len(gainMapPrefix)+gainMapVersions
		case marker == app1 && h.description == nil && bytes.HasPrefix(body, []byte(xmpPrefix)):
			h.description = body
		case marker == app14 && len(body) >= 12 && bytes.HasPrefix(body, []byte("Adobe")):
			adobeTransform = int(body[11])
		case marker == sos:
			h.oneScan = !h.progressive && int(body[0]) == len(h.components)
			h.unterminated = h.progressive && !bytes.HasSuffix(rest, endMarker) && !bytes.Contains(rest, endMarker)
			h.space = h.guessSpace(jfif, adobeTransform)
			return h, nil
		}
	}
}

func (h *header) readFrame(body []byte) error {
	switch {
	case h.components != nil || len(body) < 9 || len(body) != 6+3*int(body[5]):
		return fault.Damaged("bad frame header")
	case body[0] != 8:
		return fault.Unsupported("%d-bit JPEG", body[0])
	case body[5] == 2 || body[5] > 4:
		return fault.Unsupported("JPEG with %d components", body[5])
	}
	h.height, h.width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	if h.height == 0 {
		return fault.Unsupported("JPEG whose height follows its picture (DNL)")
	}
	for c := body[6:]; len(c) > 0; c = c[3:] {
		s := sampling{id: c[0], h: int(c[1] >> 4), v: int(c[1] & 15), quantiser: c[2]}
		if s.h < 1 || s.h > 4 || s.v < 1 || s.v > 4 || s.quantiser > 3 || h.width == 0 {
			return fault.Damaged("bad frame header")
		}
		if body[5] == 1 {
			s.h, s.v = 1, 1 // a lone component is never interleaved
		}
		h.components = append(h.components, s)
		h.maxH, h.maxV = max(h.maxH, s.h), max(h.maxV, s.v)
	}
	return nil
}

// guessSpace follows the conventions of libjpeg, as JPEG itself has none.
func (h *header) guessSpace(jfif bool, adobeTransform int) colourSpace {
	c := h.components
	switch {
	case len(c) == 1:
		return grey
	case len(c) == 4 && adobeTransform > 0:
		return ycck
	case len(c) == 4:
		return cmyk
	case !jfif && (adobeTransform == 0 || adobeTransform < 0 && c[0].id == 'R' && c[1].id == 'G' && c[2].id == 'B'):
		return rgb
	}
	return ycc
}

// units returns the number of minimum coding units across and down.
func (h *header) units() (across, down int) {
	return ceilDiv(h.width, 8*h.maxH), ceilDiv(h.height, 8*h.maxV)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
