package holdings

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"io"
	"strings"

	"github.com/cespare/xxhash/v2"
)

const pngStart = "\x89PNG\r\n\x1a\n"

// codingChunks say only how the picture is coded or shown.
var codingChunks = setOf("IHDR PLTE IDAT tRNS gAMA cHRM sRGB iCCP cICP sBIT bKGD pHYs tIME hIST sPLT iDOT vpAg caNv orNT")

// chunks visits a PNG's chunks. It returns what follows the last, and false if
// one is cut off.
func chunks(file []byte, visit func(name string, body []byte)) (trailer []byte, sound bool) {
	c := cursor{rest: file[len(pngStart):]}
	for len(c.rest) > 0 {
		size := c.number(4)
		name := string(c.take(4))
		body := c.take(size)
		c.take(4)
		if c.short {
			return nil, false
		}
		visit(name, body)
		if name == "IEND" {
			break
		}
	}
	return c.rest, true
}

func (r *reader) png() {
	var frames *xxhash.Digest
	trailer, sound := chunks(r.file, func(name string, body []byte) {
		switch name {
		case "IEND":
		case "eXIf":
			r.exif(body)
		case "tEXt", "zTXt", "iTXt":
			r.pngText(name, body)
		case "acTL", "fcTL", "fdAT":
			if frames == nil {
				frames = xxhash.New()
			}
			_, _ = frames.Write(body) // it never fails
		case "mkBF", "mkTS", "mkBS", "mkBT": // Fireworks
			r.add(Layers, body)
		default:
			if !codingChunks[name] {
				r.add(Unread, body)
			}
		}
	})
	if !sound {
		r.giveUp()
	}
	if frames != nil {
		r.addDigest(Pictures, frames.Sum64())
	}
	r.trailer(trailer)
}

func (r *reader) pngText(name string, body []byte) {
	keyword, text, ok := r.unpackText(name, body)
	profile, isProfile := strings.CutPrefix(keyword, "Raw profile type ")
	switch {
	case !ok:
		r.add(Unread, body)
	case keyword == "XML:com.adobe.xmp":
		r.xmp(text)
	case isProfile:
		r.rawProfile(profile, text)
	// ImageMagick notes the times and coding of the file that it read, and repeats its EXIF.
	case strings.HasPrefix(keyword, "date:"), strings.HasPrefix(keyword, "jpeg:"), strings.HasPrefix(keyword, "icc:"):
	case strings.HasPrefix(keyword, "exif:") && r.blocks > 0:
	case keyword == "comment":
		r.tag("Comment", string(text), Notes)
	default:
		r.tag(strings.ReplaceAll(keyword, " ", ""), string(text), Notes)
	}
}

func (r *reader) unpackText(name string, body []byte) (keyword string, text []byte, ok bool) {
	key, text, ok := bytes.Cut(body, []byte{0})
	c := cursor{rest: text}
	packed := name == "zTXt"
	if name == "iTXt" {
		packed = c.number(1) != 0
		c.take(1)
		for range 2 { // the language, and the keyword in it
			c.take(uint64(bytes.IndexByte(c.rest, 0) + 1))
		}
	} else if packed {
		c.take(1)
	}
	if !packed || !ok || c.short {
		return string(key), c.rest, ok && !c.short
	}
	const inflaterCost = 4 << 10 // starting one takes as long as parsing this much
	r.parsed += inflaterCost
	if r.parsed > maxParsed {
		return "", nil, false
	}
	inflater, err := zlib.NewReader(bytes.NewReader(c.rest))
	if err != nil {
		return "", nil, false
	}
	text, err = io.ReadAll(io.LimitReader(inflater, int64(maxParsed-r.parsed+1)))
	r.parsed += len(text)
	return string(key), text, err == nil && r.parsed <= maxParsed
}

// rawProfile reads ImageMagick's wrapping: a name, a length, and hexadecimal lines.
func (r *reader) rawProfile(name string, text []byte) {
	if !r.mayParse(text) {
		return
	}
	words := bytes.Fields(text)
	block, err := hex.AppendDecode(nil, bytes.Join(words[min(2, len(words)):], nil))
	switch {
	case err != nil || len(block) == 0:
		r.add(Unread, text)
	case name == "exif", hasAt(block, 0, exifPrefix):
		r.exif(block)
	case name == "xmp":
		r.xmp(block)
	case hasAt(block, 0, "8BIM"):
		r.resources(block)
	case name == "iptc":
		r.iptc(block)
	case name != "icc" && name != "icm":
		r.add(Unread, block)
	}
}
