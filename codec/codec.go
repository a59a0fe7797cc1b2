// Package codec turns the values that a store keeps into bytes and back.
// docs/format.md draws every byte. Decoding never trusts its input, but only a
// backup has checksums here: the store adds its own around each record.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// ErrMalformed reports bytes that no encoder here could have written.
var ErrMalformed = errors.New("malformed")

func appendUints(b []byte, values ...uint64) []byte {
	for _, v := range values {
		b = binary.AppendUvarint(b, v)
	}
	return b
}

func appendNumbers(b []byte, numbers []*uint64) []byte {
	for _, n := range numbers {
		b = appendUints(b, *n)
	}
	return b
}

func appendBytes[T string | []byte](b []byte, value T) []byte {
	return append(appendUints(b, uint64(len(value))), value...)
}

// A reader takes fields off the front of a record. After one is missing or out
// of range, it returns zeros and finish fails.
type reader struct {
	rest []byte
	bad  bool
}

func (r *reader) fail() { r.rest, r.bad = nil, true }

func (r *reader) require(condition bool) {
	if !condition {
		r.fail()
	}
}

func (r *reader) uint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *reader) numbers(numbers []*uint64) {
	for _, n := range numbers {
		*n = r.uint()
	}
}

func (r *reader) upTo(limit int) int {
	v := r.uint()
	if v > uint64(limit) {
		r.fail()
		return 0
	}
	return int(v)
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.fail()
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) bytes() []byte { return r.take(r.upTo(len(r.rest))) }

func (r *reader) finish(what string) error {
	if r.bad || len(r.rest) > 0 {
		return fmt.Errorf("%w %s", ErrMalformed, what)
	}
	return nil
}
