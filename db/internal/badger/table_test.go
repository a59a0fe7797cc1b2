package badger

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// The check runs without folder.Guard here, so a panic fails.
func FuzzTable(f *testing.F) {
	e := mustOpen(f, f.TempDir(), Create)
	check(f, e.Close())
	table, err := os.ReadFile(e.dir.Path(folder.Table.Name(1)))
	check(f, err)
	check(f, checkTable(context.Background(), "seed", table, everyBlock))
	f.Add(table)
	f.Fuzz(func(t *testing.T, data []byte) {
		err := checkTable(t.Context(), "table", data, everyBlock)
		if err != nil && !errors.Is(err, fault.ErrCorrupt) {
			t.Error(err)
		}
	})
}
