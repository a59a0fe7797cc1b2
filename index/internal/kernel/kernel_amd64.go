package kernel

import "golang.org/x/sys/cpu"

const (
	vnni set = "avx512-vnni"
	avx2 set = "avx2"
)

// supported lists the sets that this CPU can run, fastest first.
func supported() []set {
	switch x := &cpu.X86; {
	case !x.HasAVX2:
		return []set{portable}
	case x.HasAVX512F && x.HasAVX512VNNI:
		return []set{vnni, avx2, portable}
	}
	return []set{avx2, portable}
}

// The kernel for small probes does half the work for each, after that of one more.
func (s set) prefersSmall(probes int) bool { return s == avx2 && probes >= 3 }

func (s set) scan(masks []uint64, count int, front, back *Tiles, p *Probes) {
	switch {
	case s == vnni:
		scanVNNI(&masks[0], count, front, back, p.width, &p.values[0], &p.biased[0], len(p.floors))
	case s == avx2 && p.Small:
		scanSmallAVX2(&masks[0], count, front, back, p.width, &p.raised[0], &p.floors[0], len(p.floors))
	case s == avx2:
		scanAVX2(&masks[0], count, front, back, p.width, &p.values[0], &p.floors[0], len(p.floors))
	default:
		scanGo(masks, count, front, back, p)
	}
}

func (s set) scanNibbles(masks []uint64, tiles []uint8, weights *[Nibbles]int8, floor int32) {
	if s == portable {
		scanNibblesGo(masks, tiles, weights, floor)
		return
	}
	scanNibblesAVX2(&masks[0], len(masks), &tiles[0], weights, floor)
}

func (s set) dot(a, b []int8) int32 {
	if s == portable {
		return dotGo(a, b)
	}
	return dotAVX2(&a[0], &b[0], len(a))
}

func (s set) products(sums *[FloatLanes]float32, a, b []float32) {
	if s == portable {
		productsGo(sums, a, b)
		return
	}
	productsAVX2(sums, &a[0], &b[0], len(a))
}

// Prefetch starts to load 256 bytes into the cache.
//
//go:noescape
func Prefetch(p *[256]int8)

// PrefetchFloat starts to load one float into the cache.
//
//go:noescape
func PrefetchFloat(p *float32)

//go:noescape
func productsAVX2(sums *[FloatLanes]float32, a, b *float32, n int)

//go:noescape
func scanVNNI(masks *uint64, count int, front, back *Tiles, width int, values *int8, floors *int32, probes int)

//go:noescape
func scanAVX2(masks *uint64, count int, front, back *Tiles, width int, values *int8, floors *int32, probes int)

//go:noescape
func scanSmallAVX2(masks *uint64, count int, front, back *Tiles, width int, values *uint8, floors *int32, probes int)

//go:noescape
func scanNibblesAVX2(masks *uint64, count int, tiles *uint8, weights *[Nibbles]int8, floor int32)

//go:noescape
func dotAVX2(a, b *int8, n int) int32
