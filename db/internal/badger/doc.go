// Package badger is the embedded engine, and the only package that imports Badger.
// docs/format.md draws the files.
//
// Badger writes each commit to its logs, keeps the versions in order and serves
// reads. It is never trusted with damaged input, with a sync, or with deciding what
// to destroy. So it does no work in the background:
//
//   - We sync its logs ourselves (session.go, package mapped).
//   - It writes a table only when we close it, and the write-ahead log stays until
//     we have checked and synced that table (restart.go).
//   - We merge its tables (merge.go): its own merge loses what it fails to write.
//   - We collect its value logs (package collect): its own collector drops what follows
//     damage, and can revive deleted values.
//   - We recover from a crash before it opens (recover.go).
//
// Badger learns of changes to its files only by a restart. Meanwhile a reader of the
// same files stands in for it (reader.go), so reads neither wait nor fail. That
// reader also serves a store that is opened read-only. If the files' structure is
// damaged, package rescue serves instead.
//
// # Locks
//
// In the order in which they are taken: reclaimLock, tablesLock, the turn. A read
// takes none of them.
package badger
