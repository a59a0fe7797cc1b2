package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

// fencedAs returns n values of any type that start or end at an unreadable page.
func fencedAs[T any](t *testing.T, n int, atEnd bool) []T {
	var v T
	return unsafe.Slice((*T)(unsafe.Pointer(&fenced(t, n*int(unsafe.Sizeof(v)), atEnd)[0])), n)
}

var sadSizes = []int{1, 3, 4, 16, 32, 48, 64, 80, 96, 496, sadMaxSize, sadMaxSize + 16}

func TestSADEqualsItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, size := range sadSizes {
		for _, n := range []int{1, 2, 7, 8, 9, 15, 16, 17, 100, 512, 513, 1100} {
			for _, atEnd := range []bool{false, true} {
				query, column := fencedAs[byte](t, size, atEnd), fencedAs[byte](t, n*size, atEnd)
				for i := range column {
					column[i] = byte(rng.Uint32())
				}
				for i := range query {
					query[i] = byte(rng.Uint32())
					if atEnd { // the largest sum there can be
						query[i] = query[i] & 1 * 255
						column[i] = ^query[i]
					}
				}
				listed := fencedAs[uint16](t, n, atEnd)
				for i := range listed {
					listed[i] = uint16(rng.IntN(n))
				}
				listed[rng.IntN(n)] = uint16(n - 1)
				got, want := fencedAs[float32](t, n, atEnd), make([]float32, n)
				for _, rows := range [][]uint16{nil, listed} {
					for _, scale := range []float32{1 / float32(size*300), 1 / float32(size*90)} {
						SAD(got, query, column, rows, scale)
						sadGo(want, query, column, rows, scale)
						if !slices.Equal(got, want) {
							t.Fatalf("size %d, %d rows, listed %t: got %v, want %v", size, n, rows != nil, got, want)
						}
					}
				}
			}
		}
	}
}

func TestSADScalesAndCaps(t *testing.T) {
	got := make([]float32, 3)
	SAD(got, []byte{10, 20, 30, 40}, []byte{10, 20, 30, 40, 13, 15, 30, 48, 255, 0, 0, 0}, nil, 1.0/64)
	if want := []float32{0, 0.25, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	SAD(nil, []byte{1}, nil, nil, 1)
	SAD(nil, []byte{1}, nil, []uint16{}, 1)
}

func TestSADReachesEveryRowOfALongColumn(t *testing.T) {
	column := make([]byte, 70_000)
	column[65_535], column[69_999] = 64, 128
	got := make([]float32, len(column))
	SAD(got, []byte{0}, column, nil, 1.0/256)
	SAD(got[:1], []byte{0}, column, []uint16{65_535}, 1.0/256)
	if got[0] != 0.25 || got[65_535] != 0.25 || got[69_999] != 0.5 {
		t.Errorf("got %v, %v and %v", got[0], got[65_535], got[69_999])
	}
}

func TestSADRefusesRowsOutsideTheColumn(t *testing.T) {
	const n = 11
	for _, size := range sadSizes {
		refuses := func(column []byte, rows []uint16) {
			defer func() {
				if recover() == nil {
					t.Errorf("size %d: read rows %v of %d bytes", size, rows, len(column))
				}
			}()
			SAD(make([]float32, n), make([]byte, size), column, rows, 1)
		}
		column := make([]byte, n*size)
		refuses(column[:n*size-1], nil)
		refuses(column[:size-1], make([]uint16, n))
		for i := range n {
			rows := make([]uint16, n)
			rows[i] = []uint16{n, 65_535}[i%2]
			refuses(column, rows)
		}
	}
}

func BenchmarkSAD(b *testing.B) {
	const n = 4096
	for _, size := range []int{1, 4, 32, 96} {
		dst, query, column := make([]float32, n), make([]byte, size), make([]byte, n*size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				SAD(dst, query, column, nil, 1)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/row")
		})
	}
}
