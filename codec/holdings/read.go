package holdings

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// These bound the work that one file can cause. What lies past them is Unread.
const (
	maxItems  = 200       // a phone's photo has about 60
	maxParsed = 512 << 10 // bytes of XMP, IPTC and inflated text
	maxBlocks = 8         // of EXIF, which a sound file has one of
	maxFields = 1000      // in one block of EXIF or IPTC
)

// Read returns what a file holds. It does not change or keep the file.
func Read(file []byte) (h Holdings) {
	defer func() {
		if recover() != nil {
			r := reader{file: file}
			r.giveUp()
			h = r.finish()
		}
	}()
	return read(file)
}

// read is Read without its guard, which would hide a panic from a fuzzer.
func read(file []byte) Holdings {
	r := reader{file: file}
	switch {
	case hasAt(file, 0, jpegStart):
		r.jpeg()
	case hasAt(file, 0, pngStart):
		r.png()
	case hasAt(file, 0, "GIF8"):
		r.gif()
	case hasAt(file, 0, "RIFF") && hasAt(file, 8, "WEBP"):
		r.webp()
	case hasAt(file, 0, "II*\x00"), hasAt(file, 0, "MM\x00*"):
		r.tiff()
	case hasAt(file, 4, "ftyp"):
		r.heif()
	case hasAt(file, 0, "BM"):
		r.bmp()
	default:
		r.giveUp()
	}
	return r.finish()
}

// A reader gathers the holdings of one file.
type reader struct {
	Holdings
	file    []byte
	parsed  int      // counts towards maxParsed
	blocks  int      // counts towards maxBlocks
	saved   []string // the times at which programs saved the file
	unsound bool     // the file's structure could not be followed
}

// giveUp makes the file hold something that only the same bytes hold.
func (r *reader) giveUp() { r.unsound = true }

func (r *reader) add(kind Kind, value []byte) { r.addDigest(kind, xxhash.Sum64(value)) }

func (r *reader) addDigest(kind Kind, digest uint64) {
	const mostGathered = 100 * maxItems
	if len(r.items) == mostGathered {
		r.giveUp()
		return
	}
	r.items = append(r.items, newItem(kind, uint32(digest)))
}

// mayParse reports whether a block is within what is left of maxParsed, and
// records it as Unread if not.
func (r *reader) mayParse(block []byte) bool {
	if r.parsed+len(block) > maxParsed {
		r.add(Unread, block)
		return false
	}
	r.parsed += len(block)
	return true
}

// trailer records what follows the end of the picture, unless it is padding.
func (r *reader) trailer(data []byte) {
	if len(bytes.Trim(data, "\x00\xff\r\n ")) == 0 {
		return
	}
	kind := Unread
	switch {
	case contains(data, "ftyp") && contains(data, "moov"):
		kind = Film
	case contains(data, "hdr-gain-map"), contains(data, "HDRGainMap"), contains(data, "iso:ts:21496"):
		kind = GainMap
	case contains(data, "DepthMap"), contains(data, "depthData"):
		kind = DepthMap
	case contains(data, jpegStart):
		kind = Pictures
	case hasAt(data, 4, "ftyp"):
		kind = Film
	}
	r.add(kind, data)
}

func (r *reader) finish() Holdings {
	// The time of saving is worth keeping only if it is the one date that there is.
	if !slices.ContainsFunc(r.items, func(it item) bool { return it.kind() == Date }) {
		for _, saved := range r.saved {
			r.addDate(saved)
		}
	}
	if r.unsound {
		r.items = append(r.items, newItem(Unread, uint32(xxhash.Sum64(r.file))))
	}
	slices.Sort(r.items)
	r.items = slices.Compact(r.items)
	if len(r.items) > maxItems {
		r.items = mergeByKind(r.items)
	}
	r.Known = true
	return r.Holdings
}

// mergeByKind makes one item of all those of each kind.
func mergeByKind(items []item) []item {
	var digests [kinds][]byte
	for _, it := range items {
		digests[it.kind()] = binary.BigEndian.AppendUint32(digests[it.kind()], uint32(it))
	}
	var merged []item
	for kind, all := range digests {
		if all != nil {
			merged = append(merged, newItem(Kind(kind), uint32(xxhash.Sum64(all))))
		}
	}
	return merged
}

func hasAt(data []byte, offset int, mark string) bool {
	return len(data) >= offset+len(mark) && string(data[offset:offset+len(mark)]) == mark
}

func contains(data []byte, mark string) bool { return bytes.Contains(data, []byte(mark)) }

// A cursor takes big-endian fields off the front of some bytes. Once one is
// missing, it is short and returns zeros.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.rest = nil
		c.short = true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) number(size uint64) (n uint64) {
	for _, b := range c.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

// part returns some bytes of data, if it has them all.
func part(data []byte, offset, size uint64) ([]byte, bool) {
	c := cursor{rest: data}
	c.take(offset)
	return c.take(size), !c.short
}
