package heif

import (
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
)

func openHEVC(it *item, size image.Point, colour []byte) (tile, error) {
	config := it.properties.Find("hvcC")
	s, err := readSequence(config)
	if err != nil {
		return tile{}, err
	}
	if colour != nil {
		s.matrix, s.fullRange = int(be.Uint16(colour[8:])), colour[10]&0x80 != 0
	}
	if size.X > s.size.X || size.Y > s.size.Y {
		return tile{}, fault.Damaged("the picture is smaller than declared")
	}
	planes := int64([...]int{3, 3, 4, 6}[s.chromaFormat] * ((s.depth + 7) / 8)) // in half bytes for each pixel
	return tile{
		size: s.size, coded: s.coded,
		memory: baseMemory + (16+2*planes)*int64(s.coded.X+64)*int64(s.coded.Y+64),
		decode: func(in *sandbox, dst []uint8, stride int) error {
			return s.decode(in, dst, stride, wrap("heic", it, s.size, bmff.Boxes{{Kind: "hvcC", Body: config}, {Kind: "colr", Body: []byte(identity)}}))
		},
	}, nil
}

// identity declares that the planes are full-range green, blue and red, so that
// libheif interleaves them unchanged. Left to itself it converts to RGB and back.
const identity = "nclx\x00\x02\x00\x02\x00\x00\x80"

func (s *sequence) decode(in *sandbox, dst []uint8, stride int, file []byte) error {
	outStride := (4*max(s.size.X, 64) + 15) &^ 15 // as libheif pads its rows
	_, out, err := in.decode(libheif, 1, file, outStride*s.size.Y)
	if err != nil {
		return err
	}
	matrix := s.toRGB()
	for y := range s.size.Y {
		row, src := dst[y*stride:][:4*s.size.X], out[y*outStride:]
		for i := 0; i < len(row); i += 4 {
			d, p := row[i:i+4:i+4], src[i:i+4:i+4]
			if d[0], d[1], d[2], d[3] = p[1], p[2], p[0], 255; s.chromaFormat == 0 {
				d[1], d[2] = 128, 128
			}
		}
		matrix.ToRGB(row, 4)
	}
	return nil
}

// toRGB returns the matrix that ITU-T H.273 gives the number.
func (s *sequence) toRGB() pixels.Matrix {
	switch {
	case s.matrix == 0 && s.chromaFormat == 3:
		return pixels.GBR
	case s.matrix == 1:
		return pixels.NewMatrix(2126, 722, s.fullRange)
	case s.matrix == 9 || s.matrix == 10:
		return pixels.NewMatrix(2627, 593, s.fullRange)
	}
	return pixels.BT601(s.fullRange)
}
