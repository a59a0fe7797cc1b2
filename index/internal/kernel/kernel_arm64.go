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

func (s set) scan(masks []uint64, tiles []int8, count int, p *Probes) {
	if s == portable {
		scanGo(masks, tiles, count, p)
		return
	}
	scanNEON(&masks[0], &tiles[0], count, p.width, &p.values[0], &p.floors[0], len(p.floors))
}

func (s set) dot(a, b []int8) int32 {
	if s == portable {
		return dotGo(a, b)
	}
	return dotNEON(&a[0], &b[0], len(a))
}

//go:noescape
func scanNEON(masks *uint64, tiles *int8, count, width int, values *int8, floors *int32, probes int)

//go:noescape
func dotNEON(a, b *int8, n int) int32
