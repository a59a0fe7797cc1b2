package hevc

import "github.com/axialdb/axialdb/codec/raster/internal/bitstream"

// A scalingList weighs the frequencies of a block. The weights of a block of 4 are the
// first 16, and those of a larger one are 8 by 8, each for a square of frequencies.
type scalingList struct {
	weights [64]uint8
	mean    uint8 // replaces the first weight in blocks of 16 and 32
}

// scalingLists has a list for each size of block, and each of luma, Cb and Cr. Three
// more follow, for prediction between pictures.
type scalingLists [4][6]scalingList

// defaultScaling is tables 7-5 and 7-6.
var defaultScaling = func() *scalingLists {
	diagonally := [64]uint8{
		16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 17, 16, 17, 16, 17, 18, 17, 18, 18, 17, 18, 21, 19, 20, 21, 20, 19, 21, 24, 22, 22, 24,
		24, 22, 22, 24, 25, 25, 27, 30, 27, 25, 25, 29, 31, 35, 35, 31, 29, 36, 41, 44, 41, 36, 47, 54, 54, 47, 65, 70, 65, 88, 88, 115,
	}
	flat, large := scalingList{mean: 16}, scalingList{mean: 16}
	for i, at := range scans[3][diagonal] {
		flat.weights[i] = 16
		large.weights[8*at.y+at.x] = diagonally[i]
	}
	lists := new(scalingLists)
	for i := range lists[0] {
		lists[0][i], lists[1][i], lists[2][i], lists[3][i] = flat, large, large, large
	}
	return lists
}()

// readScalingLists follows section 7.3.4.
func readScalingLists(r *bitstream.Reader) *scalingLists {
	lists := *defaultScaling
	for size := range lists {
		step := 1
		if size == 3 { // which codes only luma
			step = 3
			lists[3][1], lists[3][2] = lists[2][1], lists[2][2]
		}
		for i := 0; i < len(lists[size]); i += step {
			if r.Flag() {
				lists[size][i] = readScalingList(r, size)
			} else {
				lists[size][i] = lists[size][max(i-step*small(r), 0)]
			}
		}
	}
	return &lists
}

func readScalingList(r *bitstream.Reader, size int) (list scalingList) {
	weight, log := 8, min(2+size, 3)
	if size > 1 {
		weight += signed(r)
		list.mean = uint8(weight)
	}
	for _, at := range scans[log][diagonal] {
		weight += signed(r)
		list.weights[at.y<<log+at.x] = uint8(weight)
	}
	return list
}

// weight returns that of one frequency in a block of the given size.
func (l *scalingList) weight(x, y, log int) int64 {
	switch {
	case log == 2:
		return int64(l.weights[4*y+x])
	case log > 3 && x+y == 0:
		return int64(l.mean)
	}
	return int64(l.weights[y>>(log-3)*8+x>>(log-3)])
}

// A place is a column and a row in a small square.
type place struct{ x, y uint8 }

// The orders in which a square is scanned.
const (
	diagonal = iota
	horizontal
	vertical
)

// scans lists the places of squares of 1, 2, 4 and 8 in each order (section 6.5.3).
var scans = func() (all [4][3][]place) {
	for log := range all {
		side := uint8(1) << log
		for sum := range 2*side - 1 {
			for x := range sum + 1 {
				if max(x, sum-x) < side {
					all[log][diagonal] = append(all[log][diagonal], place{x, sum - x})
				}
			}
		}
		for i := range side * side {
			all[log][horizontal] = append(all[log][horizontal], place{i % side, i / side})
			all[log][vertical] = append(all[log][vertical], place{i / side, i % side})
		}
	}
	return all
}()
