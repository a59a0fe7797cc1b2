package kernel

// RowLanes divides the width of the rows of RowDots.
const RowLanes = 64

// RowDots sets dst[i] to the dot product of query with row picks[i]. The rows lie end to end,
// each as long as query, and picks rise. A sum that overflows wraps around.
func RowDots(dst []int32, query []int16, rows []int8, picks []uint16) {
	if len(picks) == 0 {
		return
	}
	last := int(picks[len(picks)-1])
	if len(query) == 0 || len(query)%RowLanes != 0 || len(rows) < (last+1)*len(query) {
		panic("kernel: bad row length")
	}
	active.rowDots(dst[:len(picks)], query, rows, picks)
}

func rowDotsGo(dst []int32, query []int16, rows []int8, picks []uint16) {
	for i, pick := range picks {
		var sum int32
		for j, v := range rows[int(pick)*len(query):][:len(query)] {
			sum += int32(v) * int32(query[j])
		}
		dst[i] = sum
	}
}
