package confirm

import "image"

// maxNoise is the noise of the heaviest compression, of which noise is a percentage.
const maxNoise = 100

// A channel tallies how one plane of two pictures differs.
type channel struct {
	tolerance
	history
	size image.Point

	// weights is how much of the detail shows each level of noise.
	weights [maxNoise + 1]int64
	// peaks is the peak that stands out most, for each level of noise that the pair
	// may turn out to have. Those that are tolerated are left out.
	peaks [maxNoise + 1]finding

	patches   finding // the worst mean of four cells
	cellMeans finding // the worst mean of one cell, at one size
	cells     int64
	a, b, d   moments // of each plane's means, and of their difference
	contrast  int64   // the sum over the cells

	regions []texture
}

func newChannel(size image.Point, t tolerance, h history) *channel {
	return &channel{tolerance: t, history: h, size: size, regions: newTextures(size)}
}

// add takes in one tile of both planes, and returns its cells. Leak gives what other
// channels may add to the peak of a cell.
func (c *channel) add(a, b plane, p place, leak func(cell int) int64) grid {
	g := measure(a, b)
	core := inCore(p)
	floor, patch, cellMean := c.choose(c.floor), c.patchAllowed(), c.cellMeanAllowed()
	for y := core.Min.Y; y < core.Max.Y; y++ {
		for x := core.Min.X; x < core.Max.X; x++ {
			i := y*g.w + x
			c.count(g.cells[i])
			if int64(g.cells[i].peak) > floor {
				c.notePeak(g, i, p.at.Min, leak(i))
			}
			if gap := int64(g.cells[i].a - g.cells[i].b); max(gap, -gap) > cellMean && !c.resized {
				c.cellMeans.note(gap, cellMean, g.bounds(i).Add(p.at.Min))
			}
			c.notePatch(g, x, y, p.at.Min, patch)
		}
	}
	for i := range c.regions {
		c.regions[i].add(a, b, p)
	}
	return g
}

// addOpaque is add for two planes of alpha that are wholly opaque.
func (c *channel) addOpaque(p place) {
	const mean = 255 * level
	n := pixels(inCore(p).Size())
	c.cells += n
	for _, m := range []*moments{&c.a, &c.b} {
		m.sum += n * mean
		m.squares += n * mean * mean
	}
}

func (c *channel) count(cell cell) {
	if weight := int64(min(cell.ra, cell.rb)); weight > 0 {
		c.weights[min(int64(cell.peak)*maxNoise/c.heaviest(cell.contrast()), maxNoise)] += weight
	}
	c.cells++
	c.a.add(cell.a)
	c.b.add(cell.b)
	c.d.add(cell.a - cell.b)
	c.contrast += cell.contrast()
}

// noise returns how large the peaks are, as a percentage of those of the heaviest
// compression.
//
// Artefacts show wherever the pictures have detail, and an edit in one place.
// So the level that most of the detail stays under measures the artefacts alone,
// whatever the format and however often the copy was saved.
func (c *channel) noise() int {
	const quantile = 85
	var total int64
	for _, weight := range c.weights {
		total += weight
	}
	percent := 0
	for sum := c.weights[0]; sum*100 < total*quantile; sum += c.weights[percent] {
		percent++
	}
	return percent
}

// notePeak holds the peak of cell i to what each level of noise allows.
func (c *channel) notePeak(g grid, i int, corner image.Point, leak int64) {
	peak := int64(g.cells[i].peak)
	heaviest := c.heaviest(g.contrastAround(i))
	// More noise never allows less, so most cells are settled by the least.
	least := c.peakAllowed(0, heaviest, leak)
	if peak*tolerated/least < c.peaks[maxNoise].score {
		return
	}
	where := g.bounds(i).Add(corner)
	for noise := range c.peaks {
		allowed := c.peakAllowed(noise, heaviest, leak)
		if peak <= allowed {
			return
		}
		c.peaks[noise].note(peak, allowed, where)
	}
}

// peakAllowed returns the tallest peak of a copy with the given noise, in a cell where
// the heaviest compression leaves the given one.
func (c *channel) peakAllowed(noise int, heaviest, leak int64) int64 {
	// The tallest peak of a copy is under 2.6 times its noise. The cap keeps
	// pictures that differ all over from passing as noisy.
	percent := int64(noise) * 26 / 10
	changed := c.lossy || c.resized || c.converted
	if changed {
		percent += 12
	}
	if c.lossy && c.chroma {
		percent += 25 // subsampling errs at a few sharp edges, and nowhere else
	}
	allowed := max(c.choose(c.floor), heaviest*min(percent, 130)/100)
	if changed {
		allowed += leak
	}
	if c.palette {
		allowed += allowed / 2
	}
	return allowed
}

// detail returns the peak that stands out most from the pair's own noise.
func (c *channel) detail() finding { return c.peaks[c.noise()] }

// cellMeanAllowed returns how far the mean of a cell's luminance may move at one size.
// Sketch relies on it, and so it depends on nothing but the files' headers.
func (h history) cellMeanAllowed() int64 {
	switch {
	case h.palette:
		return 20 * level
	case h.lossy || h.converted:
		return 12 * level
	}
	return 2 * level
}

func (c *channel) patchAllowed() int64 {
	patch := c.choose(c.patch)
	if c.palette {
		patch *= 2
	}
	if (c.resized || c.converted) && !c.lossy {
		patch += level // some tools round down
	}
	return patch
}

// notePatch holds the mean of the four cells from x, y on to what is allowed.
func (c *channel) notePatch(g grid, x, y int, corner image.Point, allowed int64) {
	row, below := g.cells[y*g.w:], g.cells[min(y+1, g.h-1)*g.w:]
	next := min(x+1, g.w-1)
	c0, c1, c2, c3 := row[x], row[next], below[x], below[next]
	sum := int64(c0.a-c0.b) + int64(c1.a-c1.b) + int64(c2.a-c2.b) + int64(c3.a-c3.b)
	if max(sum, -sum) <= 4*allowed {
		return
	}
	// Ringing that is clipped to black or white moves the mean.
	clipped := (c0.contrast() + c1.contrast() + c2.contrast() + c3.contrast()) / 24
	if c.chroma && c.lossy {
		clipped += int64(abs(int(c0.a)+int(c1.a)+int(c2.a)+int(c3.a)-4*128*level) / 12)
		clipped += g.contrastAround(y*g.w+x) / 8
	}
	first := g.bounds(y*g.w + x).Add(corner)
	c.patches.note(sum, 4*allowed+clipped, image.Rectangle{first.Min, first.Max.Add(first.Size())})
}

// tone returns the worst difference that is too faint to be a peak, but too wide to
// be noise.
func (c *channel) tone() finding {
	mean, spread := c.choose(c.mean), c.choose(c.spread)
	if c.palette && c.chroma { // dithering cannot reach every hue
		mean += mean / 2
		spread *= 4
	}
	if (c.resized || c.converted) && !c.lossy {
		mean += level / 2 // some tools round down
	}
	f, whole := c.patches, image.Rectangle{Max: c.size}
	f.note(c.d.sum*cellSide*cellSide, mean*pixels(c.size)+c.contrast*4/3, whole)
	// Dark and nearly blank pictures are close in every absolute measure, so they
	// are held to what little variance they have.
	f.note(c.d.variance(c.cells), spread+max(c.a.variance(c.cells), c.b.variance(c.cells))/10, whole)
	return f
}

type moments struct{ sum, squares int64 }

func (m *moments) add(v int16) {
	m.sum += int64(v)
	m.squares += int64(v) * int64(v)
}

func (m moments) variance(n int64) int64 {
	mean := m.sum / max(n, 1)
	return (m.squares-2*mean*m.sum)/max(n, 1) + mean*mean
}
