package kernel

import "golang.org/x/sys/cpu"

const dotProd set = "neon-dotprod"

// supported lists the sets that this CPU can run, fastest first.
func supported() []set {
	if cpu.ARM64.HasASIMDDP {
		return []set{dotProd, portable}
	}
	return []set{portable}
}

func (set) prefersSmall(int) bool { return false }

func (s set) scan(masks []uint64, count int, front, back *Tiles, p *Probes) {
	if s == portable {
		scanGo(masks, count, front, back, p)
		return
	}
	scanNEON(&masks[0], count, front, back, p.width, &p.values[0], &p.floors[0], len(p.floors))
}

func (s set) scanNibbles(masks []uint64, tiles []uint8, weights *[Nibbles]int8, floor int32) {
	if s == portable {
		scanNibblesGo(masks, tiles, weights, floor)
		return
	}
	scanNibblesNEON(&masks[0], len(masks), &tiles[0], weights, floor)
}

func (s set) dot(a, b []int8) int32 {
	if s == portable {
		return dotGo(a, b)
	}
	return dotNEON(&a[0], &b[0], len(a))
}

func (s set) products(sums *[FloatLanes]float32, a, b []float32) {
	if s == portable {
		productsGo(sums, a, b)
		return
	}
	productsNEON(sums, &a[0], &b[0], len(a))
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
func productsNEON(sums *[FloatLanes]float32, a, b *float32, n int)

//go:noescape
func scanNEON(masks *uint64, count int, front, back *Tiles, width int, values *int8, floors *int32, probes int)

//go:noescape
func scanNibblesNEON(masks *uint64, count int, tiles *uint8, weights *[Nibbles]int8, floor int32)

//go:noescape
func dotNEON(a, b *int8, n int) int32
