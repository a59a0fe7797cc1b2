package codec

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"
)

// A Vector is what the scan needs of one image: its signatures, and their
// quantised coefficients in the basis that it names.
type Vector struct {
	Version      int // of the features that gave the signatures
	Basis        uint64
	Signatures   []int8
	Coefficients []int8
}

// maxValues bounds what a malformed record can make a decoder allocate.
const maxValues = 1 << 16

// Append appends v to b.
func (v *Vector) Append(b []byte) []byte {
	b = appendUints(b, uint64(v.Version), v.Basis, uint64(len(v.Signatures)), uint64(len(v.Coefficients)))
	// Compressing would save few bytes, and slow down every load of the index.
	return append(append(append(b, raw), unsigned(v.Signatures)...), unsigned(v.Coefficients)...)
}

// Decode reverses Append. It reuses the memory of an earlier Decode.
func (v *Vector) Decode(b []byte) error {
	in := reader{rest: b}
	v.Version, v.Basis = in.upTo(math.MaxInt32), in.uint()
	n, m := in.upTo(maxValues), in.upTo(maxValues)
	values := slices.Grow(v.Signatures[:0], n+m)[:n+m]
	in.block(unsigned(values))
	v.Signatures, v.Coefficients = values[:n], values[n:]
	return in.finish("vector")
}

func unsigned(v []int8) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v))), len(v))
}

// AppendBasis appends the images of a basis, all of one length, to b.
func AppendBasis(b []byte, images [][]float64) []byte {
	b = appendUints(b, uint64(len(images)), uint64(len(images[0])))
	for _, v := range slices.Concat(images...) {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
	}
	return b
}

// DecodeBasis reverses AppendBasis.
func DecodeBasis(b []byte) ([][]float64, error) {
	in := reader{rest: b}
	count, length := in.upTo(1<<12), in.upTo(1<<12)
	b = in.take(count * length * 8)
	if len(b) == 0 {
		in.fail()
	}
	if err := in.finish("basis"); err != nil {
		return nil, err
	}
	values := make([]float64, count*length)
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(b[8*i:]))
	}
	return slices.Collect(slices.Chunk(values, length)), nil
}
