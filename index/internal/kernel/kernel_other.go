//go:build !amd64 && !arm64

package kernel

func supported() []set { return []set{portable} }

func (set) scan(masks []uint64, tiles []int8, count int, p *Probes) { scanGo(masks, tiles, count, p) }

func (set) dot(a, b []int8) int32 { return dotGo(a, b) }
