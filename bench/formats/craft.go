package main

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/klauspost/compress/zlib"
)

// This file writes the pieces of files that no encoder would.

var be, le = binary.BigEndian, binary.LittleEndian

func join(parts ...[]byte) []byte          { return slices.Concat(parts...) }
func repeat(part string, count int) []byte { return bytes.Repeat([]byte(part), count) }
func be16(v int) []byte                    { return be.AppendUint16(nil, uint16(v)) }
func be32(v int) []byte                    { return be.AppendUint32(nil, uint32(v)) }
func le16(v int) []byte                    { return le.AppendUint16(nil, uint16(v)) }
func le32(v int) []byte                    { return le.AppendUint32(nil, uint32(v)) }
func le24(v int) []byte                    { return le32(v)[:3] }

// A bitWriter fills each byte from its lowest bit.
type bitWriter struct {
	data []byte
	used int
}

// put takes pairs of a number and its length in bits.
func (w *bitWriter) put(pairs ...int) {
	for pair := range slices.Chunk(pairs, 2) {
		for i := range pair[1] {
			if w.used%8 == 0 {
				w.data = append(w.data, 0)
			}
			w.data[w.used/8] |= byte(pair[0] >> i & 1 << (w.used % 8))
			w.used++
		}
	}
}

// tableProfile returns an ICC profile that converts 3 or 4 channels by a table of two nodes a side.
func tableProfile(channels int) []byte {
	var ramp, nodes []byte
	for v := range 256 {
		ramp = append(ramp, byte(v))
	}
	for corner := range 1 << channels {
		nodes = append(nodes, byte(255*bits.OnesCount(uint(corner))/channels), byte(100+corner%3*28), byte(100+corner%2*56))
	}
	table := join([]byte("mft1\x00\x00\x00\x00"), []byte{byte(channels), 3, 2, 0}, make([]byte, 36),
		bytes.Repeat(ramp, channels), nodes, bytes.Repeat(ramp, 3))
	space := map[int]string{3: "RGB ", 4: "CMYK"}[channels]
	return imagetest.Profile(space, "Lab ", map[string][]byte{"A2B0": table})
}

func segment(marker byte, body ...[]byte) []byte {
	joined := join(body...)
	return join([]byte{0xff, marker}, be16(2+len(joined)), joined)
}

// jpegHead starts a JPEG file whose components are not subsampled. Zero bits code a mean that
// does not change, and the symbol given. The bits 10 code a change of the mean in 8 bits.
func jpegHead(frame byte, width, height, components int, symbol byte) []byte {
	described := join([]byte{8}, be16(height), be16(width), []byte{byte(components)})
	for id := range byte(components) {
		described = append(described, id, 0x11, 0)
	}
	return join([]byte("\xff\xd8"), segment(0xdb, []byte{0}, repeat("\x04", 64)), segment(frame, described),
		segment(0xc4, []byte{0, 1, 1}, make([]byte, 14), []byte{0, 8}), segment(0xc4, []byte{0x10, 1}, make([]byte, 15), []byte{symbol}))
}

// jpegScan starts a scan of the first so many components.
func jpegScan(components int, from, to, shifts byte) []byte {
	body := []byte{byte(components)}
	for id := range byte(components) {
		body = append(body, id, 0)
	}
	return segment(0xda, body, []byte{from, to, shifts})
}

func pngChunk(kind string, body ...[]byte) []byte {
	covered := join([]byte(kind), join(body...))
	return join(be32(len(covered)-4), covered, be.AppendUint32(nil, crc32.ChecksumIEEE(covered)))
}

// A pngShape is what a PNG file's header says.
type pngShape struct {
	width, height, depth, colourType, interlace int
}

// file returns a PNG file of chunks and then a zlib stream.
func (s pngShape) file(stream []byte, chunks ...[]byte) []byte {
	head := pngChunk("IHDR", be32(s.width), be32(s.height), []byte{byte(s.depth), byte(s.colourType), 0, 0, byte(s.interlace)})
	return join([]byte("\x89PNG\r\n\x1a\n"), head, join(chunks...), pngChunk("IDAT", stream), pngChunk("IEND"))
}

// stream compresses rows that fill writes, each after its filter.
func (s pngShape) stream(filter byte, fill func(row []byte, y int)) []byte {
	passes := [][4]int{{0, 0, 1, 1}}
	if s.interlace == 1 {
		passes = [][4]int{{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}}
	}
	var out bytes.Buffer
	z := zlib.NewWriter(&out)
	channels := map[int]int{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[s.colourType]
	for _, p := range passes {
		row := make([]byte, 1+((s.width-p[0]+p[2]-1)/p[2]*channels*s.depth+7)/8)
		row[0] = filter
		for y := p[1]; y < s.height; y += p[3] {
			fill(row[1:], y)
			_, _ = z.Write(row) // writing to memory cannot fail
		}
	}
	_ = z.Close()
	return out.Bytes()
}

func deflated(data []byte) []byte {
	var out bytes.Buffer
	z := zlib.NewWriter(&out)
	_, _ = z.Write(data) // writing to memory cannot fail
	_ = z.Close()
	return out.Bytes()
}

func riffChunk(kind string, body ...[]byte) []byte {
	joined := join(body...)
	return join([]byte(kind), le32(len(joined)), joined, make([]byte, len(joined)%2))
}

func webpFile(chunks ...[]byte) []byte { return riffChunk("RIFF", []byte("WEBP"), join(chunks...)) }

func webpScreen(flags byte, side int) []byte {
	return riffChunk("VP8X", []byte{flags, 0, 0, 0}, le24(side-1), le24(side-1))
}

// onePixel writes the five prefix codes of a lossless WebP picture in which every pixel
// is the same, and takes no bits.
func (w *bitWriter) onePixel(green, red, blue, alpha int) {
	for _, symbol := range []int{green, red, blue, alpha, 0} {
		w.put(1, 1, 0, 1, 1, 1, symbol, 8)
	}
}

// losslessChunk returns a square lossless WebP picture whose bits after the size come from write.
func losslessChunk(side int, write func(w *bitWriter)) []byte {
	w := new(bitWriter)
	w.put(0x2f, 8, side-1, 14, side-1, 14, 0, 4)
	write(w)
	return riffChunk("VP8L", w.data)
}

// lossyChunk returns a square lossy WebP picture with the given partitions.
func lossyChunk(side int, modes, tokens []byte) []byte {
	const shown = 0x10
	return riffChunk("VP8 ", le24(len(modes)<<5|shown), []byte("\x9d\x01\x2a"), le16(side), le16(side), modes, tokens)
}
