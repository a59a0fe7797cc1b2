//go:build !amd64 && !arm64

package kernel

func supported() []set { return []set{portable} }

func (set) prefersSmall(int) bool { return false }

func (set) scan(masks []uint64, count int, front, back *Tiles, p *Probes) {
	scanGo(masks, count, front, back, p)
}

func (set) dot(a, b []int8) int32 { return dotGo(a, b) }

func (set) products(sums *[FloatLanes]float32, a, b []float32) { productsGo(sums, a, b) }

// Prefetch does nothing on this CPU.
func Prefetch(*[256]int8) {}
