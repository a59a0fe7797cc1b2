package verify

import (
	"context"

	"github.com/axialdb/axialdb/codec/holdings"
	"github.com/axialdb/axialdb/db/internal/derived"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/internal/txn"
)

// Rebuild is db.DB.Rebuild.
func Rebuild(ctx context.Context, set *derived.Set) (Report, error) {
	found, err := Verify(ctx, set)
	if err != nil && len(found.Damage) == 0 {
		return Report{}, err
	}
	var report Report
	for _, d := range found.Damage {
		var err error
		switch {
		case !d.Derived:
			report.Damage = append(report.Damage, d)
		case d.Key == "":
			err = set.RebuildShared(ctx)
		default:
			err = txn.Update(ctx, set, func(tx *txn.Txn) error { return putAgain(tx, d.Key) })
			if err == nil {
				report.Images++
			}
		}
		if err := fault.Ignore(err, fault.ErrNotFound); err != nil {
			return report, err
		}
	}
	return report, report.Err()
}

func putAgain(tx *txn.Txn, key string) error {
	item, err := tx.Find(records.Images, key)
	if err != nil {
		return err
	}
	img, err := item.Image()
	if err != nil {
		return err
	}
	if img.File != nil && !img.Stale() {
		img.Holdings = holdings.Read(img.File).Append(nil)
	}
	return tx.PutWhole(key, img)
}
