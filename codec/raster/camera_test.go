package raster_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

// A tiffBuilder writes a file of directories, from its leaves to its root.
type tiffBuilder struct {
	order binary.AppendByteOrder
	data  []byte
}

// tiffFields gives each tag an int, an []int, or a []byte.
type tiffFields map[int]any

func newTIFFBuilder(start string) *tiffBuilder {
	b := &tiffBuilder{order: le, data: append([]byte(start), make([]byte, 16-len(start))...)}
	if start[0] == 'M' {
		b.order = be
	}
	return b
}

// put appends bytes and returns their offset.
func (b *tiffBuilder) put(data []byte) int {
	b.data = append(b.data, data...)
	return len(b.data) - len(data)
}

func (b *tiffBuilder) words(values ...int) (out []byte) {
	for _, v := range values {
		out = b.order.AppendUint32(out, uint32(v))
	}
	return out
}

// directory appends a directory that links to the next, and returns its offset.
func (b *tiffBuilder) directory(fields tiffFields, next int) int {
	const long, undefined = 4, 7
	out := b.order.AppendUint16(nil, uint16(len(fields)))
	for _, tag := range slices.Sorted(maps.Keys(fields)) {
		kind, count, values := long, 1, []byte(nil)
		switch v := fields[tag].(type) {
		case int:
			values = b.words(v)
		case []int:
			count, values = len(v), b.words(v...)
		case []byte:
			kind, count, values = undefined, len(v), v
		}
		if len(values) > 4 {
			values = b.words(b.put(values))
		}
		out = b.order.AppendUint16(b.order.AppendUint16(out, uint16(tag)), uint16(kind))
		out = slices.Concat(out, b.words(count), values, make([]byte, 4-len(values)))
	}
	return b.put(append(out, b.words(next)...))
}

// finish adds the first directory, and returns the file.
func (b *tiffBuilder) finish(first tiffFields, next int) []byte {
	at := b.directory(first, next)
	copy(b.data[4:], b.words(at))
	return b.data
}

const (
	tagSubfileType, tagMake, tagSubDirectories = 254, 271, 330
	tagJPEGOffset, tagJPEGSize                 = 513, 514
	tagEXIF, tagMakerNote, tagDNGVersion       = 34665, 37500, 50706
	colourFilterArray                          = 32803
	quarterClockwise                           = 6
)

func (b *tiffBuilder) strip(data []byte, fields tiffFields) tiffFields {
	fields[tagOffsets] = b.put(data)
	fields[tagSizes] = len(data)
	return fields
}

func (b *tiffBuilder) embedded(jpeg []byte, fields tiffFields) tiffFields {
	fields[tagJPEGOffset] = b.put(jpeg)
	fields[tagJPEGSize] = len(jpeg)
	return fields
}

func isoBox(kind string, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return slices.Concat(be.AppendUint32(nil, uint32(8+len(body))), []byte(kind), body)
}

// rawFiles returns a file of each make, built as its cameras build them. Each holds
// the preview, which is to be turned a quarter, among other JPEG streams.
func rawFiles(preview []byte) map[string][]byte {
	thumbnail := imagetest.JPEG(imagetest.Scene(7, 16, 12), 50)
	larger := imagetest.JPEG(imagetest.Scene(8, 128, 96), 20)
	lossless := overwrite(larger, find(larger, sof), "\xff\xc3")
	files := map[string][]byte{}

	b := newTIFFBuilder("II*\x00")
	const semanticMask, linearRaw = 0x10004, 34892
	files["DNG"] = b.finish(b.strip(thumbnail, tiffFields{
		tagDNGVersion: []byte{1, 4, 0, 0}, tagSubfileType: 1, tagCompression: 7, tagOrientation: quarterClockwise,
		tagSubDirectories: []int{
			b.directory(b.strip(larger, tiffFields{tagCompression: 7, tagPhotometric: linearRaw}), 0),
			b.directory(b.strip(larger, tiffFields{tagCompression: 7, tagSubfileType: semanticMask}), 0),
			b.directory(b.strip(preview, tiffFields{tagCompression: 7, tagSubfileType: 1, tagPhotometric: 6}), 0),
		},
	}), 0)

	b = newTIFFBuilder("MM\x00*")
	files["NEF"] = b.finish(tiffFields{tagSubfileType: 1, tagOrientation: quarterClockwise, tagSubDirectories: []int{
		b.directory(b.embedded(preview, tiffFields{}), 0),
		b.directory(tiffFields{tagCompression: 34713}, 0),
	}}, 0)

	note := newTIFFBuilder("MM\x00*")
	nikon := note.finish(tiffFields{0x11: note.directory(note.embedded(preview, tiffFields{}), 0)}, 0)
	b = newTIFFBuilder("MM\x00*")
	files["early NEF"] = b.finish(tiffFields{
		tagSubfileType: 1, tagOrientation: quarterClockwise,
		tagSubDirectories: b.directory(tiffFields{tagPhotometric: colourFilterArray}, 0),
		tagEXIF:           b.directory(tiffFields{tagMakerNote: append([]byte("Nikon\x00\x02\x10\x00\x00"), nikon...)}, 0),
	}, 0)

	b = newTIFFBuilder("II*\x00....CR\x02")
	sensor := b.directory(b.strip(lossless, tiffFields{tagCompression: 6}), 0)
	files["CR2"] = b.finish(b.strip(preview, tiffFields{tagCompression: 6, tagOrientation: quarterClockwise}),
		b.directory(b.embedded(thumbnail, tiffFields{}), sensor))

	b = newTIFFBuilder("II*\x00")
	files["ARW"] = b.finish(b.embedded(thumbnail, tiffFields{
		tagOrientation: quarterClockwise, tagSubDirectories: b.directory(tiffFields{tagCompression: 32767}, 0),
	}), b.directory(b.embedded(preview, tiffFields{}), 0))

	for name, start := range map[string]string{"ORF": "OLYMPUS\x00II\x03\x00", "later ORF": "OM SYSTEM\x00\x00\x00II\x04\x00"} {
		const rootSize = 2 + 12 + 4 // of a directory with one field
		note = &tiffBuilder{order: le, data: append([]byte(start), make([]byte, rootSize)...)}
		settings := note.directory(tiffFields{0x101: note.put(preview), 0x102: len(preview)}, 0)
		copy(note.data[len(start):], note.data[note.directory(tiffFields{0x2020: settings}, 0):])
		b = newTIFFBuilder("IIRO")
		files[name] = b.finish(tiffFields{tagOrientation: quarterClockwise, tagEXIF: b.directory(tiffFields{tagMakerNote: note.data}, 0)}, 0)
	}

	b = newTIFFBuilder("IIU\x00")
	files["RW2"] = b.finish(tiffFields{0x2e: preview, tagOrientation: quarterClockwise}, 0)

	turn := tiff(nil, tagOrientation, quarterClockwise)
	tagged := splice(preview, 2, 0, app1([]byte("Exif\x00\x00"), turn))
	b = &tiffBuilder{order: be}
	files["RAF"] = slices.Concat(overwrite(make([]byte, 84), 0, "FUJIFILMCCD-RAW "), b.words(92, len(tagged)), tagged, larger)

	head := isoBox("ftyp", []byte("crx \x00\x00\x00\x01"))
	track := isoBox("stbl", isoBox("stsz", b.words(0, 0, 1, len(preview))), isoBox("co64", b.words(0, 1, 0, len(head)+8)))
	canon := []byte("\x85\xc0\xb6\x87\x82\x0f\x11\xe0\x81\x11\xf4\xce\x46\x2b\x6a\x48")
	files["CR3"] = slices.Concat(head, isoBox("mdat", preview, larger), isoBox("moov",
		isoBox("uuid", canon, isoBox("CMT1", turn), isoBox("THMB", make([]byte, 16), thumbnail)),
		isoBox("trak", isoBox("mdia", isoBox("minf", track)))))
	return files
}

func TestRawIsReadByItsLargestPreview(t *testing.T) {
	preview := imagetest.JPEG(imagetest.Scene(1, 64, 48), 80)
	want := rastertest.Decode(t, splice(preview, 2, 0, app1([]byte("Exif\x00\x00"), tiff(nil, tagOrientation, quarterClockwise))))
	for name, data := range rawFiles(preview) {
		r, err := raster.Decode(data, raster.Limits{})
		if err != nil || r.Format != "raw" || !r.Raw || r.Frames != 1 || image.Pt(r.Width, r.Height) != image.Pt(48, 64) {
			t.Errorf("%s: %v", name, err)
			continue
		}
		rastertest.Near(t, name, rastertest.Of(r), rastertest.Of(want), 0)
		// A smaller preview must not stand in for one that is lost.
		cut := data[:bytes.Index(data, preview[2:])+len(preview)/2]
		if _, err := raster.Decode(cut, raster.Limits{}); !errors.Is(err, raster.ErrDamaged) {
			t.Errorf("%s, cut off: %v", name, err)
		}
	}
}

func TestRawWithoutAPreviewIsRefusedByName(t *testing.T) {
	b := newTIFFBuilder("II*\x00")
	data := b.finish(b.strip(make([]byte, 8), tiffFields{tagWidth: 8, tagHeight: 8, tagDNGVersion: []byte{1, 4, 0, 0}}), 0)
	if _, err := raster.Decode(data, raster.Limits{}); !errors.Is(err, raster.ErrUnsupported) || !strings.Contains(err.Error(), "preview") {
		t.Errorf("got %v", err)
	}
}

func TestACameraMakersPlainTIFFIsNotRaw(t *testing.T) {
	samples := []byte{0, 50, 100, 150, 200, 250}
	thumbnail := imagetest.JPEG(imagetest.Scene(7, 16, 12), 50)
	for _, maker := range []string{"NIKON CORPORATION", "SONY ", "Canon"} {
		full := func(b *tiffBuilder) tiffFields {
			return b.strip(samples, tiffFields{tagWidth: 3, tagHeight: 2, tagDepth: 8, tagMake: []byte(maker)})
		}
		small := func(b *tiffBuilder) tiffFields {
			return b.embedded(thumbnail, tiffFields{tagSubfileType: 1, tagWidth: 16, tagHeight: 12, tagCompression: 6, tagMake: []byte(maker)})
		}
		for _, order := range [][2]func(*tiffBuilder) tiffFields{{full, small}, {small, full}} {
			b := newTIFFBuilder("II*\x00")
			first := order[0](b)
			first[tagSubDirectories] = b.directory(order[1](b), 0)
			data := b.finish(first, 0)
			if r := rastertest.Decode(t, data); r.Raw || r.Format != "tiff" || !bytes.Equal(rastertest.Pixels(t, data)[0], samples) {
				t.Errorf("%s: %+v", maker, r.Facts)
			}
		}
	}
}

func FuzzRaw(f *testing.F) {
	for _, data := range rawFiles(imagetest.JPEG(imagetest.Scene(1, 24, 16), 30)) {
		f.Add(data)
	}
	f.Fuzz(rastertest.Survives)
}
