package kernel

// SAD measures how far query is from values of its size that lie end to end in
// column. It sets dst[i] to the sum of the absolute differences from value
// number rows[i] (or number i if rows is nil), times scale, and at most 1.
//
// The size is 1, 4 or a multiple of 16. SAD panics if a value is not in column.
func SAD(dst []float32, query, column []byte, rows []uint16, scale float32) {
	sadGo(dst, query, column, rows, scale)
}

func sadGo(dst []float32, query, column []byte, rows []uint16, scale float32) {
	column = column[:len(column):len(column)]
	for i := range dst {
		row := i
		if rows != nil {
			row = int(rows[i])
		}
		var sum int32
		for j, v := range column[row*len(query):][:len(query)] {
			d := int32(v) - int32(query[j])
			sum += max(d, -d)
		}
		dst[i] = min(float32(sum)*scale, 1)
	}
}
