package imagetest

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
)

// Leaves draws a stand-in for a photo with a photo's fine detail: ragged, textured
// shapes of all sizes that hide one another (a "dead leaves" picture). The seed also
// decides how busy, ragged and grainy it is.
func Leaves(seed uint64, width, height int) *image.RGBA {
	rng := rand.New(rand.NewPCG(seed, 7))
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	grain := newGrain(rng)
	unit := math.Sqrt(float64(width * height))
	count := 60 << rng.IntN(6)
	ragged, grainy := 0.7*rng.Float64(), 20+100*rng.Float64()
	for i := range count {
		radius := unit * 0.45 / math.Pow(float64(1+rng.IntN(i+1)), 0.62)
		thin := math.Exp(-2.2 * rng.Float64() * rng.Float64())
		l := leaf{
			shape:  shape{x: rng.Float64() * float64(width), y: rng.Float64() * float64(height), rx: radius, ry: radius * thin},
			ragged: ragged * rng.Float64(), grainy: grainy * rng.Float64(), grainSize: 0.4 + 1.6*rng.Float64(),
		}
		l.slab = rng.IntN(4) == 0
		l.sin, l.cos = math.Sincos(rng.Float64() * 2 * math.Pi)
		l.from = tint(rng)
		shade := 90 * (rng.Float64() - 0.5)
		l.to = [3]float64{l.from[0] + shade, l.from[1] + shade, l.from[2] + shade}
		if i == 0 {
			l.rx, l.ry = float64(4*(width+height)), float64(4*(width+height))
		}
		l.paint(img, grain)
	}
	return img
}

// A leaf is a shape, measured in pixels, with a rough edge and a texture.
type leaf struct {
	shape
	ragged, grainy, grainSize float64
}

func (l leaf) paint(img *image.RGBA, g *grain) {
	reach := math.Hypot(l.rx, l.ry) * (1 + l.ragged)
	box := image.Rect(int(l.x-reach), int(l.y-reach), int(l.x+reach)+1, int(l.y+reach)+1).Intersect(img.Rect)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			dx, dy := float64(x)-l.x, float64(y)-l.y
			u, v := (dx*l.cos+dy*l.sin)/l.rx, (dy*l.cos-dx*l.sin)/l.ry
			distance := math.Sqrt(u*u + v*v)
			if l.slab {
				distance = max(u, -u, v, -v)
			}
			if distance > 1+l.ragged || distance > 1+l.ragged*g.at(l.x+24*u, l.y+24*v) {
				continue
			}
			texture := l.grainy * g.at(l.y+u*l.rx*l.grainSize, l.x+v*math.Sqrt(l.rx*l.ry)*l.grainSize)
			mix := func(c int) uint8 { return uint8(min(max(l.from[c]+(l.to[c]-l.from[c])*(v+1)/2+texture, 0), 255)) }
			img.SetRGBA(x, y, color.RGBA{mix(0), mix(1), mix(2), 255})
		}
	}
}

const grainSide = 256

// A grain is a tile of noise, from about -1 to 1, with as much in each octave.
type grain [grainSide * grainSide]float64

func newGrain(rng *rand.Rand) *grain {
	g := new(grain)
	for cell := 2; cell <= 64; cell *= 2 {
		n := grainSide / cell
		knots := make([]float64, n*n)
		for i := range knots {
			knots[i] = 0.6 * (rng.Float64() - 0.5)
		}
		for i := range g {
			x, y := i%grainSide, i/grainSide
			across, down := float64(x%cell)/float64(cell), float64(y%cell)/float64(cell)
			line := func(row int) float64 { return knots[row*n+x/cell]*(1-across) + knots[row*n+(x/cell+1)%n]*across }
			g[i] += line(y/cell)*(1-down) + line((y/cell+1)%n)*down
		}
	}
	return g
}

func (g *grain) at(x, y float64) float64 {
	return g[int(math.Floor(y))&(grainSide-1)*grainSide+int(math.Floor(x))&(grainSide-1)]
}
