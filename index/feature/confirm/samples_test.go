package confirm_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
)

// deep returns the green of a scene as 16-bit grey.
func deep(seed uint64, value func(v uint16) uint16) *image.Gray16 {
	scene := imagetest.Scene(seed, 120, 90)
	out := image.NewGray16(scene.Rect)
	for i := range len(out.Pix) / 2 {
		out.SetGray16(i%120, i/120, color.Gray16{value(uint16(scene.Pix[4*i+1]))})
	}
	return out
}

func shallow(seed uint64, value func(v uint8) uint8) *image.Gray {
	scene := imagetest.Scene(seed, 120, 90)
	out := image.NewGray(scene.Rect)
	for i := range out.Pix {
		out.Pix[i] = value(scene.Pix[4*i+1])
	}
	return out
}

func TestSamplesThatEightBitsHide(t *testing.T) {
	png := imagetest.PNG
	// again gives a file other bytes.
	again := func(file []byte) []byte { return imagetest.WithChunk(file, "tEXt", []byte("a\x00b")) }
	dim := func(seed uint64, offset uint16) []byte {
		return png(deep(seed, func(v uint16) uint16 { return v + offset }))
	}
	mask := func(seed uint64, low, high uint8) *image.Gray {
		return shallow(seed, func(v uint8) uint8 { return low + v/128*(high-low) })
	}
	master := png(deep(1, func(v uint16) uint16 { return 256*v + 100 }))
	plain := shallow(1, func(v uint8) uint8 { return v })
	for name, c := range map[string]struct {
		a, b []byte
		same bool
	}{
		"dim, and again":              {dim(1, 0), again(dim(1, 0)), true},
		"dim, and another":            {dim(1, 0), dim(2, 0), false},
		"dim, and a count higher":     {dim(1, 0), dim(1, 1), false},
		"dim, and what it looks like": {dim(1, 0), imagetest.JPEG(deep(1, func(uint16) uint16 { return 0 }), 90), false},
		"a mask, and again":           {png(mask(1, 0, 1)), again(png(mask(1, 0, 1))), true},
		"a mask, and another":         {png(mask(1, 0, 1)), png(mask(2, 0, 1)), false},
		"a mask, and other labels":    {png(mask(1, 0, 1)), png(mask(1, 1, 2)), false},
		"a mask, and its picture":     {png(mask(1, 0, 1)), imagetest.JPEG(mask(1, 0, 255), 90), false},
		"16 bits, and 8":              {master, png(plain), true},
		"16 bits, and a count off":    {master, png(deep(1, func(v uint16) uint16 { return 256*v + 101 })), false},
		"8 bits, and a level off":     {png(plain), png(shallow(1, func(v uint8) uint8 { return v | 1 })), false},
	} {
		if r := files(t, c.a, c.b); r.Same != c.same {
			t.Errorf("%s: %+v", name, r)
		}
	}
}
