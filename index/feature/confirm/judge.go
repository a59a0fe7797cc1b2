package confirm

import "image"

// A history is what may have happened to a copy, going by the two files' headers.
type history struct {
	lossy   bool // a format that may change pixels
	palette bool // a format of at most 256 colours
	resized bool
}

// A finding is a difference, scored as a percentage of what a copy may show.
type finding struct {
	score  int64
	reason string
	where  image.Rectangle
}

const tolerated = 100

// note records a measure if it is the worst so far.
func (f *finding) note(measured, allowed int64, where image.Rectangle) {
	if score := max(measured, -measured) * tolerated / allowed; score > f.score {
		f.score, f.where = score, where
	}
}

// A tolerance says how far one channel of a copy may stray. Each pair is for
// lossless files, then lossy ones.
//
// The values were chosen on the tuning half of the images, as described in
// docs/confirmation.md. They are in the unit of a cell's measures.
type tolerance struct {
	// A cell's peak is always allowed to reach floor. The heaviest compression
	// gives about base, plus slope percent of the contrast nearby, up to most.
	floor             [2]int64
	base, slope, most int64

	patch  [2]int64 // for the mean of four cells
	mean   [2]int64 // for the mean of the picture
	spread [2]int64 // for the variance of the difference of cells' means

	// chroma channels are centred on 128, and clipped the more the further
	// from it they are.
	chroma bool
}

var (
	lumaTolerance = tolerance{
		floor: [2]int64{3 * level, 19 * level / 2},
		base:  10 * level, slope: 11, most: 20 * level,
		patch:  [2]int64{2 * level, 5 * level},
		mean:   [2]int64{3 * level / 4, 5 * level / 2},
		spread: [2]int64{level * level / 4, level * level / 2},
	}
	chromaTolerance = tolerance{
		floor: [2]int64{3 * level, 7 * level},
		base:  11 * level, slope: 50, most: 80 * level,
		patch:  [2]int64{2 * level, 6 * level},
		mean:   [2]int64{3 * level / 4, 13 * level / 4},
		spread: [2]int64{level * level / 4, 3 * level * level / 4},
		chroma: true,
	}
)

// compare returns the worst difference between two pictures of one size.
func compare(p, q picture, h history) finding {
	noLeak := func(int) int64 { return 0 }
	// The other planes are premultiplied, so a difference in alpha explains theirs.
	var alpha grid
	if p.alpha.pix != nil || q.alpha.pix != nil {
		alpha = measure(p.alpha.orOpaque(), q.alpha.orOpaque())
		for _, f := range []finding{h.detail(alpha, lumaTolerance, noLeak), h.tone(alpha, lumaTolerance)} {
			if f.score > tolerated {
				return finding{f.score, "the transparency differs", f.where}
			}
		}
	}

	// Chroma is compared at half size, which is all that most files keep.
	p.cb, p.cr, q.cb, q.cr = p.cb.halved(), p.cr.halved(), q.cb.halved(), q.cr.halved()
	cb, cr := measure(p.cb, q.cb), measure(p.cr, q.cr)
	y := measure(p.y, q.y)
	// Errors at edges of colour or alpha reach the luminance when they are clipped.
	leak := func(i int) int64 {
		j := i/y.w/2*cb.w + i%y.w/2
		contrast := max(cb.cells[j].contrast(), cr.cells[j].contrast())
		if alpha.cells != nil {
			contrast = max(contrast, alpha.cells[i].contrast()/2)
		}
		return contrast / 14
	}

	var worst finding
	add := func(f finding, scale int, reason string) {
		if f.score > worst.score {
			worst = finding{f.score, reason, image.Rectangle{f.where.Min.Mul(scale), f.where.Max.Mul(scale)}}
		}
	}
	add(h.detail(y, lumaTolerance, leak), 1, "a detail differs")
	add(h.tone(y, lumaTolerance), 1, "the light and shade differ")
	for _, g := range []grid{cb, cr} {
		add(h.detail(g, chromaTolerance, noLeak), 2, "the colours differ")
		add(h.tone(g, chromaTolerance), 2, "the colours differ")
	}
	add(opposed(append(textures(p.cb, q.cb), textures(p.cr, q.cr)...)), 2, "the colours differ")
	regions := textures(p.y, q.y)
	add(h.shift(regions), 1, "one picture is shifted against the other")
	add(grain(regions), 1, "the fine texture differs")
	return worst
}

func (h history) choose(allowed [2]int64) int64 {
	if h.lossy {
		return allowed[1]
	}
	return allowed[0]
}

func (t tolerance) heaviest(contrast int64) int64 { return min(t.base+contrast*t.slope/100, t.most) }

// noise returns how large the peaks of g are, as a percentage of those of the
// heaviest compression.
//
// Artefacts show wherever the pictures have detail, and an edit in one place.
// So the level that most of the detail stays under measures the artefacts alone,
// whatever the format and however often the copy was saved.
func (t tolerance) noise(g grid) int64 {
	const quantile = 85
	var weights [101]int64
	var total int64
	for _, c := range g.cells {
		if w := int64(min(c.ra, c.rb)); w > 0 {
			weights[min(int64(c.peak)*100/t.heaviest(c.contrast()), 100)] += w
			total += w
		}
	}
	percent := 0
	for sum := weights[0]; sum*100 < total*quantile; sum += weights[percent] {
		percent++
	}
	return int64(percent)
}

// detail finds the peak that stands out most from the pair's own noise.
func (h history) detail(g grid, t tolerance, leak func(cell int) int64) (f finding) {
	// The tallest peak of a copy is under 2.6 times its noise. The cap keeps
	// pictures that differ all over from passing as noisy.
	percent := t.noise(g) * 26 / 10
	changed := h.lossy || h.resized
	if changed {
		percent += 12
	}
	if h.lossy && t.chroma {
		percent += 25 // subsampling errs at a few sharp edges, and nowhere else
	}
	percent = min(percent, 130)
	floor := h.choose(t.floor)
	for i, c := range g.cells {
		if int64(c.peak) <= floor {
			continue
		}
		allowed := max(floor, t.heaviest(g.contrastAround(i))*percent/100)
		if changed {
			allowed += leak(i)
		}
		if h.palette {
			allowed += allowed / 2
		}
		f.note(int64(c.peak), allowed, g.bounds(i))
	}
	return f
}

// tone finds differences too faint to be a peak, but too wide to be noise.
func (h history) tone(g grid, t tolerance) (f finding) {
	patch, mean, spread := h.choose(t.patch), h.choose(t.mean), h.choose(t.spread)
	if h.palette {
		patch *= 2
		if t.chroma {
			mean, spread = mean+mean/2, 4*spread // dithering cannot reach every hue
		}
	}
	if h.resized && !h.lossy {
		patch, mean = patch+level, mean+level/2 // some resizers round down
	}
	var a, b, d moments
	var contrast int64
	for y := range g.h {
		row, below := g.cells[y*g.w:][:g.w], g.cells[min(y+1, g.h-1)*g.w:][:g.w]
		for x, c := range row {
			a.add(c.a)
			b.add(c.b)
			d.add(c.a - c.b)
			contrast += c.contrast()

			next := min(x+1, g.w-1)
			c1, c2, c3 := row[next], below[x], below[next]
			sum := int64(c.a-c.b) + int64(c1.a-c1.b) + int64(c2.a-c2.b) + int64(c3.a-c3.b)
			if max(sum, -sum) > 4*patch {
				// Ringing that is clipped to black or white moves the mean.
				clipped := (c.contrast() + c1.contrast() + c2.contrast() + c3.contrast()) / 24
				if t.chroma && h.lossy {
					clipped += int64(abs(int(c.a)+int(c1.a)+int(c2.a)+int(c3.a)-4*128*level) / 12)
					clipped += g.contrastAround(y*g.w+x) / 8
				}
				first := g.bounds(y*g.w + x)
				f.note(sum, 4*patch+clipped, image.Rectangle{first.Min, first.Max.Add(first.Size())})
			}
		}
	}
	whole, n := image.Rect(0, 0, g.w*cellSide, g.h*cellSide), int64(len(g.cells))
	f.note(d.sum*cellSide*cellSide, mean*g.samples+contrast*4/3, whole)
	// Dark and nearly blank pictures are close in every absolute measure, so they
	// are held to what little variance they have.
	f.note(d.variance(n), spread+max(a.variance(n), b.variance(n))/10, whole)
	return f
}

type moments struct{ sum, squares int64 }

func (m *moments) add(v int16) { m.sum, m.squares = m.sum+int64(v), m.squares+int64(v)*int64(v) }

func (m moments) variance(n int64) int64 {
	mean := m.sum / n
	return (m.squares-2*mean*m.sum)/n + mean*mean
}
