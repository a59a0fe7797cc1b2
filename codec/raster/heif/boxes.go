package heif

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

var be = binary.BigEndian

// versioned starts to read a box that has a version and flags.
func versioned(body []byte) (r *bitstream.Reader, version, flags int) {
	r = bitstream.New(body)
	return r, r.Bits(8), r.Bits(24)
}

// width16or32 returns the bits in a field that later versions widen.
func width16or32(wide bool) int {
	if wide {
		return 32
	}
	return 16
}

// An item is a coded picture, a grid of them, or metadata (ISO/IEC 23008-12).
type item struct {
	kind       string
	hidden     bool
	auxiliary  bool // serves another item, as a tile or thumbnail does
	extents    [][]byte
	properties bmff.Boxes
	inputs     []*item
	alpha      *item
	multiplied bool // by alpha
}

func (it *item) data() []byte { return bytes.Join(it.extents, nil) }

func (it *item) size() (n int64) {
	for _, e := range it.extents {
		n += int64(len(e))
	}
	return n
}

// A container is the items of a file.
type container struct {
	top     bmff.Boxes
	items   []*item
	byID    map[int]*item
	primary *item
}

var errContainer = fault.Damaged("bad container")

func readContainer(data []byte) (*container, error) {
	top, cut := bmff.Split(data)
	if cut == "meta" || cut == "mdat" || cut == "moov" {
		return nil, fault.ErrCutOff
	}
	c := &container{top: top, byID: map[int]*item{}}
	r, _, _ := versioned(top.Find("meta"))
	meta := bmff.Children(r.Rest())
	c.readItems(meta.Find("iinf"))
	r, version, _ := versioned(meta.Find("pitm"))
	c.primary = c.byID[r.Bits(width16or32(version > 0))]
	if c.primary == nil {
		if top.Find("moov") != nil {
			return nil, fault.Unsupported("an image sequence without a still picture")
		}
		return nil, fault.Damaged("the file is cut off or has no picture")
	}
	if err := c.readProperties(bmff.Children(meta.Find("iprp"))); err != nil {
		return nil, err
	}
	c.readReferences(meta.Find("iref"))
	return c, c.readLocations(meta.Find("iloc"), data, meta.Find("idat"))
}

// item returns the item with the id, or a blank that nothing else refers to.
func (c *container) item(id int) *item {
	if it := c.byID[id]; it != nil {
		return it
	}
	return new(item)
}

func (c *container) readItems(body []byte) {
	r, version, _ := versioned(body)
	r.Skip(width16or32(version > 0))
	for _, b := range bmff.Children(r.Rest()) {
		r, version, flags := versioned(b.Body)
		id := r.Bits(width16or32(version > 2))
		r.Skip(16)
		if b.Kind == "infe" && version >= 2 && len(r.Rest()) >= 4 {
			it := &item{kind: string(r.Rest()[:4]), hidden: flags&1 != 0}
			c.items, c.byID[id] = append(c.items, it), it
		}
	}
}

func (c *container) readProperties(list bmff.Boxes) error {
	all := bmff.Children(list.Find("ipco"))
	for _, b := range list {
		if b.Kind != "ipma" {
			continue
		}
		r, version, flags := versioned(b.Body)
		for n := r.Bits(32); n > 0; n-- {
			it := c.item(r.Bits(width16or32(version > 0)))
			for range r.Bits(8) {
				r.Skip(1) // whether it is essential
				i := r.Bits(7 + 8*(flags&1))
				if i > 0 && i <= len(all) {
					it.properties = append(it.properties, all[i-1])
				}
			}
			if r.Overrun() || len(it.properties) > 255 {
				return errContainer
			}
		}
	}
	return nil
}

func (c *container) readReferences(body []byte) {
	r, version, _ := versioned(body)
	for _, b := range bmff.Children(r.Rest()) {
		r := bitstream.New(b.Body)
		from := c.item(r.Bits(width16or32(version > 0)))
		for n := r.Bits(16); n > 0 && !r.Overrun(); n-- {
			switch to := c.item(r.Bits(width16or32(version > 0))); b.Kind {
			case "dimg":
				from.inputs, to.auxiliary = append(from.inputs, to), true
			case "thmb":
				from.auxiliary = true
			case "prem":
				from.multiplied = true
			case "auxl":
				role := from.properties.Find("auxC")
				from.auxiliary = true
				if bytes.HasPrefix(role, alphaRoles[0]) || bytes.HasPrefix(role, alphaRoles[1]) {
					to.alpha = from
				}
			}
		}
	}
}

var alphaRoles = [...][]byte{
	[]byte("\x00\x00\x00\x00urn:mpeg:hevc:2015:auxid:1\x00"),
	[]byte("\x00\x00\x00\x00urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\x00"),
}

func (c *container) readLocations(body, file, inline []byte) error {
	r, version, _ := versioned(body)
	offsetSize, lengthSize, baseSize, indexSize := r.Bits(4), r.Bits(4), r.Bits(4), r.Bits(4)
	number := func(size int) (v uint64) {
		for range size {
			v = v<<8 | uint64(r.Bits(8))
		}
		return v
	}
	extents, total := 0, 0
	for n := r.Bits(width16or32(version > 1)); n > 0; n-- {
		it, data := c.item(r.Bits(width16or32(version > 1))), file
		if version == 0 {
			indexSize = 0
		} else if r.Bits(16)&15 == 1 {
			data = inline
		}
		r.Skip(16) // the data reference
		base := number(baseSize)
		for range r.Bits(16) {
			r.Skip(8 * indexSize)
			offset, length := base+number(offsetSize), number(lengthSize)
			if offset > uint64(len(data)) || length > uint64(len(data))-offset {
				return fault.ErrCutOff
			}
			if length == 0 {
				length = uint64(len(data)) - offset
			}
			it.extents = append(it.extents, data[offset:offset+length])
			extents++
			total += int(length)
			if extents > bmff.MaxBoxes || total > 4*len(file) {
				return errContainer
			}
		}
		if r.Overrun() {
			return errContainer
		}
	}
	return nil
}

// wrap returns an AVIF file whose one item is the coded picture, with these properties.
func wrap(it *item, size image.Point, properties bmff.Boxes) []byte {
	word := func(v int) []byte { return be.AppendUint32(nil, uint32(v)) }
	pack := func(kind string, parts ...[]byte) []byte {
		body := bytes.Join(parts, nil)
		return slices.Concat(word(8+len(body)), []byte(kind), body)
	}
	const essential = 0x80
	version0, firstItem, coded := word(0), []byte{0, 1}, it.data()
	list, links := pack("ispe", version0, word(size.X), word(size.Y)), []byte{byte(1 + len(properties)), 1}
	for i, p := range properties {
		list, links = append(list, pack(p.Kind, p.Body)...), append(links, essential|byte(2+i))
	}
	head := func(offset int) []byte {
		return slices.Concat(pack("ftyp", []byte("avif"), version0, []byte("mif1avif")), pack("meta", version0,
			pack("hdlr", version0, word(0), []byte("pict"), make([]byte, 13)),
			pack("pitm", version0, firstItem),
			pack("iloc", version0, []byte{0x44, 0, 0, 1}, firstItem, []byte{0, 0, 0, 1}, word(offset), word(len(coded))),
			pack("iinf", version0, []byte{0, 1}, pack("infe", word(2<<24), firstItem, []byte("\x00\x00"+it.kind+"\x00"))),
			pack("iprp", pack("ipco", list), pack("ipma", version0, word(1), firstItem, links))))
	}
	return append(head(len(head(0))+8), pack("mdat", coded)...)
}
