// Package mapped makes durable what Badger has written to its mapped logs: Flush, and then
// Sync on a descriptor of our own for each log.
package mapped

import (
	"reflect"

	"github.com/axialdb/axialdb/db/internal/badger/logfile"
)

// A DB is a running Badger.
type DB interface{ Sync() error }

// Addresses returns the addresses at which Badger has mapped the write-ahead log and
// the value log that it writes to. Badger does not export them, and Windows cannot sync
// without them. No commit may be in progress.
func Addresses(db DB) (addresses []uintptr, err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			err = logfile.UnknownLayout("its mapped logs cannot be found (%v)", cause)
		}
	}()
	fields := reflect.ValueOf(db).Elem()
	wal := fields.FieldByName("mt").Elem().FieldByName("wal")
	logs := fields.FieldByName("vlog")
	newest := uint32(logs.FieldByName("maxFid").Uint())
	log := logs.FieldByName("filesMap").MapIndex(reflect.ValueOf(newest))
	for _, file := range []reflect.Value{wal, log} {
		addresses = append(addresses, file.Elem().FieldByName("Data").Pointer())
	}
	return addresses, nil
}
