package holdings

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/bep/imagemeta"
)

// Photoshop's image resources, from Adobe's "Photoshop File Formats Specification".
// Those from firstSetting to lastSetting are the program's settings and previews,
// except for contentResources.
const (
	resourceIPTC       = 1028
	resourceXMP        = 1060
	firstSetting       = 1000
	lastSetting        = 1099
	resourcePrintFlags = 10000
)

// contentResources are a caption, a working path, a URL and two blocks of EXIF.
var contentResources = []uint64{1008, 1025, 1035, 1058, 1059}

func (r *reader) resources(block []byte) {
	c := cursor{rest: block}
	for hasAt(c.rest, 0, "8BIM") {
		c.take(4)
		id := c.number(2)
		c.take(c.number(1) | 1) // the name, which with its length is padded to be even
		size := c.number(4)
		value := c.take(size)
		c.take(min(size%2, uint64(len(c.rest))))
		setting := id >= firstSetting && id <= lastSetting || id == resourcePrintFlags
		switch {
		case id == resourceIPTC:
			r.iptc(value)
		case id == resourceXMP:
			r.xmp(value)
		case !setting, slices.Contains(contentResources, id):
			r.add(Notes, value)
		}
	}
	if c.short || len(bytes.Trim(c.rest, "\x00")) > 0 {
		r.add(Unread, block)
	}
}

// iptc reads IPTC's records, which the library takes only from within a file.
func (r *reader) iptc(block []byte) {
	const recordMark = "\x1c"
	if len(block) == 0 || !r.mayParse(block) {
		return
	}
	// As with EXIF, see first that the library will find all that is there.
	records := 0
	c := cursor{rest: block}
	for hasAt(c.rest, 0, recordMark) {
		c.take(3)
		value := c.take(c.number(2))
		records++
		if len(value) > maxFieldSize || !utf8.Valid(value) {
			r.add(Notes, value)
		}
	}
	r.blocks++
	if c.short || len(bytes.Trim(c.rest, "\x00")) > 0 || records > maxFields || r.blocks > maxBlocks {
		r.add(Unread, block)
		return
	}
	block = block[:len(block)-len(c.rest)]
	file := append(oneField(fieldIPTC, typeUndefined, uint32(len(block)), oneFieldSize), block...)
	if r.decodeTags(file, imagemeta.IPTC) == 0 && records > 0 {
		r.add(Unread, block)
	}
}
