package catalogue

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/notes"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// A mount is a folder that was on another device than its parent.
type mount struct {
	Folder console.Name `json:"folder"`
	Device uint64       `json:"device"`
}

// notePlaces stores what a later run needs to know of the folders: where disks are
// mounted, and which bins and the like were asked for.
func (u *Update) notePlaces(ctx context.Context) error {
	mounts := u.mountsNow()
	named := slices.Clone(u.named)
	var places walk.Places
	for _, root := range u.Listing.Roots {
		if root != "" && !slices.Contains(named, console.Name(root)) && places.OfFolder(root) != "" {
			named = append(named, console.Name(root))
		}
	}
	if slices.Equal(mounts, u.mounts) && slices.Equal(named, u.named) {
		return nil
	}
	err := u.Store.Update(ctx, func(tx *db.Txn) error {
		return errors.Join(notes.WriteJSON(tx, notes.Mounts, mounts), notes.WriteJSON(tx, notes.Named, named))
	})
	if errors.Is(err, db.ErrDiskFull) {
		return nil // the next run will try again
	}
	return err
}

// mountsNow keeps the record of a disk that is absent, for as long as it has keys.
func (u *Update) mountsNow() (mounts []mount) {
	devices := maps.Clone(u.Listing.Mounts)
	for _, m := range u.mounts {
		folder := string(m.Folder)
		_, seen := devices[folder]
		within := slices.ContainsFunc(u.Listing.Roots, func(root string) bool { return walk.Holds(root, folder) })
		switch {
		case u.absentDisk(folder) == folder && (!within || u.anyKnown(folder)):
			devices[folder] = m.Device
		case !seen && walk.DeviceOf(folder) == m.Device:
			devices[folder] = m.Device // this walk did not pass it
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(devices)) {
		mounts = append(mounts, mount{console.Name(folder), devices[folder]})
	}
	return mounts
}

func (u *Update) anyKnown(folder string) bool {
	start := walk.Within(folder)
	for key := range u.known {
		if strings.HasPrefix(key, start) {
			return true
		}
	}
	return false
}

// noteGuests adds the checked paths that are new to a store which has other images. It
// drops those within a path that is at home there, as one given to add is.
func (u *Update) noteGuests(ctx context.Context) error {
	stats, err := u.Store.Stats(ctx)
	if err != nil {
		return err
	}
	guests := slices.Clone(u.guests)
	for _, root := range u.Listing.Roots {
		checked := slices.Contains(u.Checked, root)
		isGuest := slices.ContainsFunc(guests, func(guest console.Name) bool { return walk.Holds(string(guest), root) })
		switch {
		case root == "", checked && isGuest:
		case checked && stats.Images > 0 && u.known[root] == nil && !u.anyKnown(root):
			guests = append(guests, console.Name(root))
		default:
			guests = slices.DeleteFunc(guests, func(guest console.Name) bool { return walk.Holds(root, string(guest)) })
		}
	}
	if slices.Equal(guests, u.guests) {
		return nil
	}
	return u.Store.Update(ctx, func(tx *db.Txn) error { return notes.WriteJSON(tx, notes.Guests, guests) })
}
