package confirm

import (
	"image"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
)

func TestStepsAreReadInTheirPlaces(t *testing.T) {
	// Quality 50 is table K.1 of ITU-T T.81 as it stands.
	steps, size := readSteps(imagetest.JPEG(imagetest.Scene(1, 24, 16), 50))
	for at, want := range map[int]int32{0: 16, 1: 11, 7: 61, 8: 12, 56: 72, 63: 99} {
		if steps[at] != want*coefficientUnit || size != image.Pt(24, 16) {
			t.Errorf("step %d is %d, want %d; size %v", at, steps[at]/coefficientUnit, want, size)
		}
	}
}

func FuzzSteps(f *testing.F) {
	f.Add(imagetest.JPEG(imagetest.Scene(1, 8, 8), 50))
	f.Fuzz(func(t *testing.T, data []byte) {
		if steps, _ := readSteps(data); steps.total() < 0 {
			t.Errorf("steps %v", steps)
		}
	})
}
