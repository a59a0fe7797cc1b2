package db

import (
	"cmp"
	"context"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/index"
)

// Stats describe a store as a whole.
type Stats struct {
	Images int

	// The bytes of the stored images, by kind.
	FileBytes, RasterBytes, MetadataBytes int64
	// DiskBytes adds the catalogue, the vectors, and what Compact would free.
	DiskBytes int64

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
		stats.DiskBytes, err = db.store.DiskSize()
		return err
	})
	return stats, err
}
