package holdings

import (
	"bytes"
	"slices"
)

// JPEG's markers, from ITU T.81.
const (
	jpegStart = "\xff\xd8\xff"

	markerFirstFrame = 0xc0
	markerLastFrame  = 0xc3 // of those with Huffman coding
	markerRestart    = 0xd0
	markerStart      = 0xd8
	markerEnd        = 0xd9
	markerApp0       = 0xe0
	markerComment    = 0xfe
)

// A segment is a marker and what follows its length.
type segment struct {
	marker byte
	body   []byte
}

// segments visits a JPEG's segments until visit returns false. It returns what
// follows the picture's end, and false if a segment is cut off.
func segments(file []byte, visit func(segment) bool) (trailer []byte, sound bool) {
	for at := 2; ; {
		skipped := bytes.IndexByte(file[at:], 0xff)
		if skipped < 0 || at+skipped+1 == len(file) {
			return nil, true // viewers do without the last marker
		}
		at += skipped + 1
		marker := file[at]
		if marker == markerEnd {
			return file[at+1:], true
		}
		if marker < markerFirstFrame || marker == 0xff || marker >= markerRestart && marker <= markerStart {
			continue // part of a scan, or padding
		}
		c := cursor{rest: file[at+1:]}
		body := c.take(c.number(2) - 2)
		if c.short {
			return nil, false
		}
		if !visit(segment{marker, body}) {
			return nil, true
		}
		at += 3 + len(body)
	}
}

func (r *reader) jpeg() {
	trailer, sound := segments(r.file, func(s segment) bool {
		const components = 5 // where a frame's header gives their number
		switch {
		case s.marker == markerComment:
			r.tag("Comment", string(s.body), Notes)
		case s.marker >= markerApp0:
			r.application(s.body)
		case s.marker >= markerFirstFrame && s.marker <= markerLastFrame && hasAt(s.body, components, "\x04"):
			r.add(Inks, nil)
		}
		return !r.unsound
	})
	if !sound {
		r.giveUp()
	}
	r.trailer(trailer)
}

// codingSegments start the application segments that hold nothing of their own.
// MPF is an index of the trailer, which is recorded whole.
var codingSegments = []string{"JFIF\x00", "JFXX\x00", "AVI1", "ICC_PROFILE\x00", "MPF\x00", "Adobe\x00", "Adobe_CM"}

func (r *reader) application(body []byte) {
	const (
		xmpPrefix       = "http://ns.adobe.com/xap/1.0/\x00"
		resourcesPrefix = "Photoshop 3.0\x00"
		bareDucky       = 15 // Photoshop's "Save for Web", with only the quality
	)
	switch {
	case hasAt(body, 0, exifPrefix):
		r.exif(body)
	case hasAt(body, 0, xmpPrefix):
		r.xmp(body[len(xmpPrefix):])
	case hasAt(body, 0, resourcesPrefix):
		r.resources(body[len(resourcesPrefix):])
	case hasAt(body, 0, "urn:iso:std:iso:ts:21496"), hasAt(body, 0, "AROT"):
		r.add(GainMap, body)
	case hasAt(body, 0, "http://ns.adobe.com/xmp/extension/"):
		r.add(Notes, body)
	case hasAt(body, 0, "Ducky") && len(body) <= bareDucky:
	case slices.ContainsFunc(codingSegments, func(start string) bool { return hasAt(body, 0, start) }):
	case len(bytes.Trim(body, "\x00")) > 0:
		r.add(Unread, body)
	}
}
