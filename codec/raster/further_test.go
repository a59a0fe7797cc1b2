package raster_test

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

// The kinds of picture in the Multi-Picture Format.
const (
	undefined = 0x000000
	preview   = 0x010002
	disparity = 0x020002
	gainMap   = 0x050000
)

// mpo returns a JPEG file with further pictures of one kind.
func mpo(first []byte, kind uint32, further ...[]byte) []byte {
	const primary, tagEntries, indexAt, headSize = 0x030000, 0xb002, 10, 26
	entries := slices.Concat(le.AppendUint32(nil, primary), make([]byte, 12))
	offset := len(first) + 8 + headSize + 16*(1+len(further)) - indexAt
	for _, picture := range further {
		entries = le.AppendUint32(le.AppendUint32(le.AppendUint32(entries, kind), uint32(len(picture))), uint32(offset))
		entries = le.AppendUint32(entries, 0)
		offset += len(picture)
	}
	index := le.AppendUint16(le.AppendUint16([]byte("MPF\x00II*\x00\x08\x00\x00\x00\x01\x00"), tagEntries), 7)
	index = le.AppendUint32(le.AppendUint32(le.AppendUint32(index, uint32(len(entries))), headSize), 0)
	return slices.Concat(imagetest.WithSegment(first, 0xe2, append(index, entries...)), slices.Concat(further...))
}

func scene(seed uint64, side int) []byte {
	return imagetest.JPEG(imagetest.Scene(seed, side, side), 80)
}

func TestFurtherPicturesCount(t *testing.T) {
	first, second, third := scene(1, 64), scene(2, 64), scene(3, 64)
	commented := imagetest.WithSegment(third, 0xfe, []byte("the right eye"))
	for _, kind := range []uint32{undefined, disparity} {
		rastertest.Animations(t, mpo(first, kind, second, third), mpo(first, kind, second, scene(4, 64)), mpo(first, kind, second, commented))
	}
	whole := mpo(first, disparity, second)
	if a, b := rastertest.Decode(t, whole), rastertest.Decode(t, whole[:len(whole)-100]); b.Frames != 2 || a.LaterFrames == b.LaterFrames {
		t.Errorf("with its second picture cut off, a file has %d frames and the digest %x of %x", b.Frames, b.LaterFrames, a.LaterFrames)
	}
}

func TestPicturesThatServeTheFirstDoNotCount(t *testing.T) {
	first, small := scene(1, 64), scene(1, 32)
	grey := image.NewGray(image.Rect(0, 0, 32, 32))
	draw.Draw(grey, grey.Rect, imagetest.Scene(1, 32, 32), image.Point{}, draw.Src)
	stereo := mpo(first, disparity, small)
	described := func(text string) []byte {
		return imagetest.WithSegment(first, 0xe1, []byte("http://ns.adobe.com/xap/1.0/\x00"+text))
	}
	for name, data := range map[string][]byte{
		"a preview":             mpo(first, preview, small),
		"a gain map":            mpo(first, gainMap, small),
		"a grey map":            mpo(first, undefined, greyJPEG(t, grey)),
		"Apple's map":           mpo(first, undefined, described(`xmlns:apdi="http://ns.apple.com/pixeldatainfo/1.0/"`)),
		"Android's gain map":    mpo(first, undefined, described(`hdrgm:GainMapMax="2.3"`)),
		"ISO's gain map":        mpo(first, undefined, imagetest.WithSegment(small, 0xe2, append([]byte("urn:iso:std:iso:ts:21496:-1\x00"), make([]byte, 61)...))),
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
