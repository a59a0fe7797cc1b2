package db

import (
	"cmp"
	"context"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/index"
)

// Stats describe a store as a whole.
type Stats struct {
	Images int
	Values int // plain ones

	// Stale images were decoded by an earlier release: see [Info]. Upgrading counts the images
	// that an upgrade has yet to write again. Compact waits for that.
	Stale, Upgrading int

	// The bytes of the stored images, by kind. Metadata includes attached vectors.
	FileBytes, RasterBytes, MetadataBytes int64
	ValueBytes                            int64 // of the plain values
	// DiskBytes adds the catalogue, the vectors, and what Compact would free.
	DiskBytes int64

	// MemoryBytes is what the indexes that searches have loaded so far take.
	MemoryBytes int64

	// Partial says that the store keeps what a search with [Partial] needs.
	Partial bool

	Basis     string // "fixed", or the scheme that trained it
	BasisSize int    // coefficients a signature
	Format    int    // the version of the files
	Kernel    string // the machine code that searches on this CPU
}

// Stats returns the current figures. It reads no image.
func (db *DB) Stats(ctx context.Context) (stats Stats, err error) {
	err = db.set.View(ctx, func(s *commit.Snapshot) error {
		h := s.Head
		stats = Stats{
			Images: int(h.Images), Stale: int(h.Stale), Upgrading: int(h.Outdated),
			Values: int(h.Values), ValueBytes: int64(h.ValueBytes),
			FileBytes: int64(h.FileBytes), RasterBytes: int64(h.RasterBytes), MetadataBytes: int64(h.MetadataBytes),
			Basis: cmp.Or(h.Scheme, "fixed"), BasisSize: s.Basis.Size(),
			MemoryBytes: db.set.Memory(s),
			Format:      s.Format, Kernel: index.Kernel(),
		}
		stats.Partial, err = db.set.UsesLocalFeatures(ctx, s)
		if err != nil {
			return err
		}
		stats.DiskBytes, err = db.set.Engine.Size(ctx)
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

// Counters takes no lock, and works after Close too.
func (db *DB) Counters() Counters {
	c := &db.set.Counters
	return Counters{
		c.Commits.Load(), c.Syncs.Load(), c.Conflicts.Load(), c.Puts.Load(), c.Removals.Load(),
		c.Searches.Load(), c.Candidates.Load(), c.Matches.Load(),
	}
}
