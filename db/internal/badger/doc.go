// Package badger is the embedded engine. It is the only code that touches Badger
// or a store's folder. docs/format.md draws the files.
//
// Badger is used for ordering, snapshots and atomic, synced writes, and is
// never trusted with damaged input or with deciding what to destroy:
//
//   - Files are checked before Badger opens them (check.go). If its structure
//     is damaged, reads are served from the frames in the raw files (rescue.go).
//   - Badger's value-log collector never runs: it drops what follows damage and
//     can revive deleted values. collect.go does that job.
//   - Badger writes through mmap, where a full disk is fatal, so every write is
//     preceded by a check of the room that it may need (room.go).
package badger
