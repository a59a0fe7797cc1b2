package feature

import "sync"

// waveCount is how many cosine waves along each axis a signature draws on.
const waveCount = 8

// A view is a guess at where another picture's frame lies on a sheet.
type view struct{ x, y *extent }

// An extent is a view along one axis. A sheet spans -0.5 to 0.5.
type extent struct {
	centre, length float32
	// waves has a row for each wave over the extent, and a column for each
	// sample of the sheet.
	waves, transposed []float32
}

func newExtent(centre, length float32) *extent {
	// The window softens the ends, which crops and captions disturb the most.
	var at, window [sheetSide]float32
	var total float32
	for i := range at {
		at[i] = ((float32(i)+0.5)/sheetSide-0.5-centre)/length + 0.5
		inside := ramp(mul(min(at[i], 1-at[i]), length*sheetSide), -0.5, 0.5)
		window[i] = mul(inside, sqrt(sqrt(sqrt(max(at[i]*(1-at[i]), 0.002)))))
		total += window[i]
	}
	// All waves but the first ignore a constant, even if the extent is cut off.
	var waves [waveCount][sheetSide]float32
	var means [waveCount]float32
	for k := range waves {
		for i := range at {
			waves[k][i] = cosPi(float32(k) * at[i])
			means[k] += waves[k][i] * window[i] / total
		}
	}
	means[0] = 1 - sqrt(0.5)
	e := &extent{centre: centre, length: length}
	e.waves, e.transposed = table(waveCount, sheetSide, func(k, i int) float32 {
		return (waves[k][i] - means[k]) * window[i] / total
	})
	return e
}

// A crop keeps a width and a height of a frame, about a centre.
type crop struct{ width, height, x, y float32 }

// crops are spaced so that most crops of up to a quarter of each side, and
// central ones of more, are near enough to one of them for the gate.
var crops = [...]crop{
	{0.86, 0.86, 0, 0},
	{0.81, 1, -0.095, 0}, {0.81, 1, 0.095, 0}, {1, 0.81, 0, -0.095}, {1, 0.81, 0, 0.095},
	// Only the first sheet of a picture has views for the rest.
	{0.78, 1, 0, 0}, {1, 0.78, 0, 0}, {0.6, 1, 0, 0}, {1, 0.6, 0, 0},
	{0.72, 0.72, 0, 0},
	{0.8, 0.8, -0.09, -0.09}, {0.8, 0.8, 0.09, -0.09}, {0.8, 0.8, -0.09, 0.09}, {0.8, 0.8, 0.09, 0.09},
}

const mildCrops = 5

// views returns the plain view, then two for each crop: the other picture is
// that crop of this one, or this one is that crop of the other.
var views = sync.OnceValue(func() []view {
	made := map[[2]float32]*extent{}
	extentOf := func(centre, length float32) *extent {
		key := [2]float32{centre, length}
		if made[key] == nil {
			made[key] = newExtent(centre, length)
		}
		return made[key]
	}
	all := []view{{extentOf(0, 1), extentOf(0, 1)}}
	for _, c := range crops {
		all = append(all,
			view{extentOf(c.x, c.width), extentOf(c.y, c.height)},
			view{extentOf(-c.x/c.width, 1/c.width), extentOf(-c.y/c.height, 1/c.height)})
	}
	return all
})

// viewsOf returns the views of a picture's nth sheet.
func viewsOf(n int) []view {
	if n == 0 {
		return views()
	}
	return views()[:1+2*mildCrops]
}
