package scale

// accumulateGo adds each sample of row, times weight, to its sum.
func accumulateGo(sums []int32, row []uint8, weight int32) {
	sums = sums[:len(row)]
	for i, v := range row {
		sums[i] += int32(v) * weight
	}
}

// vectorWidth is the number of samples that the assembly takes at a time.
const vectorWidth = 16

func accumulate(sums []int32, row []uint8, weight int32) {
	if n := len(row) &^ (vectorWidth - 1); hasVectors && n > 0 {
		_ = sums[n-1]
		accumulateVectors(&sums[0], &row[0], n, weight)
		sums, row = sums[n:], row[n:]
	}
	accumulateGo(sums, row, weight)
}
