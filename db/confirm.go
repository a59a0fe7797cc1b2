package db

import (
	"context"
	"image"

	"github.com/axialdb/axialdb/db/internal/content"
)

// A Confirmation is the verdict of [Confirm].
type Confirmation struct {
	Same   bool
	Reason string          // why not, for people
	Where  image.Rectangle // the worst difference, in the smaller picture's pixels
}

// Confirm compares two image files at the smaller one's full resolution. It
// accepts re-encoding and resizing, and rejects a local difference such as one
// digit of an invoice, which no search can see. Call it before deleting anything
// because of a match at [Same]. Of the options, which may be nil, only the limits apply.
func Confirm(ctx context.Context, a, b []byte, options *Options) (Confirmation, error) {
	config, err := options.config()
	if err != nil {
		return Confirmation{}, err
	}
	return confirmIn(ctx, config.Workshop, a, b)
}

// Confirm is the function [Confirm] within the store's limits.
func (db *DB) Confirm(a, b []byte) (Confirmation, error) {
	return db.ConfirmContext(context.Background(), a, b)
}

// ConfirmContext is [DB.Confirm] that stops when ctx ends.
func (db *DB) ConfirmContext(ctx context.Context, a, b []byte) (Confirmation, error) {
	if err := db.set.Usable(); err != nil {
		return Confirmation{}, err
	}
	return confirmIn(ctx, db.set.Workshop, a, b)
}

func confirmIn(ctx context.Context, w *content.Workshop, a, b []byte) (Confirmation, error) {
	result, err := w.Confirm(ctx, a, b)
	return Confirmation{Same: result.Same, Reason: result.Reason, Where: result.Where}, err
}
