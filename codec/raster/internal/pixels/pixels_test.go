package pixels

import (
	"bytes"
	"math"
	"testing"
)

func TestPremultiplyRounds(t *testing.T) {
	for i := range 1 << 16 {
		v, alpha := uint8(i), uint8(i>>8)
		exact := func(v uint8) uint8 { return uint8(math.Round(float64(v) * float64(alpha) / 255)) }
		row := []uint8{v, ^v, v / 2, alpha}
		if got := Premultiply(row, row, RGBA); !bytes.Equal(got, []uint8{exact(v), exact(^v), exact(v / 2), alpha}) || Mul(v, alpha) != exact(v) {
			t.Fatalf("%d times %d gives %v and %d", v, alpha, got, Mul(v, alpha))
		}
	}
}

func TestMatricesInvertTheirDefinition(t *testing.T) {
	for _, k := range [][2]float64{{2990, 1140}, {2126, 722}, {2627, 593}} {
		for _, full := range []bool{true, false} {
			black, lumaSpan, chromaSpan := 16.0, 219.0/255, 224.0/255
			if full {
				black, lumaSpan, chromaSpan = 0, 1, 1
			}
			kr, kb, m := k[0]/10000, k[1]/10000, NewMatrix(int64(k[0]), int64(k[1]), full)
			for _, c := range [][3]float64{{0, 0, 0}, {255, 255, 255}, {250, 10, 30}, {20, 240, 90}, {5, 60, 245}} {
				y := kr*c[0] + (1-kr-kb)*c[1] + kb*c[2]
				row := []uint8{
					uint8(black + y*lumaSpan + 0.5),
					uint8(128.5 + (c[2]-y)/(2-2*kb)*chromaSpan), uint8(128.5 + (c[0]-y)/(2-2*kr)*chromaSpan),
				}
				m.ToRGB(row, 3)
				for i, v := range row {
					if math.Abs(float64(v)-c[i]) > 2 {
						t.Errorf("weights %v, full range %t: %v comes back as %v", k, full, c, row)
					}
				}
			}
		}
	}
	row := []uint8{'g', 'b', 'r', 'a'}
	if GBR.ToRGB(row, 4); string(row) != "rgba" {
		t.Errorf("GBR gives %q", row)
	}
}
