package codec

import (
	"errors"
	"sync"

	"github.com/klauspost/compress/huff0"
)

// The ways that a block of bytes is kept.
const (
	raw = iota
	repeated
	huffman
)

// Decoders are pooled apart, as huff0 keeps different tables in each role.
var (
	encoders = sync.Pool{New: func() any { return &huff0.Scratch{Reuse: huff0.ReusePolicyNone} }}
	decoders = sync.Pool{New: func() any { return new(huff0.Scratch) }}
)

// appendBlock compresses block, whose length the reader must know. A saving
// below a sixteenth is not worth the time to decode.
func appendBlock(b, block []byte) []byte {
	s := encoders.Get().(*huff0.Scratch)
	defer encoders.Put(s)
	packed, _, err := huff0.Compress4X(block, s)
	switch {
	case errors.Is(err, huff0.ErrUseRLE):
		return append(b, repeated, block[0])
	case err != nil || len(packed)+3 > len(block)-len(block)/16:
		return append(append(b, raw), block...)
	}
	return appendBytes(append(b, huffman), packed)
}

// block fills dst with what appendBlock wrote.
func (r *reader) block(dst []byte) {
	switch r.upTo(huffman) {
	case raw:
		copy(dst, r.take(len(dst)))
	case repeated:
		for _, v := range r.take(1) {
			for i := range dst {
				dst[i] = v
			}
		}
	case huffman:
		pooled := decoders.Get().(*huff0.Scratch)
		defer decoders.Put(pooled)
		s, streams, err := huff0.ReadTable(r.bytes(), pooled)
		if err == nil {
			streams, err = s.Decoder().Decompress4X(dst[:0:len(dst)], streams)
		}
		if err != nil || len(streams) != len(dst) {
			r.fail()
		}
	}
}
