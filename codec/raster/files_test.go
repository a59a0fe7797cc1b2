package raster_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

var be, le = binary.BigEndian, binary.LittleEndian

// stills lists the sample files that have one frame.
func stills(t testing.TB) []string {
	return rastertest.Files(t, "testdata", "photo", "colour", "alpha", "palette", "keyed", "grey", "fax")
}

func sample(t testing.TB, name string) []byte { return rastertest.Read(t, "testdata", name) }

// splice returns data with the n bytes at an offset replaced by the parts.
func splice(data []byte, at, n int, parts ...[]byte) []byte {
	return slices.Concat(data[:at], slices.Concat(parts...), data[at+n:])
}

// overwrite returns data with the bytes at an offset changed.
func overwrite(data []byte, at int, with string) []byte {
	return splice(data, at, len(with), []byte(with))
}

func find(data []byte, what string) int { return bytes.Index(data, []byte(what)) }

// app1 returns the kind of JPEG segment that holds EXIF.
func app1(body ...[]byte) []byte {
	joined := slices.Concat(body...)
	return append(be.AppendUint16([]byte{0xff, 0xe1}, uint16(2+len(joined))), joined...)
}

func pngChunk(kind string, body ...[]byte) []byte {
	covered := append([]byte(kind), slices.Concat(body...)...)
	return be.AppendUint32(append(be.AppendUint32(nil, uint32(len(covered)-4)), covered...), crc32.ChecksumIEEE(covered))
}

// afterPNGHeader is the offset of a PNG file's second chunk.
const afterPNGHeader = 33

// mendPNG returns data with right checksums.
func mendPNG(data []byte) []byte {
	data = bytes.Clone(data)
	for rest := data[min(8, len(data)):]; len(rest) >= 12 && uint64(be.Uint32(rest)) <= uint64(len(rest)-12); {
		end := 8 + be.Uint32(rest)
		be.PutUint32(rest[end:], crc32.ChecksumIEEE(rest[4:end]))
		rest = rest[end+4:]
	}
	return data
}

// apng returns an animation of PNG files that each have one IDAT chunk.
func apng(delay byte, frames ...[]byte) []byte {
	word := func(v int) []byte { return be.AppendUint32(nil, uint32(v)) }
	out := slices.Concat(frames[0][:afterPNGHeader], pngChunk("acTL", word(len(frames)), word(0)))
	for i, frame := range frames {
		at := find(frame, "IDAT")
		pixels := frame[at+4:][:be.Uint32(frame[at-4:])]
		out = append(out, pngChunk("fcTL", word(max(2*i-1, 0)), frame[16:24], word(0), word(0), []byte{0, delay, 0, 100, 0, 0})...)
		if i == 0 {
			out = append(out, pngChunk("IDAT", pixels)...)
		} else {
			out = append(out, pngChunk("fdAT", word(2*i), pixels)...)
		}
	}
	return append(out, pngChunk("IEND")...)
}

// tiff returns a file with the payload at offset 8, and fields given as pairs of
// tag and value. EXIF has the same form.
func tiff(payload []byte, fields ...int) []byte {
	out := append(le.AppendUint32([]byte("II*\x00"), uint32(8+len(payload))), payload...)
	out = le.AppendUint16(out, uint16(len(fields)/2))
	for field := range slices.Chunk(fields, 2) {
		const long = 4
		out = le.AppendUint16(le.AppendUint16(out, uint16(field[0])), long)
		out = le.AppendUint32(le.AppendUint32(out, 1), uint32(field[1]))
	}
	return le.AppendUint32(out, 0)
}

// TIFF tags.
const (
	tagWidth, tagHeight, tagDepth, tagCompression = 256, 257, 258, 259
	tagPhotometric, tagOffsets, tagOrientation    = 262, 273, 274
	tagChannels, tagSizes                         = 277, 279
)

// withEXIF returns a simple WebP file extended by an EXIF chunk.
func withEXIF(webp []byte, width, height int, exif []byte) []byte {
	const hasEXIF = 8
	extended := []byte{'V', 'P', '8', 'X', 10, 0, 0, 0, hasEXIF, 0, 0, 0, byte(width - 1), 0, 0, byte(height - 1), 0, 0}
	out := slices.Concat(webp[:12], extended, webp[12:], le.AppendUint32([]byte("EXIF"), uint32(len(exif))), exif)
	le.PutUint32(out[4:], uint32(len(out)-8))
	return out
}
