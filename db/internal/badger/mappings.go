package badger

import (
	"reflect"

	"github.com/dgraph-io/badger/v4"

	"github.com/axialdb/axialdb/db/internal/badger/logfile"
)

// logMappings returns the addresses at which Badger has mapped the write-ahead log and
// the value log that it writes to. Badger does not export them, and Windows cannot sync
// without them. It needs the turn.
func logMappings(db *badger.DB) (addresses []uintptr, err error) {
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
