package heif

import (
	"bytes"
	"image"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

// coded returns the primary item of a file, with only its size and its configuration.
func coded(t testing.TB, path string) *item {
	t.Helper()
	c, err := readContainer(rastertest.Read(t, path))
	if err != nil {
		t.Fatal(err)
	}
	it := c.primary
	if it.kind == "grid" {
		it = it.inputs[0]
	}
	it.properties = slices.DeleteFunc(it.properties, func(p bmff.Box) bool {
		return p.Kind != "ispe" && p.Kind != "hvcC" && p.Kind != "av1C"
	})
	return it
}

func with(it *item, properties ...bmff.Box) *item {
	changed := *it
	changed.properties = slices.Concat(it.properties, properties)
	return &changed
}

func words(values ...int) (out []byte) {
	for _, v := range values {
		out = be.AppendUint32(out, uint32(v))
	}
	return out
}

func shorts(values ...int) (out []byte) {
	for _, v := range values {
		out = be.AppendUint16(out, uint16(v))
	}
	return out
}

func box(kind string, parts ...[]byte) []byte {
	body := bytes.Join(parts, nil)
	return slices.Concat(words(8+len(body)), []byte(kind), body)
}

// gridOf returns a picture of the given size that repeats a tile.
func gridOf(tile *item, columns, rows int, size image.Point) *item {
	it := &item{kind: "grid", extents: [][]byte{append([]byte{0, 0, byte(rows - 1), byte(columns - 1)}, shorts(size.X, size.Y)...)}}
	it.properties = bmff.Boxes{{Kind: "ispe", Body: words(0, size.X, size.Y)}}
	for range columns * rows {
		it.inputs = append(it.inputs, with(tile))
	}
	return it
}

// build returns a file of a picture, its tiles and any thumbnails.
func build(primary *item, thumbnails ...*item) []byte {
	items := append([]*item{primary}, primary.inputs...)
	var references, infos, properties, links, places, data []byte
	if n := len(primary.inputs); n > 0 {
		tiles := shorts(1, n)
		for i := range n {
			tiles = append(tiles, shorts(2+i)...)
		}
		references = box("dimg", tiles)
	}
	for _, thumbnail := range thumbnails {
		items = append(items, thumbnail)
		references = append(references, box("thmb", shorts(len(items), 1, 1))...)
	}
	count := 0
	for i, it := range items {
		infos = append(infos, box("infe", words(2<<24), shorts(1+i, 0), []byte(it.kind+"\x00"))...)
		links = append(append(links, shorts(1+i)...), byte(len(it.properties)))
		for _, p := range it.properties {
			count++
			properties = append(properties, box(p.Kind, p.Body)...)
			links = append(links, shorts(count)...)
		}
		const inline = 1
		places = slices.Concat(places, shorts(1+i, inline, 0, 1), words(len(data), int(it.size())))
		data = append(data, it.data()...)
	}
	return append(box("ftyp", []byte("heic\x00\x00\x00\x00mif1")), box("meta", words(0),
		box("pitm", words(0), shorts(1)),
		box("iinf", words(0), shorts(len(items)), infos),
		box("iref", words(0), references),
		box("iprp", box("ipco", properties), box("ipma", words(1, len(items)), links)),
		box("iloc", words(1<<24), shorts(0x4400, len(items)), places),
		box("idat", data))...)
}
