// Package bitstream reads big-endian fields of any width.
package bitstream

// A Reader takes bits from the top of each byte. Past the end it returns zeros,
// so a parser can check for that once, with Overrun.
type Reader struct {
	data []byte
	at   int // in bits
}

// New returns a reader at the start of data.
func New(data []byte) *Reader { return &Reader{data: data} }

// Peek returns the next n bits, at most 32, without moving.
func (r *Reader) Peek(n int) int {
	var window uint64
	for i := r.at / 8; i < r.at/8+5; i++ {
		if window <<= 8; i < len(r.data) {
			window |= uint64(r.data[i])
		}
	}
	return int(window << (24 + r.at%8) >> (64 - n))
}

// Skip moves past n bits.
func (r *Reader) Skip(n int) { r.at += n }

// Bits reads n bits, at most 32.
func (r *Reader) Bits(n int) int {
	v := r.Peek(n)
	r.at += n
	return v
}

// Flag reads one bit.
func (r *Reader) Flag() bool { return r.Bits(1) == 1 }

// Align moves to the next byte boundary.
func (r *Reader) Align() { r.at = (r.at + 7) &^ 7 }

// Rest returns the bytes from the current one on.
func (r *Reader) Rest() []byte { return r.data[min(r.at/8, len(r.data)):] }

// Overrun reports whether more has been read than there is.
func (r *Reader) Overrun() bool { return r.at > 8*len(r.data) }
