package heif

import (
	"context"
	"encoding/binary"
	"image"
	"math/bits"

	"github.com/axialdb/axialdb/codec/raster/internal/bitstream"
	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
)

// An av1Tile is a picture coded by AV1.
type av1Tile struct {
	*tile
	config bmff.Box
}

func openAV1(it, whole *item) (*tile, error) {
	config, size := bmff.Box{Kind: "av1C", Body: it.properties.Find("av1C")}, declaredSize(it)
	t, ok := readAV1Header(sequenceHeader(it.extents[0]))
	if !ok || len(config.Body) < 4 || size.X > t.coded.X || size.Y > t.coded.Y {
		return nil, fault.Damaged("bad AV1 header")
	}
	t.item = it
	t.size = size
	t.codes = declaredCodes(t.codes, whole, it)
	const baseMemory, copiesOfData = 16 << 20, 8 // with room to spare
	t.memory = baseMemory + int64(16+14*t.sampleSize())*area(t.coded.Add(image.Pt(256, 256))) + copiesOfData*it.size()
	t.decode = av1Tile{t, config}.toRGBA
	return t, nil
}

func (t *tile) sampleSize() int { return (t.depth + 7) / 8 }

// fuel returns how much work the tile may take, in the unit of the meter. Files of every
// depth and quality, noise included, were seen to take under a third of it.
func (t av1Tile) fuel() int64 {
	const fixed, perPixel, perByte = 1 << 20, 20, 40
	return fixed + perPixel*area(t.coded) + perByte*t.item.size()
}

func (t av1Tile) toRGBA(ctx context.Context, w *workspace, dst *image.RGBA) error {
	found, err := libavif.available(ctx)
	if err != nil {
		return err
	}
	file := wrap(t.item, t.size, bmff.Boxes{t.config, t.property()})
	if !found {
		return decodeByWrapper(dst, file)
	}
	stride := 4 * t.sampleSize() * t.size.X
	out, err := w.sandbox.run(ctx, run{
		library: libavif, file: file, fuel: t.fuel(), pixelBytes: stride * t.size.Y,
		arguments: func(results, pixels uint64) []uint64 {
			return []uint64{0, 0, results, results + 4, results + 8, results + 12, results + 16, pixels}
		},
	})
	if err != nil {
		return err
	}
	// When the codec fails, the only sign is that the duration has not been set.
	depth, duration := binary.LittleEndian.Uint32(out.results[8:]), binary.LittleEndian.Uint64(out.results[16:])
	if duration == 0 || int(depth) != t.depth {
		return errCoding
	}
	return eachRow(ctx, dst, func(y int, row []uint8) {
		if t.depth == 8 {
			copy(row, out.pixels[y*stride:])
		} else {
			pixels.Narrow(row, out.pixels[y*stride:], false)
		}
	})
}

// sequenceHeader returns the body of the first unit of that kind, or nil.
func sequenceHeader(units []byte) []byte {
	const wanted, hasExtension, hasSize = 1, 4, 2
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
		if head>>3&15 == wanted {
			return body[n:][:size]
		}
		units = body[n:][size:]
	}
	return nil
}

// readAV1Header returns what a sequence header says of a tile (AV1, section 5.5.1). The
// coded size is that of the largest frame allowed.
func readAV1Header(header []byte) (*tile, bool) {
	r := bitstream.New(header)
	profile := r.Bits(3)
	r.Skip(1)
	reduced := r.Flag() // as for a still picture
	if reduced {
		r.Skip(5)
	} else {
		skipOperatingPoints(r)
	}
	widthBits, heightBits := r.Bits(4)+1, r.Bits(4)+1
	t := &tile{coded: image.Pt(r.Bits(widthBits)+1, r.Bits(heightBits)+1), codes: unspecifiedCodes}
	if !reduced && r.Flag() { // frames have numbers
		r.Skip(7)
	}
	r.Skip(3)
	if !reduced {
		skipInterTools(r)
	}
	r.Skip(3)
	t.readAV1Colour(r, profile)
	return t, !r.Overrun()
}

func skipInterTools(r *bitstream.Reader) {
	r.Skip(4)
	orderHints := r.Flag()
	if orderHints {
		r.Skip(2)
	}
	// Screen content tools are left to each frame, or else forced on or off.
	eachFrame := r.Flag()
	if eachFrame || r.Flag() {
		if !r.Flag() {
			r.Skip(1)
		}
	}
	if orderHints {
		r.Skip(3)
	}
}

// readAV1Colour follows section 5.5.2.
func (t *tile) readAV1Colour(r *bitstream.Reader, profile int) {
	const high, professional = 1, 2
	t.depth = 8 + 2*r.Bits(1)
	if profile == professional && t.depth > 8 {
		t.depth += 2 * r.Bits(1)
	}
	t.grey = profile != high && r.Flag()
	if r.Flag() {
		t.read(r, 8)
	}
	srgb := codes{primaries: 1, transfer: 13, matrix: matrixGBR}
	t.subsampled = t.grey || t.matrix != matrixGBR // only that matrix needs it known
	t.fullRange = t.codes == srgb && !t.grey || r.Flag()
}

func skipOperatingPoints(r *bitstream.Reader) {
	delayBits := 0
	if r.Flag() { // timing
		r.Skip(64)
		if r.Flag() {
			zeros := bits.LeadingZeros32(uint32(r.Peek(32)))
			r.Skip(2*zeros + 1) // a number of varying length
		}
		if r.Flag() { // a decoder model
			delayBits = r.Bits(5) + 1
			r.Skip(32 + 5 + 5)
		}
	}
	displayDelays := r.Flag()
	for range r.Bits(5) + 1 {
		r.Skip(12)
		if r.Bits(5) > 7 {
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
