// Package npy writes arrays in NumPy's format.
package npy

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
)

// An Array is a two-dimensional NumPy file, written row by row.
type Array struct {
	file          *os.File
	w             *bufio.Writer
	dtype         string
	rows, columns int
}

// npyHeaderSize has room for any shape, so the header can be written last.
const npyHeaderSize = 128

// New starts an array of a NumPy type.
func New(file *os.File, dtype string) *Array {
	a := &Array{file: file, w: bufio.NewWriter(file), dtype: dtype}
	_, _ = a.w.Write(a.header()) // the writer keeps its first error
	return a
}

func (a *Array) header() []byte {
	const start = "\x93NUMPY\x01\x00"
	const length = npyHeaderSize - len(start) - 2
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", a.dtype, a.rows, a.columns)
	return fmt.Appendf(binary.LittleEndian.AppendUint16([]byte(start), uint16(length)), "%-*s\n", length-1, text)
}

// Add takes a slice of the array's type.
func (a *Array) Add(row any, columns int) error {
	a.rows, a.columns = a.rows+1, columns
	return binary.Write(a.w, binary.LittleEndian, row)
}

// AddFloats adds a row of float32.
func (a *Array) AddFloats(values []float64) error {
	row := make([]float32, len(values))
	for i, v := range values {
		row[i] = float32(v)
	}
	return a.Add(row, len(row))
}

// Close writes the header and closes the file.
func (a *Array) Close() error {
	err := a.w.Flush()
	if err == nil {
		_, err = a.file.WriteAt(a.header(), 0)
	}
	return errors.Join(err, a.file.Close())
}
