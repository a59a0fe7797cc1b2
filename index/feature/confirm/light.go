package confirm

import (
	"image"
	"image/color"
	"math"
)

const maxLight = 1<<13 - 1

// toLight undoes the sRGB curve, and fromLight applies it.
var toLight, fromLight = func() (to [256]int32, from [maxLight + 1]uint8) {
	for i := range to {
		v := float64(i) / 255
		light := v / 12.92
		if v > 0.04045 {
			// The power 2.4 is close to 2 + 1/4 + 1/8 + 1/32, which needs only
			// square roots and so is the same on every CPU.
			v = (v + 0.055) / 1.055
			fourth := math.Sqrt(math.Sqrt(v))
			eighth := math.Sqrt(fourth)
			light = v * v * fourth * eighth * math.Sqrt(math.Sqrt(eighth))
		}
		to[i] = int32(math.Round(light * maxLight))
	}
	value := 0
	for light := range from {
		if value < 255 && int32(2*light) > to[value]+to[value+1] {
			value++
		}
		from[light] = uint8(value)
	}
	return to, from
}()

// resizeLight resamples a picture's colours in linear light, as some editors do.
// That leaves fine detail much brighter than resampling stored values.
func (s sampler) resizeLight(src picture, clips clipping) picture {
	var rgb [3]plane
	for c := range rgb {
		rgb[c] = newPlane(s.source.Dx(), s.source.Dy())
	}
	i := 0
	for y := range src.y.h {
		luma, cb, cr := src.y.row(y), src.cb.row(y), src.cr.row(y)
		for x := range luma {
			rgb[0].pix[i], rgb[1].pix[i], rgb[2].pix[i] = color.YCbCrToRGB(luma[x], cb[x], cr[x])
			i++
		}
	}
	for c, p := range rgb {
		if clips == clipsAcross {
			turned := sampler{s.down, s.across, image.Rect(s.source.Min.Y, s.source.Min.X, s.source.Max.Y, s.source.Max.X)}
			rgb[c] = turned.runLight(p.transposed(), true).transposed()
		} else {
			rgb[c] = s.runLight(p, clips == clipsDown)
		}
	}
	r, g, b := rgb[0].pix, rgb[1].pix, rgb[2].pix
	for i := range r {
		r[i], g[i], b[i] = color.RGBToYCbCr(r[i], g[i], b[i])
	}
	return picture{y: rgb[0], cb: rgb[1], cr: rgb[2]}
}

// runLight resamples one channel of the source.
func (s sampler) runLight(p plane, clip bool) plane {
	return s.run(func(out []int32, rows window) {
		clear(out)
		for i, weight := range rows.weights {
			for x, v := range p.row(rows.start + i) {
				out[x] += weight * toLight[v]
			}
		}
		for x := 0; clip && x < len(out); x++ {
			out[x] = min(max(out[x], 0), maxLight<<weightBits)
		}
	}, fromLight[:])
}
