package vp8

import (
	"encoding/binary"
	"math/bits"
)

// A coder is the state of the arithmetic decoder (RFC 6386, section 7). Its methods take
// and return values, so that hot loops keep it in registers.
type coder struct {
	window uint64 // the next bits, from the top, less the start of the interval
	span   uint64 // the length of the interval less one: 127 to 254
	held   uint64 // how many bits of the window are counted as read from the data
	next   uint64
}

// slack is how far past its data a coder can get in one macroblock: 400 tokens of up to
// 22 decisions, each of up to 7 bits. The overrun is noticed after the macroblock.
const slack = 400*22*7/8 + 16

// refill makes sure of the bits for seven decisions, without a branch.
func (c coder) refill(data []byte) coder {
	word := binary.BigEndian.Uint64(data[c.next : c.next+8 : c.next+8])
	return coder{c.window | word>>(c.held&63), c.span, c.held | 56, c.next + (c.held^63)>>3}
}

// split returns the last value in the interval that stands for false, which has a
// probability of odds in 256.
func (c coder) split(odds uint8) uint64 { return c.span * uint64(odds) >> 8 }

func (c coder) above(split uint64) bool { return c.window>>56 > split }

// low and high narrow the interval to one side of a split.
func (c coder) low(split uint64) coder {
	n := &normal[uint8(split)]
	return coder{c.window << (n.shift & 7), uint64(n.span), c.held - uint64(n.shift), c.next}
}

func (c coder) high(split uint64) coder {
	n := &normal[uint8(c.span+^split)]
	return coder{(c.window + ^split<<56) << (n.shift & 7), uint64(n.span), c.held - uint64(n.shift), c.next}
}

// normal says how to bring each span back to 127 or more.
var normal = func() (table [256]struct{ shift, span uint8 }) {
	for span := range 255 {
		shift := bits.LeadingZeros8(uint8(span + 1))
		table[span].shift, table[span].span = uint8(shift), uint8((span+1)<<shift-1)
	}
	return table
}()

// A partition is a run of coded decisions. The assembly knows its layout.
type partition struct {
	coder
	data []byte // followed by slack
	size int
}

func newPartition(data []byte, size int) partition {
	return partition{coder: coder{span: 254}, data: data, size: size}
}

func (p *partition) overrun() bool { return 8*p.next-p.held > 8*uint64(p.size) }

// bit reads a decision, without a branch.
func (p *partition) bit(odds uint8) int {
	c := p.refill(p.data)
	split := c.split(odds)
	isHigh := uint64(int64(split-c.window>>56) >> 63)
	c.window -= (split + 1) << 56 & isHigh
	p.coder = c.low(split ^ (split^(c.span+^split))&isHigh)
	return int(isHigh & 1)
}

const even = 128

func (p *partition) flag() bool { return p.bit(even) == 1 }

func (p *partition) number(bits int) (n int) {
	for range bits {
		n = n<<1 | p.bit(even)
	}
	return n
}

// optional reads a signed number, which may be left out if it is zero.
func (p *partition) optional(bits int) int {
	if !p.flag() {
		return 0
	}
	n := p.number(bits)
	if p.flag() {
		return -n
	}
	return n
}

// A tree gives, for each node, where false and true lead: to a later node, or to leaf
// plus a value. The odds of a node have its number.
type tree [][2]uint8

const leaf = 128

func (p *partition) choose(t tree, odds []uint8) uint8 {
	c, node := p.refill(p.data), uint8(0)
	for node < leaf {
		split := c.split(odds[node])
		if c.above(split) {
			c, node = c.high(split), t[node][1]
		} else {
			c, node = c.low(split), t[node][0]
		}
	}
	p.coder = c
	return node - leaf
}
