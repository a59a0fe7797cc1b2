package db

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/index"
)

// Stats describe a store as a whole.
type Stats struct {
	Images int

	// The bytes of the stored images, by kind. Metadata includes attached vectors.
	FileBytes, RasterBytes, MetadataBytes int64
	// DiskBytes adds the catalogue, the vectors, and what Compact would free.
	DiskBytes int64

	// MemoryBytes is what the indexes that searches have loaded so far take.
	MemoryBytes int64

	Basis     string // "fixed", or the scheme that trained it
	BasisSize int    // coefficients a signature
	Format    int    // the version of the files
	Kernel    string // the machine code that searches on this CPU
}

// Stats returns the current figures. It reads no image.
func (db *DB) Stats(ctx context.Context) (stats Stats, err error) {
	err = db.View(ctx, func(tx *Txn) error {
		h := tx.snapshot.head
		stats = Stats{
			Images:    int(h.Images),
			FileBytes: int64(h.FileBytes), RasterBytes: int64(h.RasterBytes), MetadataBytes: int64(h.MetadataBytes),
			Basis: cmp.Or(h.Scheme, "fixed"), BasisSize: db.basis.Load().Size(),
			Format: codec.Format, Kernel: index.Kernel(),
		}
		if columns := tx.snapshot.columns.Load(); columns != nil {
			stats.MemoryBytes += columns.Memory()
		}
		if table := tx.snapshot.table.Load(); table != nil {
			stats.MemoryBytes += table.Memory()
		}
		stats.DiskBytes, err = db.store.DiskSize()
		return err
	})
	return stats, err
}

// Counters count what a DB has done since it was opened. They only rise, as a
// metrics system expects.
type Counters struct {
	Commits   int64 // transactions that wrote
	Syncs     int64 // groups in which they went to disk
	Conflicts int64 // times that a closure was run again
	Puts      int64
	Removals  int64 // images deleted or replaced

	Searches   int64
	Candidates int64 // images that passed an index, and so were read
	Matches    int64
}

type counters struct{ commits, syncs, conflicts, puts, removals, searches, candidates, matches atomic.Int64 }

func (c *counters) noteGroup(commits, puts, removals int) {
	c.syncs.Add(1)
	c.commits.Add(int64(commits))
	c.puts.Add(int64(puts))
	c.removals.Add(int64(removals))
}

// Counters takes no lock, and works after Close too.
func (db *DB) Counters() Counters {
	c := &db.counters
	return Counters{
		c.commits.Load(), c.syncs.Load(), c.conflicts.Load(), c.puts.Load(), c.removals.Load(),
		c.searches.Load(), c.candidates.Load(), c.matches.Load(),
	}
}
