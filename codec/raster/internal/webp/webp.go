// Package webp reads the WebP container, animated or still, and has
// golang.org/x/image decode its first frame.
package webp

import (
	"bytes"
	"encoding/binary"
	"hash"
	"image"
	"io"

	"golang.org/x/image/webp"

	"github.com/axialdb/axialdb/codec/raster/internal/canvas"
	"github.com/axialdb/axialdb/codec/raster/internal/colour"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/ifd"
	"github.com/axialdb/axialdb/codec/raster/internal/pixels"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// frameHeader is the size of an animation frame's place, size, delay and flags.
const frameHeader = 16

// walk visits each chunk. It reports whether the last one is whole.
func walk(data []byte, visit func(kind string, body []byte)) bool {
	for len(data) >= 8 {
		size := uint64(binary.LittleEndian.Uint32(data[4:]))
		if size > uint64(len(data)-8) {
			return false
		}
		visit(string(data[:4]), data[8:8+size])
		data = data[min(8+size+size%2, uint64(len(data))):]
	}
	return true
}

type file struct {
	screen       image.Point
	bounds       image.Rectangle // of the first frame
	coding       string          // "VP8 " or "VP8L"
	coded, alpha []byte
	frames       int
}

// Open reads the headers of a WebP file.
func Open(data []byte) (*source.File, error) {
	declared := 8 + uint64(binary.LittleEndian.Uint32(data[4:]))
	chunks := data[12:max(min(declared, uint64(len(data))), 12)]
	f, out := new(file), new(source.File)
	var profile []byte
	whole := walk(chunks, func(kind string, body []byte) {
		switch {
		case kind == "VP8X" && len(body) >= 10:
			f.screen = point(body[4:]).Add(image.Pt(1, 1))
		case kind == "ICCP" && profile == nil:
			profile = body
		case kind == "EXIF":
			out.Orientation = ifd.EXIFOrientation(body)
		case kind == "ANMF" && len(body) >= frameHeader:
			if f.frames++; f.frames == 1 {
				f.bounds.Min = point(body).Mul(2)
				walk(body[frameHeader:], f.take)
			}
		default:
			f.take(kind, body)
		}
	})
	// Only the padding of the last chunk may be missing.
	if !whole || declared > uint64(len(data))+1 {
		return nil, fault.ErrCutOff
	}
	if err := f.measure(); err != nil {
		return nil, err
	}
	perPixel := int64(2)
	if f.coding == "VP8L" || f.alpha != nil {
		perPixel = 9
	}
	out.Colour = colour.FromICC(profile, 3)
	out.Lossless = f.coding == "VP8L"
	out.Width, out.Height, out.Paint = f.screen.X, f.screen.Y, f.paint
	out.Memory = source.Fixed(1<<22 + 3*int64(len(f.coded)+len(f.alpha)) + 4*int64(f.screen.X) +
		perPixel*int64(f.bounds.Dx()+16)*int64(f.bounds.Dy()+16))
	if f.frames > 1 {
		out.Later = func(h hash.Hash) (int, error) { return later(h, chunks), nil }
	}
	return out, nil
}

func point(b []byte) image.Point {
	return image.Pt(int(b[0])|int(b[1])<<8|int(b[2])<<16, int(b[3])|int(b[4])<<8|int(b[5])<<16)
}

// take notes a chunk of the first frame.
func (f *file) take(kind string, body []byte) {
	switch {
	case f.coded != nil:
	case kind == "ALPH":
		f.alpha = body
	case kind == "VP8 " || kind == "VP8L":
		f.coding, f.coded = kind, body
	}
}

// measure takes the frame's size from its own header, which is what the decoder
// allocates for.
func (f *file) measure() error {
	if f.coded == nil {
		return fault.Damaged("the file has no picture")
	}
	const headerSize = 10
	head := appendChunk(nil, f.coding, f.coded[:min(len(f.coded), headerSize)])
	config, err := webp.DecodeConfig(container(head))
	if err != nil {
		return err
	}
	f.bounds.Max = f.bounds.Min.Add(image.Pt(config.Width, config.Height))
	if f.screen == (image.Point{}) {
		f.screen = f.bounds.Max
	}
	if f.bounds.Empty() || !f.bounds.In(image.Rectangle{Max: f.screen}) {
		return fault.Damaged("the first frame does not fit the picture")
	}
	return nil
}

func later(h hash.Hash, chunks []byte) int {
	n := -1
	walk(chunks, func(kind string, body []byte) {
		if kind != "ANMF" || len(body) < frameHeader {
			return
		}
		h.Write(body[frameHeader-1 : frameHeader]) // blending and disposal, but not the delay
		if n++; n > 0 {
			h.Write(body[:12])
			h.Write(body[frameHeader:])
		}
	})
	return n
}

func appendChunk(dst []byte, kind string, body []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(append(dst, kind...), uint32(len(body)))
	return append(append(dst, body...), make([]byte, len(body)%2)...)
}

func container(chunks []byte) io.Reader {
	head := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(4+len(chunks)))
	return io.MultiReader(bytes.NewReader(append(head, "WEBP"...)), bytes.NewReader(chunks))
}

// decode wraps the first frame as a still file of its own and decodes that.
func (f *file) decode() (image.Image, error) {
	var chunks []byte
	if f.alpha != nil && f.coding != "VP8L" {
		const hasAlpha = 0x10
		w, h := f.bounds.Dx()-1, f.bounds.Dy()-1
		chunks = appendChunk(chunks, "VP8X", []byte{hasAlpha, 0, 0, 0, byte(w), byte(w >> 8), 0, byte(h), byte(h >> 8), 0})
		chunks = appendChunk(chunks, "ALPH", f.alpha)
	}
	return webp.Decode(container(appendChunk(chunks, f.coding, f.coded)))
}

// paint draws the first frame on a transparent screen.
func (f *file) paint(c *canvas.Canvas) error {
	img, err := f.decode()
	if err != nil {
		return err
	}
	if img, ok := img.(*image.YCbCr); ok && img.Rect.Max == f.screen {
		paintPlanes(c, img)
		return nil
	}
	out, row := c.Rows(pixels.RGBA, f.screen.X, f.screen.Y), make([]byte, 4*f.screen.X)
	inside := row[4*f.bounds.Min.X : 4*f.bounds.Max.X]
	for y := -f.bounds.Min.Y; !out.Done(); y++ {
		if y < 0 || y >= f.bounds.Dy() {
			clear(inside)
			out.Write(row)
			continue
		}
		switch img := img.(type) {
		case *image.NRGBA:
			copy(inside, img.Pix[y*img.Stride:])
		case *image.YCbCr:
			lossyRow(inside, img, y)
		case *image.NYCbCrA:
			lossyRow(inside, &img.YCbCr, y)
			pixels.Spread(inside[3:], img.A[y*img.AStride:], 4, 1, 1)
		}
		out.Write(pixels.Premultiply(row, row, pixels.RGBA))
	}
	return nil
}

var limitedRange = pixels.BT601(false)

// lossyRow fills dst with row y as opaque RGBA, interpolating chroma linearly.
func lossyRow(dst []uint8, img *image.YCbCr, y int) {
	// neighbour returns the second nearest chroma sample to pixel i of n.
	neighbour := func(i, n int) int { return min(max(i/2+i%2*2-1, 0), (n-1)/2) }
	width, near, far := len(dst)/4, y/2*img.CStride, neighbour(y, img.Rect.Dy())*img.CStride
	for x, luma := range img.Y[y*img.YStride:][:width] {
		a, b := x/2, neighbour(x, width)
		mix := func(c []uint8) uint8 {
			return uint8((9*uint(c[near+a]) + 3*(uint(c[near+b])+uint(c[far+a])) + uint(c[far+b]) + 8) / 16)
		}
		p := dst[4*x : 4*x+4 : 4*x+4]
		p[0], p[1], p[2], p[3] = luma, mix(img.Cb), mix(img.Cr), 255
	}
	limitedRange.ToRGB(dst, 4)
}

// paintPlanes draws an opaque lossy picture. Its planes are those of JPEG but
// for their limited range.
func paintPlanes(c *canvas.Canvas, img *image.YCbCr) {
	var luma, chroma [256]uint8
	for v := range int32(256) {
		luma[v] = pixels.Clamp(((v-16)*255 + 219/2) / 219)
		chroma[v] = pixels.Clamp(((v-128)*255 + 128*224 + 224/2) / 224)
	}
	c.Planar(img.Rect.Dx(), img.Rect.Dy())
	x, y := scale.Pixels(img.Rect.Dx()), scale.Pixels(img.Rect.Dy())
	for i, plane := range [][]uint8{img.Y, img.Cb, img.Cr} {
		table, stride := &luma, img.YStride
		if i > 0 {
			table, stride, x.Step, y.Step = &chroma, img.CStride, 2, 2
		}
		for at, v := range plane {
			plane[at] = table[v]
		}
		c.Plane(i, x, y).WriteAll(plane, stride)
	}
}
