package holdings

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
)

var (
	scene     = imagetest.Scene(1, 48, 32)
	plainJPEG = imagetest.JPEG(scene, 90)
	plainPNG  = imagetest.PNG(scene)
	shot      = imagetest.Shot{Orientation: 6, Camera: "Camera 1", Date: "2020:06:01 12:00:00", Latitude: 50}
	recorded  = []Kind{Date, Place, Camera}
)

func keywords(words ...string) string {
	return "<dc:subject><rdf:Bag><rdf:li>" + strings.Join(words, "</rdf:li><rdf:li>") + "</rdf:li></rdf:Bag></dc:subject>"
}

func withIPTC(records string) []byte {
	head := binary.BigEndian.AppendUint32([]byte("Photoshop 3.0\x008BIM\x04\x04\x00\x00"), uint32(len(records)))
	return imagetest.WithSegment(plainJPEG, 0xed, append(head, records...))
}

func tiffWith(id uint16, value []byte) []byte {
	return append(oneField(id, typeUndefined, uint32(len(value)), oneFieldSize), value...)
}

func withEXIF(block []byte) []byte {
	return imagetest.WithSegment(plainJPEG, markerApp0+1, append([]byte(exifPrefix), block...))
}

func box(name string, parts ...string) string {
	body := strings.Join(parts, "")
	return string(binary.BigEndian.AppendUint32(nil, uint32(8+len(body)))) + name + body
}

// heifWith returns a file of a main picture and a second item.
func heifWith(kind, data, properties string) []byte {
	const version0, version1, version2 = "\x00\x00\x00\x00", "\x01\x00\x00\x00", "\x02\x00\x00\x00"
	length := string(binary.BigEndian.AppendUint32(nil, uint32(len(data))))
	return []byte(box("ftyp", "heic") + box("meta", version0, box("pitm", version0, "\x00\x01"),
		box("iinf", version0, "\x00\x02", box("infe", version2, "\x00\x01\x00\x00hvc1"), box("infe", version2, "\x00\x02\x00\x00", kind)),
		box("iloc", version1, "\x04\x00\x00\x01", "\x00\x02\x00\x01\x00\x00\x00\x01", length), box("idat", data), box("iprp", properties)))
}

func webpWith(name string, body []byte) []byte {
	chunk := append(binary.LittleEndian.AppendUint32([]byte("WEBP"+name), uint32(len(body))), body...)
	return append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(chunk))), chunk...)
}

func deflated(text []byte) []byte {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(text)
	_ = w.Close()
	return packed.Bytes()
}

type example struct {
	name string
	file []byte
	want []Kind
}

func examples() []example {
	plainGIF := imagetest.GIF(scene)
	return []example{
		{"plain JPEG", plainJPEG, nil},
		{"plain PNG", plainPNG, nil},
		{"plain GIF", plainGIF, nil},
		{"padding", slices.Concat(plainJPEG, make([]byte, 9)), nil},
		{"only an orientation", imagetest.Shot{Orientation: 3}.In(plainJPEG), nil},
		{"an encoder's comment", imagetest.WithSegment(plainJPEG, markerComment, []byte("Lavc58.1")), nil},
		{"no stars", imagetest.WithXMP(plainJPEG, "<xmp:Rating>0</xmp:Rating><xmp:CreatorTool>x</xmp:CreatorTool>"), nil},
		{"JPEG", shot.In(plainJPEG), recorded},
		{"PNG", shot.In(plainPNG), recorded},
		{"TIFF", shot.EXIF(), recorded},
		{"WebP", webpWith("EXIF", shot.EXIF()), recorded},
		{"HEIC", heifWith("Exif", "\x00\x00\x00\x00"+string(shot.EXIF()), ""), recorded},
		{"ImageMagick's PNG", imagetest.WithChunk(plainPNG, "tEXt", fmt.Appendf(nil, "Raw profile type exif\x00\nexif\n9\n%x", shot.EXIF())), recorded},
		{"a comment", imagetest.WithSegment(plainJPEG, markerComment, []byte("Our dog")), []Kind{Caption}},
		{"a GIF's comment", slices.Concat(plainGIF[:len(plainGIF)-1], []byte("\x21\xfe\x03dog\x00;")), []Kind{Caption}},
		{"packed text", imagetest.WithChunk(plainPNG, "zTXt", append([]byte("Title\x00\x00"), deflated([]byte("dog"))...)), []Kind{Caption}},
		{"XMP", imagetest.WithXMP(plainPNG, "<xmp:Rating>4</xmp:Rating>"+keywords("dog")), []Kind{Rating, Keywords}},
		{"a structure", imagetest.WithXMP(plainJPEG, `<my:Faces><rdf:Description my:Name="Ann"/></my:Faces>`), []Kind{Notes}},
		{"the only date", imagetest.WithXMP(plainJPEG, "<xmp:ModifyDate>2001-02-03</xmp:ModifyDate>"), []Kind{Date}},
		{"IPTC", withIPTC("\x1c\x02\x19\x00\x03dog\x1c\x02\x50\x00\x03Ann"), []Kind{Keywords, Credit}},
		{"layers", tiffWith(fieldLayers, make([]byte, 100_000)), []Kind{Layers}},
		{"a maker's note", withEXIF(tiffWith(fieldMakerNote, []byte("\x01\x02\x03\x04\x05"))), []Kind{Camera}},
		{"a motion photo", slices.Concat(plainJPEG, []byte(box("ftyp", "mp42")+box("moov"))), []Kind{Film}},
		{"a second picture", slices.Concat(plainJPEG, plainJPEG), []Kind{Pictures}},
		{"a gain map", heifWith("hvc1", "map", "urn:com:apple:photo:2020:aux:hdrgainmap"), []Kind{GainMap}},
		{"a depth map", heifWith("hvc1", "map", "urn:mpeg:hevc:2015:auxid:2"), []Kind{DepthMap}},
		{"an animation", webpWith("ANMF", []byte("frame")), []Kind{Pictures}},
		{"an unknown segment", imagetest.WithSegment(plainJPEG, 0xe7, []byte("thermal")), []Kind{Unread}},
		{"an unknown chunk", imagetest.WithChunk(plainPNG, "prVt", []byte("x")), []Kind{Unread}},
		{"an archive behind", slices.Concat(plainPNG, []byte("PK\x03\x04")), []Kind{Unread}},
		{"EXIF cut off", withEXIF(shot.EXIF()[:40]), []Kind{Unread}},
		{"broken XMP", imagetest.WithXMP(plainJPEG, "<dc:title>"), []Kind{Unread}},
		{"too much text", imagetest.WithChunk(plainPNG, "zTXt", append([]byte("Title\x00\x00"), deflated(make([]byte, 2*maxParsed))...)), []Kind{Unread}},
		{"an unknown format", []byte("FUJIFILMCCD-RAW"), []Kind{Unread}},
	}
}

func TestKinds(t *testing.T) {
	for _, e := range examples() {
		if got := read(e.file).Kinds(); !slices.Equal(got, e.want) {
			t.Errorf("%s holds %q, want %q", e.name, got, e.want)
		}
	}
}

func TestBeyond(t *testing.T) {
	later := shot
	later.Date = "2020:06:01 12:00:01"
	var many []string
	for i := range 2 * maxItems {
		many = append(many, strconv.Itoa(i))
	}
	tagged := func(words ...string) []byte { return imagetest.WithXMP(plainJPEG, keywords(words...)) }
	captioned := func(caption string) []byte { return imagetest.Shot{Caption: caption}.In(plainJPEG) }
	for name, c := range map[string]struct {
		a, b []byte
		want []Kind
	}{
		"another format":    {shot.In(plainJPEG), shot.In(plainPNG), nil},
		"another date":      {shot.In(plainJPEG), later.In(plainJPEG), []Kind{Date}},
		"a date in XMP":     {imagetest.WithXMP(plainJPEG, "<xmp:CreateDate>2020-06-01T12:00:00</xmp:CreateDate>"), shot.In(plainJPEG), nil},
		"fewer keywords":    {tagged("dog"), tagged("cat", "dog"), nil},
		"more keywords":     {tagged("cat", "dog"), tagged("dog"), []Kind{Keywords}},
		"one more of many":  {tagged(many...), tagged(many[1:]...), []Kind{Keywords}},
		"keywords in IPTC":  {withIPTC("\x1c\x02\x19\x00\x03dog"), tagged("dog"), nil},
		"captions in GBK":   {captioned("\xb9\xb7"), captioned("\xc3\xa8\xb9"), []Kind{Caption, Notes}},
		"other broken EXIF": {withEXIF(shot.EXIF()[:40]), withEXIF(shot.EXIF()[:41]), []Kind{Unread}},
	} {
		if got := read(c.a).Beyond(read(c.b)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOrientation(t *testing.T) {
	for want, file := range map[int][]byte{0: plainJPEG, 6: shot.In(plainJPEG), 1: imagetest.Shot{Orientation: 1}.In(plainPNG)} {
		if got := Read(file).Orientation; got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range examples() {
		f.Add(e.file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		h := read(file)
		decoded, err := Decode(h.Append(nil))
		if err != nil || !reflect.DeepEqual(decoded, h) || len(h.items) > maxItems || h.Beyond(read(file)) != nil {
			t.Errorf("%v came back as %v, %v", h, decoded, err)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(Read(shot.In(plainJPEG)).Append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		h, err := Decode(data)
		if err != nil {
			return
		}
		again, err := Decode(h.Append(nil))
		if err != nil || !reflect.DeepEqual(again, h) {
			t.Errorf("%v came back as %v, %v", h, again, err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	file := imagetest.JPEG(imagetest.Scene(1, 500, 375), 85)
	for name, file := range map[string][]byte{"bare": file, "EXIF": shot.In(file)} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Read(file)
			}
		})
	}
}
