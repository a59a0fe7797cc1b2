package holdings

import (
	"bytes"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// maxHEIFItems is several times the tiles of the largest phone picture.
const maxHEIFItems = 4096

// boxes visits the boxes of ISO 14496-12 that fill some bytes. It returns what is
// left when no whole box is.
func boxes(data []byte, visit func(name string, body *cursor)) (rest []byte) {
	for len(data) > 0 {
		c := cursor{rest: data}
		size := c.number(4)
		name := string(c.take(4))
		switch size {
		case 0:
			size = uint64(len(data))
		case 1:
			size = c.number(8)
		}
		body := c.take(size - uint64(len(data)-len(c.rest)))
		if c.short {
			break
		}
		visit(name, &cursor{rest: body})
		data = c.rest
	}
	return data
}

// A heifItem is a picture, a tile or a block of metadata.
type heifItem struct {
	kind      string
	extents   [][]byte
	parts     []uint64 // the items that it is derived from, such as its tiles
	describes uint64   // the item that it is metadata of
	thumbnail bool
	main      bool // it is the main picture, or a part of that
}

// A heifFile is the table of items in a HEIC or AVIF file.
type heifFile struct {
	*reader
	table      map[uint64]*heifItem
	primary    uint64
	properties []byte
}

func (r *reader) heif() {
	f := heifFile{reader: r, table: map[uint64]*heifItem{}}
	var meta []byte
	r.trailer(boxes(r.file, func(name string, body *cursor) {
		switch {
		case name == "ftyp", name == "mdat", name == "free", name == "skip":
		case name == "meta" && meta == nil:
			body.take(4)
			meta = body.rest
		case name == "mpvd":
			r.add(Film, body.rest)
		case name == "moov": // its frames are anywhere in the file
			r.add(Pictures, nil)
			r.giveUp()
		default:
			r.add(Unread, body.rest)
		}
	}))
	f.readTable(meta)
	f.markMain(f.primary)
	f.record()
}

func (f *heifFile) item(id uint64) *heifItem {
	if f.table[id] == nil {
		if len(f.table) == maxHEIFItems {
			f.giveUp()
			return new(heifItem)
		}
		f.table[id] = new(heifItem)
	}
	return f.table[id]
}

// idSize reads a box's version and flags. From the version wideFrom, IDs are wider.
func idSize(c *cursor, wideFrom uint64) uint64 {
	if c.number(4)>>24 >= wideFrom {
		return 4
	}
	return 2
}

func (f *heifFile) readTable(meta []byte) {
	var locations, inline []byte
	rest := boxes(meta, func(name string, c *cursor) {
		switch name {
		case "hdlr", "dinf", "grpl":
		case "pitm":
			f.primary = c.number(idSize(c, 1))
		case "iinf":
			c.take(idSize(c, 1))
			c.short = len(boxes(c.rest, f.readKind)) > 0
		case "iref":
			size := idSize(c, 1)
			c.short = len(boxes(c.rest, func(name string, c *cursor) { f.readReference(name, c, size) })) > 0
		case "iloc":
			locations = c.rest
		case "idat":
			inline = c.rest
		case "iprp":
			f.properties = c.rest
		default:
			f.add(Unread, c.rest)
		}
		if c.short {
			f.giveUp()
		}
	})
	if len(rest) > 0 || !f.readLocations(&cursor{rest: locations}, inline) {
		f.giveUp()
	}
}

func (f *heifFile) readKind(_ string, c *cursor) {
	it := f.item(c.number(idSize(c, 3)))
	c.take(2)
	it.kind = string(c.take(4))
	if it.kind == "mime" && contains(c.rest, "application/rdf+xml") {
		it.kind = "XMP"
	}
}

func (f *heifFile) readReference(name string, c *cursor, size uint64) {
	from := f.item(c.number(size))
	for n := c.number(2); n > 0 && !c.short; n-- {
		to := c.number(size)
		switch name {
		case "dimg":
			from.parts = append(from.parts, to)
		case "thmb":
			from.thumbnail = true
		case "cdsc":
			from.describes = to
		}
	}
}

func (f *heifFile) readLocations(c *cursor, inline []byte) (sound bool) {
	version := c.number(4) >> 24
	sizes := c.number(2) // of an offset, a length, a base and an index
	size := 2 + 2*min(version/2, 1)
	total := uint64(0)
	for n := c.number(size); n > 0 && !c.short; n-- {
		it := f.item(c.number(size))
		source := f.file
		if version > 0 && c.number(2)&15 != 0 {
			source = inline
		}
		c.take(2)
		base := c.number(sizes >> 4 & 15)
		for range c.number(2) {
			if version > 0 {
				c.take(sizes & 15)
			}
			offset := base + c.number(sizes>>12)
			extent, ok := part(source, offset, c.number(sizes>>8&15))
			total += uint64(len(extent))
			if !ok || len(extent) == 0 || total > uint64(len(f.file)) || len(it.extents) == maxHEIFItems {
				return false
			}
			it.extents = append(it.extents, extent)
		}
	}
	return !c.short
}

func (f *heifFile) markMain(id uint64) {
	it := f.table[id]
	if it == nil || it.main {
		return
	}
	it.main = true
	for _, part := range it.parts {
		f.markMain(part)
	}
}

// record reads the main picture's metadata, and takes all other items as one.
func (f *heifFile) record() {
	others := xxhash.New()
	found := false
	for _, id := range slices.Sorted(maps.Keys(f.table)) {
		it := f.table[id]
		ofMain := it.describes == 0 || it.describes == f.primary
		switch {
		case it.main, it.thumbnail:
		case it.kind == "Exif" && ofMain:
			c := cursor{rest: bytes.Join(it.extents, nil)}
			c.take(c.number(4))
			f.unsound = f.unsound || c.short
			f.exif(c.rest)
		case it.kind == "XMP" && ofMain:
			f.xmp(bytes.Join(it.extents, nil))
		default:
			found = true
			for _, extent := range it.extents {
				_, _ = others.Write(extent) // it never fails
			}
		}
	}
	if found {
		for _, kind := range f.otherKinds() {
			f.addDigest(kind, others.Sum64())
		}
	}
}

// otherKinds says what the items besides the main picture are, by their properties.
func (f *heifFile) otherKinds() (found []Kind) {
	toneMapped := slices.ContainsFunc(slices.Collect(maps.Values(f.table)), func(it *heifItem) bool { return it.kind == "tmap" })
	if toneMapped || contains(f.properties, "hdrgainmap") {
		found = append(found, GainMap)
	}
	if contains(f.properties, "auxid:2") || contains(f.properties, "auxiliary:depth") {
		found = append(found, DepthMap)
	}
	if found == nil {
		return []Kind{Pictures}
	}
	return found
}
