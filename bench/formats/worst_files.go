package main

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"math/rand/v2"

	"github.com/axialdb/axialdb/bench/internal/measure"
)

// A hostile file tries to buy much work with few bytes.
type hostile struct {
	format, name string
	// build returns a file that declares about side by side pixels.
	build func(side int) []byte
}

var hostiles = []hostile{
	{"jpeg", "256 scans", func(side int) []byte { return join(manyScans(side, side), jpegEnd) }},
	{"jpeg", "256 scans, no end marker", func(side int) []byte { return join(manyScans(side, side), segment(0xfe)) }},
	{"jpeg", "256 scans, a ribbon", func(side int) []byte { return join(manyScans(side*8, side/8), jpegEnd) }},
	{"jpeg", "14 scans of means", meanScans},
	{"jpeg", "outside RGB", outsideRGB},
	{"jpeg", "CMYK by a table", inks},
	{"jpeg", "a restart in every unit", restarts},
	{"jpeg", "fill bytes", func(side int) []byte { return blankJPEG(side, repeat("\xff", side*side/2)) }},
	{"jpeg", "stuffed bytes", func(side int) []byte { return blankJPEG(side, repeat("\xff\x00", side*side/4)) }},
	{"jpeg", "further pictures that overlap", overlapping},

	{"png", "interlaced", func(side int) []byte { return sloped(pngShape{side, side, 8, 6, 1}) }},
	{"png", "translucent, Display P3", func(side int) []byte { return sloped(pngShape{side, side, 8, 6, 0}, displayP3) }},
	{"png", "translucent, by a table", func(side int) []byte { return sloped(pngShape{side, side, 8, 6, 0}, byTable()) }},
	{"png", "1 bit, translucent, by a table", func(side int) []byte {
		return sloped(pngShape{side, side, 1, 3, 0}, byTable(), pngChunk("PLTE", []byte("abcxyz")), pngChunk("tRNS", []byte("ax")))
	}},
	{"png", "a mask", func(side int) []byte { return striped(pngShape{side, side, 8, 2, 0}, 24) }},
	{"16-bit png", "a narrow band", func(side int) []byte { return striped(pngShape{side, side, 16, 2, 0}, 48) }},
	{"16-bit png", "interlaced, Display P3", func(side int) []byte { return sloped(pngShape{side, side, 16, 6, 1}, displayP3) }},
	{"16-bit png", "interlaced, by a table", func(side int) []byte { return sloped(pngShape{side, side, 16, 6, 1}, byTable()) }},
	{"png", "a ribbon", func(side int) []byte { return sloped(pngShape{side * side / 64, 64, 8, 6, 0}) }},
	{"png", "a column", func(side int) []byte { return sloped(pngShape{64, side * side / 64, 8, 6, 0}) }},
	{"png", "empty blocks", emptyBlocks},
	{"png", "empty chunks", func(side int) []byte {
		return sloped(pngShape{side, side, 8, 0, 0}, bytes.Repeat(pngChunk("IDAT"), side*side/32))
	}},
	{"png", "a profile of zeros", func(side int) []byte {
		return sloped(pngShape{side, side, 8, 0, 0}, pngChunk("iCCP", []byte("a\x00\x00"), deflated(join(be32(1<<22), make([]byte, side*side)))))
	}},

	{"gif", "one pixel on a large screen", func(side int) []byte { return tinyFrames(side, 1) }},
	{"gif", "tiny frames", func(side int) []byte { return tinyFrames(side, side*16) }},
	{"gif", "interlaced", interlacedGIF},

	{"bmp", "one run", func(side int) []byte { return bmpFile(side, 8, 1, []byte("\x01\x02\x03\x00"), []byte{0, 1}) }},

	{"webp", "lossless, no bits", func(side int) []byte { return webpFile(noBits(side)) }},
	{"webp", "lossless, every transform", everyTransform},
	{"webp", "lossless, 65,536 groups", manyGroups},
	{"webp", "one pixel on a large screen", func(side int) []byte {
		return webpFile(webpScreen(2, side), riffChunk("ANMF", make([]byte, 16), noBits(1)))
	}},
	{"webp", "lossy, all subblocks", func(side int) []byte { return webpFile(allSubblocks(side)) }},
	{"webp", "lossy, predicted alpha", func(side int) []byte {
		const codedByGradient = 13
		return webpFile(webpScreen(0x10, side), riffChunk("ALPH", []byte{codedByGradient}, noBits(side)[13:]), allSubblocks(side))
	}},
}

var jpegEnd = []byte("\xff\xd9")

func blocks(width, height int) int { return (width + 7) / 8 * ((height + 7) / 8) }

// manyScans refines every block 254 times, in runs of 16,384.
func manyScans(width, height int) []byte {
	const progressive, longestRun = 0xc2, 0xe0
	n := blocks(width, height)
	runs := make([]byte, 2*(n>>14+1))
	return join(jpegHead(progressive, width, height, 1, longestRun), jpegScan(1, 0, 0, 0), make([]byte, n/8+1),
		jpegScan(1, 1, 63, 1), runs, bytes.Repeat(join(jpegScan(1, 1, 63, 0x10), runs), 254))
}

func meanScans(side int) []byte {
	zeros := make([]byte, 3*blocks(side, side)/8+1)
	return join(jpegHead(0xc2, side, side, 3, 0), jpegScan(3, 0, 0, 13), zeros, bytes.Repeat(join(jpegScan(3, 0, 0, 0x10), zeros), 13), jpegEnd)
}

func blankJPEG(side int, tail []byte) []byte {
	return join(jpegHead(0xc0, side, side, 3, 0), jpegScan(3, 0, 63, 0), make([]byte, 6*blocks(side, side)/8+1), tail, jpegEnd)
}

// outsideRGB starts with the highest luma and Cb, and so is painted twice.
func outsideRGB(side int) []byte {
	first := []byte{0b10_111111, 0b10_0_10_111, 0b11110_000}
	return join(jpegHead(0xc0, side, side, 3, 0), jpegScan(3, 0, 63, 0), first, make([]byte, 6*blocks(side, side)/8+1), jpegEnd)
}

func inks(side int) []byte {
	profile := segment(0xe2, []byte("ICC_PROFILE\x00\x01\x01"), tableProfile(4))
	return join(jpegHead(0xc0, side, side, 4, 0), profile, jpegScan(4, 0, 63, 0), make([]byte, blocks(side, side)), jpegEnd)
}

func restarts(side int) []byte {
	file := join(jpegHead(0xc0, side, side, 1, 0), segment(0xdd, be16(1)), jpegScan(1, 0, 63, 0))
	for i := range blocks(side, side) {
		file = append(file, 0x3f, 0xff, 0xd0+byte(i%8))
	}
	return join(file[:len(file)-2], jpegEnd)
}

func overlapping(side int) []byte {
	const entries, tagEntries, headSize, stereo = 4000, 0xb002, 26, 0x020002
	first, second := blankJPEG(side, nil), blankJPEG(side, make([]byte, side*side/8))
	entry := join(le32(stereo), le32(len(second)), le32(headSize+16*entries+len(first)-2), le32(0))
	index := segment(0xe2, []byte("MPF\x00II*\x00"), le32(8), le16(1), le16(tagEntries), le16(7), le32(16*entries), le32(headSize), le32(0),
		bytes.Repeat(entry, entries))
	return join(first[:2], index, first[2:], second)
}

var displayP3 = pngChunk("cICP", []byte{12, 13, 0, 1})

func byTable() []byte { return pngChunk("iCCP", []byte("a\x00\x00"), deflated(tableProfile(3))) }

// sloped returns a picture in which hardly two pixels are alike, though its filtered rows are.
func sloped(s pngShape, chunks ...[]byte) []byte {
	const paeth = 4
	return s.file(s.stream(paeth, func(row []byte, y int) {
		for i := 0; y < 8 && i < len(row); i++ {
			row[i] = byte(1 + i%7*i%5)
		}
	}), chunks...)
}

// striped returns samples of 0 and 1, which change every so many bytes.
func striped(s pngShape, period int) []byte {
	const up = 2
	return s.file(s.stream(up, func(row []byte, y int) {
		clear(row)
		for i := s.depth/8 - 1; y == 0 && i < len(row); i += s.depth / 8 {
			row[i] = byte(i / period % 2)
		}
	}))
}

// emptyBlocks starts a picture with blocks of deflate that each describe 512 codes and use none.
func emptyBlocks(side int) []byte {
	w := new(bitWriter)
	for range 8 { // so as to end on a byte
		w.put(0, 1, 2, 2, 0, 5, 0, 5, 14, 4) // a dynamic block with 257 literals, 1 distance and 18 lengths of lengths
		w.put(0, 6, 1, 3, 0, 42, 1, 3)       // only a run of zeros and the length 1 have a code
		w.put(0, 1, 1, 1, 127, 7, 1, 1, 106, 7, 0, 2, 1, 1)
	}
	s := pngShape{side, side, 8, 0, 0}
	stream := s.stream(0, func([]byte, int) {})
	return s.file(join(stream[:2], bytes.Repeat(w.data, side*side/1000), stream[2:]))
}

func tinyFrames(side, count int) []byte {
	const fullPalette = 0x87
	return join([]byte("GIF89a"), le16(side), le16(side), []byte{fullPalette, 0, 0}, repeat("rgb", 256),
		repeat(",\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02\x44\x01\x00", count), []byte(";"))
}

// noisyGIF returns a picture whose first so many pixels are noise.
func noisyGIF(side, noisy int) []byte {
	palette := make(color.Palette, 256)
	for i := range palette {
		palette[i] = color.RGBA{uint8(i), uint8(3 * i), uint8(7 * i), 255}
	}
	img := image.NewPaletted(image.Rect(0, 0, side, side), palette)
	noise(img.Pix[:min(noisy, len(img.Pix))])
	var file bytes.Buffer
	measure.Check(gif.Encode(&file, img, nil))
	return file.Bytes()
}

func noise(dst []byte) {
	_, _ = rand.NewChaCha8([32]byte{byte(len(dst))}).Read(dst) // it never fails
}

func interlacedGIF(side int) []byte {
	const flags, interlaced = 13 + 768 + 9, 0x40
	file := noisyGIF(side, 0)
	file[flags] |= interlaced
	return file
}

func bmpFile(side, depth, compression int, palette, pixels []byte) []byte {
	return join([]byte("BM"), make([]byte, 8), le32(54+len(palette)), le32(40), le32(side), le32(side), le16(1), le16(depth),
		le32(compression), make([]byte, 20), palette, pixels)
}

func noBits(side int) []byte {
	return losslessChunk(side, func(w *bitWriter) {
		w.put(0, 3) // no transform, cache or groups
		w.onePixel(1, 2, 3, 100)
	})
}

func everyTransform(side int) []byte {
	return webpFile(losslessChunk(side, func(w *bitWriter) {
		w.put(1, 1, 2, 2)     // less green
		for kind := range 2 { // the slowest predictor, and cross-colour
			w.put(1, 1, kind, 2, 0, 4) // in the smallest tiles, with no cache
			w.onePixel(13, 5, 7, 0)
		}
		w.put(0, 1, 1, 1, 11, 4, 1, 1, 0, 4) // a cache, and groups in the smallest tiles
		w.onePixel(0, 0, 0, 0)
		w.onePixel(1, 2, 3, 100)
	}))
}

func manyGroups(side int) []byte {
	return webpFile(losslessChunk(side, func(w *bitWriter) {
		w.put(0, 2, 1, 1, 0, 4)
		w.onePixel(255, 255, 0, 0)
		for range 1 << 16 {
			w.onePixel(1, 2, 3, 100)
		}
	}))
}

// allSubblocks has partitions of zeros, which predict each subblock on its own and add nothing.
func allSubblocks(side int) []byte {
	macroblocks := (side + 15) / 16 * ((side + 15) / 16)
	return lossyChunk(side, make([]byte, min(macroblocks/2+2000, 1<<19-1)), make([]byte, macroblocks+100))
}
