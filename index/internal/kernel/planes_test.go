package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

func TestPlaneLoopsEqualTheirTwins(t *testing.T) {
	const side = 5
	loops := map[string]func(p [][]float32, wide func(extra int) []float32){
		"Subtract": func(p [][]float32, _ func(int) []float32) { Subtract(p[0], p[1], p[2], p[3]) },
		"Soften":   func(p [][]float32, _ func(int) []float32) { Soften(p[0], 0.7) },
		"Smooth":   func(p [][]float32, _ func(int) []float32) { Smooth(p[0], (*[5][]float32)(p[1:]), 0.3, 0.24, 0.11) },
		"Locate": func(p [][]float32, _ func(int) []float32) {
			Locate(p[0], p[1], p[2], p[3], p[4], Axis{3.1, -0.7, 2, 1, 4.99}, 1000)
		},
		"Blend": func(p [][]float32, _ func(int) []float32) { Blend(p[0], (*[4][]float32)(p[1:]), p[5], p[6]) },
		"Contrasts": func(p [][]float32, wide func(int) []float32) {
			Contrasts(p[0], p[1], p[2], wide(2), p[3], p[4], p[5], 0.7)
		},
		"FitTerms": func(p [][]float32, wide func(int) []float32) {
			FitTerms((*[FitTermCount][]float32)(p), wide(2*side), wide(2*side), side, 13, 0.5)
		},
		"Bends": func(p [][]float32, _ func(int) []float32) { Bends(p[0], p[1], (*[5][]float32)(p[2:])) },
		"Sobel": func(p [][]float32, wide func(int) []float32) {
			Sobel(p[0], p[1], wide(2*side+2), side, &Flatness{p[2], p[3], p[4], 4, -0.5, 0.8})
		},
		"SlopeProducts": func(p [][]float32, _ func(int) []float32) {
			sums := [3][3][]float32{[3][]float32(p), [3][]float32(p[3:]), [3][]float32(p[6:])}
			SlopeProducts(&sums, Slopes{p[9], p[10], 0.3}, Slopes{p[11], p[12], 1.7})
		},
	}
	defer func(was set) { active = was }(active)
	for name, loop := range loops {
		for n := PlaneLanes; n <= 12*PlaneLanes; n += PlaneLanes {
			results := func(s set, run bool) []float32 {
				rng := rand.New(rand.NewPCG(uint64(n), 1))
				wide := func(extra int) []float32 {
					plane := unsafe.Slice((*float32)(unsafe.Pointer(&fenced(t, 4*(n+extra), n%16 == 0)[0])), n+extra)
					for i := range plane {
						plane[i] = float32(rng.NormFloat64())
					}
					return plane
				}
				planes := make([][]float32, 13)
				for i := range planes {
					planes[i] = wide(0)
				}
				if active = s; run {
					loop(planes, wide)
				}
				return slices.Concat(planes...)
			}
			want := results(portable, true)
			if slices.Equal(want, results(portable, false)) {
				t.Errorf("%s changes nothing", name)
			}
			for _, s := range supported() {
				if !slices.Equal(results(s, true), want) {
					t.Errorf("%s differs on %s, with %d samples", name, s, n)
				}
			}
		}
	}
}
