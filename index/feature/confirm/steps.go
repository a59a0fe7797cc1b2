package confirm

import (
	"encoding/binary"
	"image"
)

// blockSide is the side of the squares that JPEG transforms.
const blockSide = 8

// A spectrum has a number for each frequency of a block, row by row.
type spectrum [blockSide * blockSide]int32

func (s *spectrum) total() (sum int32) {
	for _, v := range s {
		sum += v
	}
	return sum
}

// coefficientUnit is one level in a transformed block.
const coefficientUnit = 16

// cosines is the basis of the discrete cosine transform, times 4096.
var cosines = func() (basis [blockSide][blockSide]int32) {
	quarter := [...]int32{2048, 2009, 1892, 1703, 1448, 1138, 784, 400, 0} // 2048 cos(i pi/16)
	for k := range basis {
		for x := range basis[k] {
			angle := (2*x + 1) * k % 32
			angle = min(angle, 32-angle)
			switch {
			case k == 0:
				basis[k][x] = quarter[4]
			case angle <= 8:
				basis[k][x] = quarter[angle]
			default:
				basis[k][x] = -quarter[16-angle]
			}
		}
	}
	return basis
}()

// transform returns the frequencies of the block at a corner, scaled as in JPEG.
func (p plane) transform(corner image.Point) (out spectrum) {
	var across [blockSide][blockSide]int32 // by frequency, then row
	for y := range blockSide {
		row := (*[blockSide]uint8)(p.row(corner.Y + y)[corner.X:])
		for u := range cosines {
			var sum int32
			for x, c := range &cosines[u] {
				sum += c * (int32(row[x]) - 128)
			}
			across[u][y] = (sum + 1<<5) >> 6
		}
	}
	for i := range out {
		var sum int32
		for y, c := range &cosines[i/blockSide] {
			sum += c * across[i%blockSide][y]
		}
		out[i] = (sum + 1<<13) >> 14
	}
	return out
}

// steps returns the steps to which a JPEG rounds each frequency of its luminance, as
// the picture is seen. They are zero for any other file.
func (f file) steps() (steps spectrum) {
	if f.Format != "jpeg" {
		return steps
	}
	stored, size := readSteps(f.data)
	for i := range steps {
		own, transposed := stored[i], stored[i%blockSide*blockSide+i/blockSide]
		switch {
		case size.X == size.Y: // the size does not tell whether the picture was turned
			steps[i] = max(own, transposed)
		case size == f.size:
			steps[i] = own
		default:
			steps[i] = transposed
		}
	}
	return steps
}

// readSteps returns the quantisation table of a JPEG's first component, and its size
// as stored (ITU-T T.81, annex B). It stops at anything that it does not expect.
func readSteps(data []byte) (steps spectrum, size image.Point) {
	const baseline, progressive, scan, quantisation = 0xc0, 0xc2, 0xda, 0xdb
	var tables [4]spectrum
	used := 0
	data = data[min(2, len(data)):]
	for len(data) >= 4 && data[0] == 0xff && data[1] != scan {
		marker, end := data[1], 2+int(binary.BigEndian.Uint16(data[2:]))
		if end < 4 || end > len(data) {
			break
		}
		body := data[4:end]
		data = data[end:]
		switch {
		case marker == quantisation:
			readTables(&tables, body)
		case baseline <= marker && marker <= progressive && len(body) >= 9:
			size = image.Pt(int(binary.BigEndian.Uint16(body[3:])), int(binary.BigEndian.Uint16(body[1:])))
			used = int(body[8] & 3)
		}
	}
	return tables[used], size
}

func readTables(tables *[4]spectrum, body []byte) {
	for len(body) > 0 {
		table, width := &tables[body[0]&3], 1+int(body[0]>>4&1)
		if len(body) < 1+width*len(table) {
			return
		}
		for i, at := range zigzag {
			table[at] = 0
			for _, b := range body[1+i*width:][:width] {
				table[at] = table[at]<<8 | int32(b)*coefficientUnit
			}
		}
		body = body[1+width*len(table):]
	}
}

// zigzag lists the frequencies in the order in which JPEG stores them.
var zigzag = func() (order []int) {
	for diagonal := range 2*blockSide - 1 {
		for i := range diagonal + 1 {
			row, column := i, diagonal-i
			if diagonal%2 == 0 {
				row, column = column, row
			}
			if max(row, column) < blockSide {
				order = append(order, row*blockSide+column)
			}
		}
	}
	return order
}()
