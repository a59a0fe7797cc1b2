package heif

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Compiled WebAssembly runs until it returns. Meanwhile it cannot be cancelled, it holds
// up the garbage collector and so the whole program, and it decodes as many hidden
// frames as a file cares to hold. So a meter is written into the decoder's code.
//
// Each pass of a loop that holds another loop or a call burns one unit of fuel. At every
// 256th unit the code steps out to Go, and traps if it has no fuel left or has been told
// to stop. The innermost loops are left alone, as they are where the time goes, and none
// is longer than a row. The runtime's own way to cancel steps out in every loop, which
// is several times slower.
//
// The encoding is that of the WebAssembly core specification 2.0, section 5.

// The meter's words lie in the lowest addresses, which C leaves unused.
const (
	fuelAt = 8  // 64 bits
	stopAt = 16 // 32 bits
)

// Opcodes.
const (
	opUnreachable, opBlock, opLoop, opIf, opEnd = 0x00, 0x02, 0x03, 0x04, 0x0b
	opBranch, opBranchIf, opBranchTable         = 0x0c, 0x0d, 0x0e
	opCall, opCallIndirect, opDrop, opSelectOf  = 0x10, 0x11, 0x1a, 0x1c
	opLocalGet, opTableSet                      = 0x20, 0x26
	opLoad32, opLoad64, opLoad8, opStore64      = 0x28, 0x29, 0x2d, 0x37
	opLastStore, opMemorySize, opMemoryGrow     = 0x3e, 0x3f, 0x40
	opConst32, opConst64, opFloat32, opFloat64  = 0x41, 0x42, 0x43, 0x44
	opIsZero32, opAtMost64, opOr32, opMinus64   = 0x45, 0x57, 0x72, 0x7d
	opLastNumeric, opNull, opIsNull, opFunction = 0xc4, 0xd0, 0xd1, 0xd2
	opBulk, opVector, opAtomic                  = 0xfc, 0xfd, 0xfe

	noResult = 0x40
)

// tick is the code that starts each metered loop.
var tick = []byte{
	opConst32, fuelAt, opConst32, fuelAt, opLoad64, 0, 0, opConst64, 1, opMinus64, opStore64, 0, 0,
	opConst32, fuelAt, opLoad8, 0, 0, opIsZero32, opIf, noResult,
	opConst32, 0, opMemoryGrow, 0, opDrop, // grows nothing, but is done in Go
	opConst32, fuelAt, opLoad64, 0, 0, opConst64, 0, opAtMost64,
	opConst32, stopAt, opLoad32, 0, 0, opOr32, opIf, noResult, opUnreachable, opEnd,
	opEnd,
}

var errModule = errors.New("the WebAssembly module is of an unknown kind")

// A cursor reads a module. Once it has failed it has no bytes left.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.fail()
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) fail() { *c = cursor{failed: true} }

// number reads an unsigned number, or passes over a signed one.
func (c *cursor) number() (v uint64) {
	for i, b := range c.rest {
		v |= uint64(b&0x7f) << (7 * i)
		if b < 0x80 {
			c.rest = c.rest[i+1:]
			return v
		}
	}
	c.fail()
	return 0
}

func (c *cursor) skipNumbers(n uint64) {
	for ; n > 0 && !c.failed; n-- {
		c.number()
	}
}

func (c *cursor) sized() *cursor {
	body := c.take(c.number())
	return &cursor{rest: body, failed: c.failed}
}

func appendSized(out, body []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(body))), body...)
}

// metered returns a module with the meter written into it.
func metered(module []byte) ([]byte, error) {
	const headerSize, codeSection = 8, 10
	c := &cursor{rest: module}
	out := slices.Clone(c.take(headerSize))
	for len(c.rest) > 0 {
		kind := c.take(1)[0]
		section := c.sized()
		body := section.rest
		if kind == codeSection {
			body = binary.AppendUvarint(nil, section.number())
			for len(section.rest) > 0 {
				function := section.sized()
				body = appendSized(body, meteredFunction(function))
				if function.failed {
					return nil, errModule
				}
			}
		}
		out = appendSized(append(out, kind), body)
	}
	if c.failed {
		return nil, errModule
	}
	return out, nil
}

func meteredFunction(c *cursor) (out []byte) {
	code := c.rest
	for n := c.number(); n > 0 && !c.failed; n-- {
		c.skipNumbers(2) // a count of locals, and their type
	}
	const notALoop = -1
	var open []int // for each open block, where the innermost loop around it or at it starts
	var starts []int
	loop := notALoop
	for len(c.rest) > 0 {
		op := c.take(1)[0]
		c.skipOperands(op)
		if loop != notALoop && (op == opLoop || op == opCall || op == opCallIndirect) {
			starts = append(starts, loop)
		}
		switch {
		case op == opBlock || op == opIf:
			open = append(open, loop)
		case op == opLoop:
			open = append(open, loop)
			loop = len(code) - len(c.rest)
		case op == opEnd && len(open) > 0:
			loop = open[len(open)-1]
			open = open[:len(open)-1]
		}
	}
	slices.Sort(starts)
	copied := 0
	for _, start := range slices.Compact(starts) {
		out = append(append(out, code[copied:start]...), tick...)
		copied = start
	}
	return append(out, code[copied:]...)
}

func (c *cursor) skipOperands(op byte) {
	switch {
	case op == opCallIndirect, opLoad32 <= op && op <= opLastStore:
		c.skipNumbers(2)
	case opBlock <= op && op <= opIf, op == opBranch, op == opBranchIf, op == opCall, op == opNull, op == opFunction,
		opLocalGet <= op && op <= opTableSet, opMemorySize <= op && op <= opConst64:
		c.number()
	case op == opBranchTable:
		c.skipNumbers(c.number() + 1)
	case op == opSelectOf:
		c.skipNumbers(c.number())
	case op == opFloat32:
		c.take(4)
	case op == opFloat64:
		c.take(8)
	case op == opBulk:
		c.skipBulkOperands(c.number())
	case op == opVector:
		c.skipVectorOperands(c.number())
	case op == opAtomic:
		const fence = 3
		if c.number() != fence {
			c.number()
		}
		c.number()
	case op > opLastNumeric && op != opIsNull:
		c.fail()
	}
}

func (c *cursor) skipBulkOperands(op uint64) {
	const firstWithOperands = 8 // memory.init
	counts := [...]uint64{2, 1, 2, 1, 2, 1, 2, 1, 1, 1}
	switch {
	case op >= firstWithOperands+uint64(len(counts)):
		c.fail()
	case op >= firstWithOperands:
		c.skipNumbers(counts[op-firstWithOperands])
	}
}

func (c *cursor) skipVectorOperands(op uint64) {
	switch {
	case op <= 11, op == 92, op == 93: // loads and stores
		c.skipNumbers(2)
	case op == 12, op == 13: // a constant, a shuffle
		c.take(16)
	case 21 <= op && op <= 34: // one lane
		c.take(1)
	case 84 <= op && op <= 91: // loads and stores of one lane
		c.skipNumbers(2)
		c.take(1)
	}
}
