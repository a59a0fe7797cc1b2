//go:build !amd64 && !arm64

package kernel

func supported() []set { return []set{portable} }

func (set) prefersSmall(int) bool { return false }

func (set) scan(masks []uint64, count int, front, back *Tiles, p *Probes) {
	scanGo(masks, count, front, back, p)
}

func (set) scanNibbles(masks []uint64, tiles []uint8, weights *[Nibbles]int8, floor int32) {
	scanNibblesGo(masks, tiles, weights, floor)
}

func (set) dot(a, b []int8) int32 { return dotGo(a, b) }

func (set) products(sums *[FloatLanes]float32, a, b []float32) { productsGo(sums, a, b) }

// Prefetch does nothing on this CPU.
func Prefetch(*[256]int8) {}

// PrefetchFloat does nothing on this CPU.
func PrefetchFloat(*float32) {}
