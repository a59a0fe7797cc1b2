package kernel

// The assembly takes rows in groups, and has 16 bits for a partial sum.
const (
	sadGroup   = 8
	sadMaxSize = 512
)

// consecutive lets one loop serve for listed rows and for all rows.
var consecutive = func() (rows [512]uint16) {
	for i := range rows {
		rows[i] = uint16(i)
	}
	return rows
}()

// SAD measures how far query is from values of its size that lie end to end in
// column. It sets dst[i] to the sum of the absolute differences from value
// number rows[i] (or number i if rows is nil), times scale, and at most 1.
//
// It is vectorised for sizes of 1, 4 and multiples of 16 up to 512. It panics
// if a value is not in column.
func SAD(dst []float32, query, column []byte, rows []uint16, scale float32) {
	size := len(query)
	switch {
	case !hasSAD() || size > sadMaxSize || size != 1 && size != 4 && size%16 != 0:
		sadGo(dst, query, column, rows, scale)
	case rows != nil:
		sadRows(dst, query, column, rows[:len(dst)], scale)
	default:
		for i := 0; i < len(dst); i += len(consecutive) {
			n := min(len(dst)-i, len(consecutive))
			sadRows(dst[i:i+n], query, column[i*size:], consecutive[:n], scale)
		}
	}
}

func sadRows(dst []float32, query, column []byte, rows []uint16, scale float32) {
	size := len(query)
	last := min(len(column)/size, 1<<16) - 1
	run := func(dst []float32, rows []uint16) {
		if last < 0 || !sadVector(&dst[0], &query[0], &column[0], &rows[0], len(rows), size, last, scale) {
			panic("kernel: row is outside the column")
		}
	}
	whole := len(rows) / sadGroup * sadGroup
	if whole > 0 {
		run(dst, rows[:whole])
	}
	if whole < len(rows) {
		var tail [sadGroup]uint16 // filled up with row 0
		var distances [sadGroup]float32
		copy(tail[:], rows[whole:])
		run(distances[:], tail[:])
		copy(dst[whole:], distances[:])
	}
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
