package feature

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/internal/kernel"
)

// SignatureSide is the number of rows, and of columns, of a Signature.
const SignatureSide = 16

// A Signature is the coarse structure of one view of a picture: where it is
// lighter than its surroundings, and which way its edges run. It is a small
// image, row by row, whose lowest cosine waves carry most of that, though it
// does not look like the picture. Its values are in -127..127 and are never
// all zero.
type Signature [SignatureSide * SignatureSide]int8

// Correlation is the cosine of the angle between two signatures.
func Correlation(a, b *Signature) float64 {
	return correlationOf(a, b, a.energy(), b.energy())
}

func correlationOf(a, b *Signature, energyA, energyB float64) float64 {
	return float64(kernel.Dot(a[:], b[:])) / math.Sqrt(energyA*energyB)
}

// energy is the square of the signature's length.
func (s *Signature) energy() float64 { return float64(kernel.Dot(s[:], s[:])) }

// Signatures returns the rows that an index keeps for a picture. The first is
// the plain view. A picture with a border has another without it, and a
// transparent picture has those on white and on black. A screenshot, a scan, a
// drawing, a product shot and the odd photo end with a row that is no view: see [Signature.IsGrain].
func Signatures(r *raster.Raster) []Signature {
	p := borrowPicture(r)
	defer pictures.Put(p)
	return slices.Clone(p.allRows())
}

// A signature draws on three maps of a sheet, each from -1 to 1 whatever the
// contrast, so that neither a change of tone nor a bold overlay dominates.
// Three coarse maps tell as many pictures apart as one fine map, and bear a
// larger shift, so fewer views cover all crops.
const (
	lightness = iota // lighter or darker than the surroundings
	upright          // edges that are vertical, or horizontal
	slanting         // edges along one diagonal, or the other
	mapCount
)

// maps holds row y of all the maps before row y+1 of any.
type maps [sheetSide * mapCount * sheetSide]float32

var surroundings = newBlur(sheetSide, 0.08*sheetSide)

func (w *workspace) drawMaps(grey *grey) {
	const n = sheetSide
	w.bands = w.bands[:0]
	around := &w.spare[0]
	surroundings.apply(around[:], grey, &w.spare[1])

	// A slope well below faint counts for little, as it may be noise.
	var slopes float32
	for i := n; i < len(grey)-n; i += 5 {
		slopes += abs(grey[i+n]-grey[i]) + abs(grey[i+1]-grey[i])
	}
	faint := 2.4 + slopes/1000

	var line [n + 2]float32
	for y := range n {
		copy(line[1:], grey[y*n:][:n])
		line[0], line[n+1] = line[1], line[n]
		out := w.maps[y*mapCount*n:]
		kernel.Contrasts(out[lightness*n:][:n], out[upright*n:], out[slanting*n:],
			line[:], grey[max(y-1, 0)*n:], grey[min(y+1, n-1)*n:], around[y*n:], faint)
	}
}

// A band is the maps summed down each column, by the waves of one extent. Views
// with that extent share it.
type band struct {
	extent *extent
	sums   [waveCount * mapCount * sheetSide]float32
}

// sign sets dst to the signature of a view of the maps.
func (w *workspace) sign(dst *Signature, v view) {
	i := 0
	for i < len(w.bands) && w.bands[i].extent != v.y {
		i++
	}
	if i == len(w.bands) {
		w.bands = slices.Grow(w.bands, 1)[:i+1]
		w.bands[i].extent = v.y
		kernel.Multiply(w.bands[i].sums[:], v.y.waves, w.maps[:], mapCount*sheetSide)
	}
	var spectra [waveCount * mapCount * waveCount]float32
	kernel.Multiply(spectra[:], w.bands[i].sums[:], v.x.transposed, waveCount)
	layout().pack(dst, &spectra)
}

// A packing weighs the waves of the three maps, and gives each a wave of the
// signature to ride on: the heavier, the lower. An index that keeps only the
// lowest waves of a signature then has a tight bound on its correlations.
type packing struct {
	terms           []term
	waves, backward []float32 // the signature's cosine waves, and their transpose
}

type term struct {
	from, to, source uint8 // indexes of spectra, of the signature's waves, and of the map
	weight           float32
}

var layout = sync.OnceValue(func() *packing {
	const n = SignatureSide
	p := new(packing)
	for i := range waveCount * mapCount * waveCount {
		u, source, v := i%waveCount, i/waveCount%mapCount, i/waveCount/mapCount
		if w := taper(source, u, v); w > 0.1 {
			p.terms = append(p.terms, term{from: uint8(i), source: uint8(source), weight: w})
		}
	}
	slices.SortStableFunc(p.terms, func(a, b term) int { return cmp.Compare(b.weight, a.weight) })
	lowest := make([]int, n*n)
	for i := range lowest {
		lowest[i] = i
	}
	frequency := func(i int) int { return i%n*(i%n) + i/n*(i/n) }
	slices.SortStableFunc(lowest, func(a, b int) int { return cmp.Compare(frequency(a), frequency(b)) })
	for i := range p.terms {
		t := &p.terms[i]
		t.to = uint8(lowest[i+1])
		t.weight /= spread(int(t.source), int(t.from%waveCount), int(t.from/waveCount/mapCount))
	}
	p.waves, p.backward = table(n, n, func(k, i int) float32 {
		if k == 0 {
			return sqrt(0.5)
		}
		return cosPi(float32(k) * (float32(i) + 0.5) / n)
	})
	return p
})

// taper is the share that wave (u, v) of a map should have in a signature. The
// lowest waves are alike in many pictures, and the highest bear no shift.
func taper(source, u, v int) float32 {
	k2 := float32(u*u + v*v)
	past := k2 / [mapCount]float32{34, 21, 21}[source]
	for range 3 {
		past = mul(past, past)
	}
	return sqrt(min(k2/4, 1) / (1 + past))
}

// spread is roughly how much wave (u, v) of a map varies among photos.
func spread(source, u, v int) float32 {
	s := float32(1)
	if source != lightness {
		s = 1.4 / sqrt(sqrt(float32(u*u+v*v)))
	}
	if source != slanting && u*v == 0 {
		s *= 1.4
	}
	return s
}

// weakMap is the length of a map's weighted waves at which it counts half.
// Photos have about 0.2.
const weakMap = 0.04

func (p *packing) pack(dst *Signature, spectra *[waveCount * mapCount * waveCount]float32) {
	var waves, half, pixels [SignatureSide * SignatureSide]float32
	var scales [mapCount]float32
	for _, t := range p.terms {
		w := mul(spectra[t.from], t.weight)
		waves[t.to] = w
		scales[t.source] += mul(w, w)
	}
	// The constant wave makes up what a nearly blank picture lacks, so that its
	// signature is not its noise.
	lacking := float32(1)
	for i, energy := range scales {
		lacking -= energy / (energy + weakMap*weakMap)
		scales[i] = 1 / sqrt(energy+weakMap*weakMap)
	}
	waves[0] = sqrt(max(lacking, 0))
	for _, t := range p.terms {
		waves[t.to] *= scales[t.source]
	}
	kernel.Multiply(half[:], p.backward, waves[:], SignatureSide)
	kernel.Multiply(pixels[:], half[:], p.waves, SignatureSide)

	var peak uint32 // positive floats are ordered as their bits are
	for _, v := range &pixels {
		peak = max(peak, math.Float32bits(abs(v)))
	}
	scale := 127 / math.Float32frombits(peak)
	for i, v := range &pixels {
		dst[i] = int8(int32(mul(v, scale)+128.5) - 128)
	}
}
