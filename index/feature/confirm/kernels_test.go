package confirm

import (
	"image"
	"math/rand/v2"
	"testing"
)

// randomPlane favours the extremes, where a lane would overflow.
func randomPlane(rng *rand.Rand, w, h int) plane {
	p := newPlane(w, h)
	bias := rng.IntN(1200) - 900
	for i := range p.pix {
		p.pix[i] = uint8(min(max(bias+rng.IntN(900), 0), 255))
	}
	return p
}

func (p plane) at(x, y int) int { return int(p.row(y)[min(x, p.w-1)]) }

func (p plane) square(x, y int) int {
	return p.at(x, y) + p.at(x+1, y) + p.at(x, y+1) + p.at(x+1, y+1)
}

// The loops that work on eight pixels at once equal plain ones.
func TestKernelsMatchPlainLoops(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		w, h := 1+rng.IntN(35), 1+rng.IntN(20)
		a, b := randomPlane(rng, w, h), randomPlane(rng, w, h)

		halved := a.halved()
		for i, got := range halved.pix {
			if want := (a.square(i%halved.w*2, i/halved.w*2) + 2) / 4; int(got) != want {
				t.Fatalf("%dx%d: halved pixel %d is %d, want %d", w, h, i, got, want)
			}
		}

		g := measure(a, b)
		for i, got := range g.cells {
			if want := plainCell(a, b, g.bounds(i).Min); got != want {
				t.Fatalf("%dx%d: cell %d is %+v, want %+v", w, h, i, got, want)
			}
		}

		step := 1 + 3*rng.Float64()
		along := axis{(step - 1) / 2, step}
		s := resizing{filter: filters[rng.IntN(len(filters))], x: along, y: along}.sampler(image.Pt(w, h), image.Rect(0, 0, 1+w/2, 1+h/2))
		source := a.crop(s.source)
		for i, got := range s.resize(source).pix {
			across, down := s.across[i%len(s.across)], s.down[i/len(s.across)]
			sum := 1 << (2*weightBits - 1)
			for y, wy := range down.weights {
				for x, wx := range across.weights {
					sum += int(wx) * int(wy) * source.at(across.start+x, down.start+y)
				}
			}
			if want := min(max(sum>>(2*weightBits), 0), 255); int(got) != want {
				t.Fatalf("%dx%d: resized pixel %d is %d, want %d", w, h, i, got, want)
			}
		}
	}
}

func plainCell(a, b plane, at image.Point) cell {
	diff := func(x, y int) int {
		if !image.Pt(x, y).In(image.Rect(0, 0, a.w, a.h)) {
			return 0
		}
		return a.at(x, y) - b.at(x, y)
	}
	var peak, sumA, sumB, hiA, hiB int
	loA, loB := 1020, 1020
	for y := at.Y; y < at.Y+cellSide; y++ {
		for x := at.X; x < at.X+cellSide; x++ {
			across := func(y int) int { return diff(x-1, y) + 2*diff(x, y) + diff(x+1, y) }
			peak = max(peak, abs(across(y-1)+2*across(y)+across(y+1)))
			if x%2 == 0 && y%2 == 0 {
				p := a.square(x, y)
				q := p - diff(x, y) - diff(x+1, y) - diff(x, y+1) - diff(x+1, y+1)
				sumA, loA, hiA = sumA+p, min(loA, p), max(hiA, p)
				sumB, loB, hiB = sumB+q, min(loB, q), max(hiB, q)
			}
		}
	}
	return cell{int16(peak * 4), int16(sumA), int16(sumB), int16((hiA - loA) * 16), int16((hiB - loB) * 16)}
}
