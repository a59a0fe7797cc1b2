package holdings

import (
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// This file reads the formats whose structure is simple: WebP, GIF and BMP.

func littleEndian(c *cursor) uint64 { return uint64(bits.ReverseBytes32(uint32(c.number(4)))) }

func (r *reader) webp() {
	file := cursor{rest: r.file[4:]}
	c := cursor{rest: file.take(littleEndian(&file))}
	c.take(4)
	frames := xxhash.New()
	animated := false
	for len(c.rest) > 0 {
		name := string(c.take(4))
		size := littleEndian(&c)
		body := c.take(size)
		c.take(min(size%2, uint64(len(c.rest))))
		switch name {
		case "VP8 ", "VP8L", "VP8X", "ALPH", "ICCP":
		case "EXIF":
			r.exif(body)
		case "XMP ":
			r.xmp(body)
		case "ANIM", "ANMF":
			animated = true
			_, _ = frames.Write(body) // it never fails
		default:
			r.add(Unread, body)
		}
	}
	if animated {
		r.addDigest(Pictures, frames.Sum64())
	}
	if c.short {
		r.giveUp()
	}
	r.trailer(file.rest)
}

// GIF's blocks and extensions, from its specification, version 89a.
const (
	gifExtension = 0x21
	gifPicture   = 0x2c
	gifEnd       = 0x3b
	gifControl   = 0xf9
	gifComment   = 0xfe
)

func (r *reader) gif() {
	c := cursor{rest: r.file}
	c.take(10)
	skipPalette(&c, 2)
	frames := xxhash.New()
	pictures := 0
	for len(c.rest) > 0 && c.rest[0] != gifEnd {
		switch c.number(1) {
		case gifPicture:
			pictures++
			c.take(8)
			skipPalette(&c, 0)
			c.take(1)
			_, _ = frames.Write(subBlocks(&c)) // it never fails
		case gifExtension:
			label := c.number(1)
			body := subBlocks(&c)
			switch {
			case label == gifControl, hasAt(body, 1, "NETSCAPE2.0"):
				_, _ = frames.Write(body)
			case label == gifComment:
				r.add(Caption, body)
			case !hasAt(body, 1, "ImageMagick") && !hasAt(body, 1, "ICCRGBG1"):
				r.add(Notes, body)
			}
		default:
			r.giveUp()
			return
		}
	}
	if c.short {
		r.giveUp()
	}
	if pictures > 1 {
		r.addDigest(Pictures, frames.Sum64())
	}
	c.take(1)
	r.trailer(c.rest)
}

// skipPalette takes a byte of flags, some more bytes, and the palette if there is one.
func skipPalette(c *cursor, between uint64) {
	flags := c.number(1)
	c.take(between)
	if flags&0x80 != 0 {
		c.take(3 << (flags&7 + 1))
	}
}

// subBlocks takes a run of them, and returns it with their lengths left in.
func subBlocks(c *cursor) []byte {
	start := c.rest
	for size := c.number(1); size > 0; size = c.number(1) {
		c.take(size)
	}
	return start[:len(start)-len(c.rest)]
}

func (r *reader) bmp() {
	c := cursor{rest: r.file[2:]}
	size := littleEndian(&c)
	if size < uint64(len(r.file)) {
		r.trailer(r.file[size:])
	}
}
