// Package hook lets the packages under db open a *db.DB on an engine of their own,
// without db exporting anything for it.
package hook

import (
	"context"

	"github.com/axialdb/axialdb/db/internal/engine"
)

// Open is set by package db. It takes a *db.Options and returns a *db.DB. It checks
// the options before it calls open. The name is for errors and the log.
var Open func(ctx context.Context, name string, options any, open func() (engine.Engine, error)) (any, error)

// Salvage is set by package db. It copies the sound part of a *db.DB to a new folder, closes
// the store, and returns a db.Report.
var Salvage func(ctx context.Context, damaged any, to string) (any, error)
