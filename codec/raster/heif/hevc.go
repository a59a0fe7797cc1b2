package heif

import (
	"bytes"
	"image"

	"github.com/gen2brain/heic"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
)

func openHEVC(it *item, size image.Point, colour []byte) (tile, error) {
	config := it.properties.find("hvcC")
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
	return tile{
		size: s.size, coded: s.coded,
		memory: runtimeMemory + int64(32*s.sampleSize())*int64(s.coded.X)*int64(s.coded.Y),
		decode: func(dst []uint8, stride int) error { return s.decode(dst, stride, it, config) },
	}, nil
}

func (s *sequence) sampleSize() int { return (s.depth + 7) / 8 }

// decode gets the planes as libheif holds them. The wrapper copies those out one
// after another, but misjudges their strides if they are narrow or deeper than 8
// bits. So the picture is declared wide enough for its luma to hold them all.
func (s *sequence) decode(dst []uint8, stride int, it *item, config []byte) error {
	strideOf := func(width int) int { return (max(width+width%2, 64)*s.sampleSize() + 15) &^ 15 }
	across, down := pixels.Subsampling(s.ratio)
	img := &image.YCbCr{SubsampleRatio: s.ratio, YStride: strideOf(s.size.X), CStride: strideOf((s.size.X + across - 1) / across)}
	lumaSize, chromaSize := img.YStride*s.size.Y, img.CStride*((s.size.Y+down-1)/down)
	total := lumaSize + 2*chromaSize
	out, _ := heic.Decode(bytes.NewReader(wrap("heic", it, total/s.size.Y+1, s.size.Y, boxes{{"hvcC", config}})))
	var planes []uint8
	switch out := out.(type) {
	case *image.YCbCr:
		planes = out.Y
	case *image.Gray:
		planes = out.Pix
	}
	if len(planes) < total {
		return fault.Damaged("the HEVC data does not decode")
	}
	if s.depth > 8 {
		s.narrow(planes[:total], lumaSize)
		img.YStride, img.CStride, lumaSize, chromaSize = img.YStride/2, img.CStride/2, lumaSize/2, chromaSize/2
	}
	img.Y, img.Cb, img.Cr = planes, planes[lumaSize:], planes[lumaSize+chromaSize:]
	if s.grey {
		for i := range img.Cb[:2*chromaSize] {
			img.Cb[i] = 128
		}
	}
	matrix := s.toRGB()
	for y := range s.size.Y {
		matrix.Row(dst[y*stride:][:4*s.size.X], img, y)
	}
	return nil
}

// narrow rounds little-endian samples to 8 bits, in place. Limited-range and
// chroma samples scale by a power of two, full-range luma by the ratio of whites.
func (s *sequence) narrow(planes []uint8, lumaSize int) {
	for i := range len(planes) / 2 {
		v := int32(planes[2*i]) | int32(planes[2*i+1])<<8
		if s.fullRange && 2*i < lumaSize {
			v -= v * (1<<(s.depth-8) - 1) >> s.depth
		}
		planes[i] = pixels.Clamp((v + 1<<(s.depth-9)) >> (s.depth - 8))
	}
}

// toRGB returns the matrix that ITU-T H.273 gives the number.
func (s *sequence) toRGB() pixels.Matrix {
	switch {
	case s.matrix == 0 && !s.grey:
		return pixels.GBR
	case s.matrix == 1:
		return pixels.NewMatrix(2126, 722, s.fullRange)
	case s.matrix == 9 || s.matrix == 10:
		return pixels.NewMatrix(2627, 593, s.fullRange)
	}
	return pixels.BT601(s.fullRange)
}
