package folder

import (
	"bytes"
	"encoding/hex"
	"testing"

	"github.com/axialdb/axialdb/db/internal/frame"
)

func FuzzMarker(f *testing.F) {
	f.Add(Marker{1, frame.Magic{1, 2, 3, 4, 5, 6, 7, 8}}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := parseMarker(data)
		if err == nil && !bytes.Contains(data, hex.AppendEncode(nil, m.Magic[:])) {
			t.Errorf("%x is not in the marker", m.Magic)
		}
	})
}
