package imagetest

import (
	"image"
	"math"
	"math/rand/v2"
)

func toSample(v float64) uint8 { return uint8(min(max(v+0.5, 0), 255)) }

// toneCurve maps each sample through a curve for its channel.
func toneCurve(curve func(channel int, v float64) float64) editStep {
	return func(img *image.RGBA, _ *rand.Rand) *image.RGBA {
		for channel := range 3 {
			var table [256]uint8
			for v := range table {
				table[v] = toSample(curve(channel, float64(v)))
			}
			for i := channel; i < len(img.Pix); i += 4 {
				img.Pix[i] = table[img.Pix[i]]
			}
		}
		return img
	}
}

func brightenBy(gain float64) editStep { return balanceBy(gain, gain, gain) }

func balanceBy(gains ...float64) editStep {
	return toneCurve(func(channel int, v float64) float64 { return v * gains[channel] })
}

func contrastBy(gain float64) editStep {
	return toneCurve(func(_ int, v float64) float64 { return 128 + (v-128)*gain })
}

func gammaOf(gamma float64) editStep {
	return toneCurve(func(_ int, v float64) float64 { return 255 * math.Pow(v/255, gamma) })
}

func saturateBy(gain float64) editStep {
	return func(img *image.RGBA, _ *rand.Rand) *image.RGBA {
		for p := img.Pix; len(p) > 0; p = p[4:] {
			grey := 0.299*float64(p[0]) + 0.587*float64(p[1]) + 0.114*float64(p[2])
			for c, v := range p[:3] {
				p[c] = toSample(grey + (float64(v)-grey)*gain)
			}
		}
		return img
	}
}

func addNoise(sigma float64) editStep {
	return func(img *image.RGBA, rng *rand.Rand) *image.RGBA {
		for p := img.Pix; len(p) > 0; p = p[4:] {
			noise := rng.NormFloat64() * sigma
			for c, v := range p[:3] {
				p[c] = toSample(float64(v) + noise)
			}
		}
		return img
	}
}

// blurBy is a Gaussian blur whose sigma is a fraction of the long side.
func blurBy(fraction float64) editStep {
	return func(img *image.RGBA, _ *rand.Rand) *image.RGBA {
		sigma := fraction * float64(max(img.Rect.Dx(), img.Rect.Dy()))
		taps := make([]float64, 2*int(3*sigma+1)+1)
		var total float64
		for i := range taps {
			d := float64(i-len(taps)/2) / sigma
			taps[i] = math.Exp(-d * d / 2)
			total += taps[i]
		}
		for i := range taps {
			taps[i] /= total
		}
		return filterAndTranspose(filterAndTranspose(img, taps), taps)
	}
}

// filterAndTranspose filters the rows of an opaque picture into columns.
func filterAndTranspose(img *image.RGBA, taps []float64) *image.RGBA {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	out := image.NewRGBA(image.Rect(0, 0, h, w))
	for y := range h {
		for x := range w {
			var r, g, b float64
			for i, tap := range taps {
				p := img.Pix[img.PixOffset(min(max(x+i-len(taps)/2, 0), w-1), y):]
				r, g, b = r+tap*float64(p[0]), g+tap*float64(p[1]), b+tap*float64(p[2])
			}
			copy(out.Pix[out.PixOffset(y, x):], []uint8{toSample(r), toSample(g), toSample(b), 255})
		}
	}
	return out
}
