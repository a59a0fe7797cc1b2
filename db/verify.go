package db

import (
	"context"

	"github.com/axialdb/axialdb/db/internal/verify"
)

// A Report is what Verify, Rebuild or Salvage found.
type Report struct {
	Images int      // how many were sound, rebuilt or saved
	Values int      // how many plain values were sound or saved
	Damage []Damage // by key
}

// Damage is one thing wrong with a store.
type Damage struct {
	Key string // empty if it is not one image's
	Err error  // matches ErrCorrupt

	// Derived says that only something derived is damaged. The image can still
	// be read and found, and Rebuild mends it.
	Derived bool

	Value bool // the key is that of a plain value
}

func newReport(r verify.Report) Report {
	return Report{r.Images, r.Values, each(r.Damage, func(d verify.Damage) Damage { return Damage(d) })}
}

// Verify checks one snapshot: every table, every record, each file against its
// hash, vectors and features against their rasters, the index against the vectors,
// and the order distribution against a recount. If anything is damaged, the
// report says what and the error is [ErrCorrupt].
func (db *DB) Verify(ctx context.Context) (Report, error) {
	report, err := verify.Verify(ctx, db.set)
	return newReport(report), err
}

// Rebuild mends all damage to what is derived: a raster from its file, and all
// else from the rasters. It reports the images that it rebuilt, and the damage
// that remains, as Verify would. Delete such images or put them again; if the
// store cannot be written at all, use [Salvage].
func (db *DB) Rebuild(ctx context.Context) (Report, error) {
	report, err := verify.Rebuild(ctx, db.set)
	return newReport(report), err
}
