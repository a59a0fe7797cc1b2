package raster_test

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

func scene(seed uint64, side int) []byte {
	return imagetest.JPEG(imagetest.Scene(seed, side, side), 80)
}

func TestFurtherPicturesCount(t *testing.T) {
	first, second, third := scene(1, 64), scene(2, 64), scene(3, 64)
	commented := imagetest.WithSegment(third, 0xfe, []byte("the right eye"))
	for _, kind := range []uint32{imagetest.MPOUndefined, imagetest.MPOStereo} {
		rastertest.Animations(t, imagetest.MPO(first, kind, second, third), imagetest.MPO(first, kind, second, scene(4, 64)), imagetest.MPO(first, kind, second, commented))
	}
	whole := imagetest.MPO(first, imagetest.MPOStereo, second)
	if a, b := rastertest.Decode(t, whole), rastertest.Decode(t, whole[:len(whole)-100]); b.Frames != 2 || a.LaterFrames == b.LaterFrames {
		t.Errorf("with its second picture cut off, a file has %d frames and the digest %x of %x", b.Frames, b.LaterFrames, a.LaterFrames)
	}
}

func TestPicturesThatServeTheFirstDoNotCount(t *testing.T) {
	first, small := scene(1, 64), scene(1, 32)
	grey := image.NewGray(image.Rect(0, 0, 32, 32))
	draw.Draw(grey, grey.Rect, imagetest.Scene(1, 32, 32), image.Point{}, draw.Src)
	stereo := imagetest.MPO(first, imagetest.MPOStereo, small)
	described := func(text string) []byte {
		return imagetest.WithSegment(first, 0xe1, []byte("http://ns.adobe.com/xap/1.0/\x00"+text))
	}
	for name, data := range map[string][]byte{
		"a preview":             imagetest.MPO(first, imagetest.MPOPreview, small),
		"a gain map":            imagetest.MPO(first, imagetest.MPOGainMap, small),
		"a grey map":            imagetest.MPO(first, imagetest.MPOUndefined, greyJPEG(t, grey)),
		"Apple's map":           imagetest.MPO(first, imagetest.MPOUndefined, described(`xmlns:apdi="http://ns.apple.com/pixeldatainfo/1.0/"`)),
		"Android's gain map":    imagetest.MPO(first, imagetest.MPOUndefined, described(`hdrgm:GainMapMax="2.3"`)),
		"ISO's gain map":        imagetest.MPO(first, imagetest.MPOUndefined, imagetest.WithSegment(small, 0xe2, append([]byte("urn:iso:std:iso:ts:21496:-1\x00"), make([]byte, 61)...))),
		"an index left behind":  stereo[:len(stereo)-len(small)],
		"an index that is junk": imagetest.WithSegment(first, 0xe2, []byte("MPF\x00II*\x00\xff\xff\xff\xff")),
	} {
		if r := rastertest.Decode(t, data); r.Frames != 1 || r.LaterFrames != [16]byte{} {
			t.Errorf("with %s, a file has %d frames and the digest %x", name, r.Frames, r.LaterFrames)
		}
	}
}

func greyJPEG(t *testing.T, img *image.Gray) []byte {
	t.Helper()
	var file bytes.Buffer
	err := jpeg.Encode(&file, img, nil)
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}
