package codec

import (
	"encoding/binary"
	"math"

	"github.com/cespare/xxhash/v2"
)

// A Named vector is the value of a caller's feature.
type Named struct {
	Name    string
	Version int
	Floats  []float32
}

// AppendNamed appends some named vectors to b. None is no bytes.
func AppendNamed(b []byte, vectors []Named) []byte {
	for _, v := range vectors {
		b = appendUints(appendBytes(b, v.Name), uint64(v.Version), uint64(len(v.Floats)))
		for _, x := range v.Floats {
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(x))
		}
	}
	return b
}

// DecodeNamed reverses AppendNamed.
func DecodeNamed(b []byte) ([]Named, error) {
	in := reader{rest: b}
	vectors := in.named()
	return vectors, in.finish("list of vectors")
}

func (r *reader) named() (vectors []Named) {
	for len(r.rest) > 0 {
		v := Named{Name: string(r.bytes()), Version: r.upTo(math.MaxInt32)}
		raw := r.take(4 * r.upTo(len(r.rest)/4))
		v.Floats = make([]float32, len(raw)/4)
		for i := range v.Floats {
			v.Floats[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
		vectors = append(vectors, v)
	}
	return vectors
}

// Features are the values that are computed from an image's raster.
type Features struct {
	// Seed orders the image among those that may be witnesses. It is the hash of the
	// key under which the image was put. Format 1 stored the Key itself instead.
	Seed uint64
	Key  string

	Attached bool // the image has attached vectors too, in their own record
	Version  int  // of the built-in features
	Builtin  []byte
	Custom   []Named
}

// Seed returns that of an image that is put under a key.
func Seed(key string) uint64 { return xxhash.Sum64String(key) }

// Append appends f to b.
func (f *Features) Append(b []byte) []byte {
	var attached uint64
	if f.Attached {
		attached = 1
	}
	b = appendBytes(b, f.Key)
	if f.Key == "" {
		b = appendUints(b, f.Seed)
	}
	return AppendNamed(appendBytes(appendUints(b, attached, uint64(f.Version)), f.Builtin), f.Custom)
}

// Decode reverses Append. Builtin shares b's memory.
func (f *Features) Decode(b []byte) error {
	in := reader{rest: b}
	f.Key = string(in.bytes())
	if f.Key == "" {
		f.Seed = in.uint()
	} else {
		f.Seed = Seed(f.Key)
	}
	f.Attached = in.upTo(1) == 1
	f.Version = in.upTo(math.MaxInt32)
	f.Builtin = in.bytes()
	f.Custom = in.named()
	return in.finish("features")
}
