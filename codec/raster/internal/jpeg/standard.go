package jpeg

import (
	"bytes"
	"image"
	"image/jpeg"
	"sync"
)

// standardTables returns a segment that defines the Huffman tables of T.81 annex K,
// which Motion JPEG frames use without stating them. They are the only tables
// that the standard library's encoder writes.
var standardTables = sync.OnceValue(func() []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // writing to memory cannot fail
	for data := file.Bytes()[2:]; ; {
		marker, body, rest, _ := nextSegment(data)
		if data = rest; marker == dht || marker == endOfFile {
			return body
		}
	}
})
