package frame

import (
	"bytes"
	"slices"
	"testing"
)

var testMagic = Magic{1, 2, 3, 4, 5, 6, 7, 8}

func TestEveryFlipOfAFrameIsSeen(t *testing.T) {
	name, body := []byte("name"), []byte("the body")
	encoded := testMagic.Encode(New(name, body))
	if got, ok := testMagic.Open(encoded, name); !ok || !bytes.Equal(got, body) {
		t.Fatalf("got %q, %v", got, ok)
	}
	if _, ok := testMagic.Open(encoded, []byte("other")); ok {
		t.Error("a frame passes for another")
	}
	for at := range encoded {
		damaged := bytes.Clone(encoded)
		damaged[at] ^= 0x10
		if _, ok := testMagic.Open(damaged, name); ok {
			t.Errorf("a flip at %d passes", at)
		}
		intact := 0
		for _, f := range testMagic.Carve(slices.Concat(encoded, damaged, []byte("between"), encoded)) {
			if f.Intact() {
				intact++
			}
		}
		if intact != 2 {
			t.Errorf("a flip at %d leaves %d of its 2 neighbours", at, intact)
		}
	}
}
