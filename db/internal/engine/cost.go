package engine

import (
	"fmt"

	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// The limits of a store are the same on every engine, so that a backup of one
// always fits another.
const (
	// MaxKeySize is the longest key, in bytes: any path on Linux fits.
	MaxKeySize = 4096

	// LargeValue is the size from which an engine may keep a value apart from its
	// name. It is above that of the largest catalogue entry.
	LargeValue = MaxKeySize + 256

	// ChunkSize is the most of a file that one value holds.
	ChunkSize = 16 << 20

	// A Badger transaction holds 15% of a 64 MiB memory table, and under 4 GiB in all.
	maxSmall = 9 << 20
	maxLarge = 2 << 30

	// MaxCommitSize is the most that one commit holds.
	MaxCommitSize = maxSmall + maxLarge

	// NameCost is the least that a record costs. Badger limits a transaction's
	// count of records as if each had 96 bytes or more.
	NameCost = 100

	// What Badger adds to a record in a table, and in a value log.
	smallOverhead = 24
	largeOverhead = 20
)

// A Cost bounds the bytes that some writes take: as names and small values, and
// as large values.
type Cost struct{ Small, Large int64 }

// CostOf is the cost of one record.
func CostOf(nameSize, bodySize int) Cost {
	value := frame.Overhead + nameSize + bodySize
	if value < LargeValue {
		return Cost{Small: int64(max(nameSize+value+smallOverhead, NameCost))}
	}
	return Cost{Small: NameCost, Large: int64(nameSize + value + largeOverhead)}
}

// Plus adds another cost.
func (c Cost) Plus(other Cost) Cost { return Cost{c.Small + other.Small, c.Large + other.Large} }

// Minus subtracts another cost.
func (c Cost) Minus(other Cost) Cost { return Cost{c.Small - other.Small, c.Large - other.Large} }

// Check fails if one commit cannot hold that much.
func (c Cost) Check() error {
	if c.Small > maxSmall || c.Large > maxLarge {
		return fmt.Errorf("%w: it can hold 2 GiB of files and %d MiB of keys and small records, or about 3,000 photos; "+
			"commit what it has and go on in another", fault.ErrTxnTooLarge, maxSmall>>20)
	}
	return nil
}

// A Claim is how much of a nearly full disk some writes may take.
type Claim int

// The claims.
const (
	Adding   Claim = iota // must leave the room to delete and compact
	Deleting              // may use the reserve, but for what compaction needs
	Moving                // may use all of it, as it gives more back
)
