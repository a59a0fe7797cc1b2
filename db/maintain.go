package db

import "context"

// Compact returns the disk space of deleted and replaced images now; a store
// that stays open also does so by itself. Transactions go on meanwhile, with
// short pauses. It waits for those that began before it, so it must not be
// called from within one.
func (db *DB) Compact(ctx context.Context) error { return db.set.Compact(ctx) }
