package pixels

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestPlanesEqualTheirTwins(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	for trial := range 400 {
		n, m := trial%50, RGB+Model(trial/50%2)
		src := make([]uint8, 4*n)
		_, _ = source.Read(src) // it never fails
		for i := 0; trial >= 200 && i < len(src); i++ {
			src[i] = -(src[i] & 1)
		}
		got, want := make([]uint8, 3*n+8), make([]uint8, 3*n+8)
		ToPlanes(got[:n], got[n:], got[2*n:], src[:n*int(m)], m)
		toPlanesGo(want[:n], want[n:], want[2*n:], src, int(m))
		if !bytes.Equal(got, want) {
			t.Fatalf("planes of %v: got %v, want %v", src, got, want)
		}
		matrix := BT601(m == RGB)
		matrix.PlanesToRGB(got, src[:n], src[n:], src[2*n:])
		matrix.toRGBGo(want, src[:n], src[n:], src[2*n:])
		if !bytes.Equal(got, want) {
			t.Fatalf("RGB of %v: got %v, want %v", src, got, want)
		}
	}
}
