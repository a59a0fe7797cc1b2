package heif

import (
	"encoding/binary"
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
)

func openAV1(it *item, size image.Point, colour []byte) (tile, error) {
	config := it.properties.Find("av1C")
	coded, ok := av1Size(it.extents[0])
	if !ok || len(config) < 4 || size.X > coded.X || size.Y > coded.Y {
		return tile{}, fault.Damaged("bad AV1 header")
	}
	properties := bmff.Boxes{{Kind: "av1C", Body: config}}
	if colour != nil {
		properties = append(properties, bmff.Box{Kind: "colr", Body: colour})
	}
	const highDepth = 0x40
	sampleSize := 1
	if config[2]&highDepth != 0 {
		sampleSize = 2
	}
	return tile{
		size: size, coded: coded,
		memory: baseMemory + int64(16+14*sampleSize)*int64(coded.X+256)*int64(coded.Y+256),
		decode: func(in *sandbox, dst []uint8, stride int) error {
			return decodeAV1(in, dst, stride, wrap("avif", it, size, properties), size, sampleSize)
		},
	}, nil
}

func decodeAV1(in *sandbox, dst []uint8, stride int, file []byte, size image.Point, sampleSize int) error {
	rowSize := 4 * sampleSize * size.X
	results, out, err := in.decode(libavif, 2, file, rowSize*size.Y)
	if err != nil {
		return err
	}
	// When libaom fails, the only sign is that the duration has not been set.
	depth, duration := binary.LittleEndian.Uint32(results[8:]), binary.LittleEndian.Uint64(results[16:])
	if duration == 0 || int(depth+7)/8 != sampleSize {
		return errCoding
	}
	for y := range size.Y {
		if row := dst[y*stride:][:4*size.X]; sampleSize == 1 {
			copy(row, out[y*rowSize:])
		} else {
			pixels.Narrow(row, out[y*rowSize:], false)
		}
	}
	return nil
}

// av1Size returns the largest frame that the sequence header allows.
func av1Size(units []byte) (image.Point, bool) {
	const sequenceHeader, hasExtension, hasSize = 1, 4, 2
	for len(units) > 2 {
		head, body := units[0], units[1:]
		if head&hasExtension != 0 {
			body = body[1:]
		}
		size, n := uint64(len(body)), 0
		if head&hasSize != 0 {
			size, n = binary.Uvarint(body)
		}
		if n < 0 || size > uint64(len(body)-n) {
			break
		}
		if head>>3&15 == sequenceHeader {
			r := bitstream.New(body[n:][:size])
			skipOperatingPoints(r)
			widthBits, heightBits := r.Bits(4)+1, r.Bits(4)+1
			return image.Pt(r.Bits(widthBits)+1, r.Bits(heightBits)+1), !r.Overrun()
		}
		units = body[n:][size:]
	}
	return image.Point{}, false
}

// skipOperatingPoints moves past what precedes the size (AV1, section 5.5.1).
func skipOperatingPoints(r *bitstream.Reader) {
	if r.Skip(4); r.Flag() { // the reduced header of a still picture
		r.Skip(5)
		return
	}
	delayBits := 0
	if r.Flag() { // timing
		if r.Skip(64); r.Flag() {
			golomb(r)
		}
		if r.Flag() { // a decoder model
			delayBits = r.Bits(5) + 1
			r.Skip(32 + 5 + 5)
		}
	}
	displayDelays := r.Flag()
	for range r.Bits(5) + 1 {
		if r.Skip(12); r.Bits(5) > 7 {
			r.Skip(1)
		}
		if delayBits > 0 && r.Flag() {
			r.Skip(2*delayBits + 1)
		}
		if displayDelays && r.Flag() {
			r.Skip(4)
		}
	}
}
