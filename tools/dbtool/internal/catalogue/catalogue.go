// Package catalogue keeps a store up to date with the files in some folders.
package catalogue

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/notes"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// A Change is what an update did to a key.
type Change string

// The changes.
const (
	Added   Change = "added"
	Updated Change = "updated"
	Moved   Change = "moved"
	Removed Change = "removed"
)

// A Keeping says whether files are stored whole.
type Keeping int

// The keepings.
const (
	// AsBefore stores no file in a store that has only index-only images, nor in
	// place of an index-only image.
	AsBefore Keeping = iota
	IndexOnly
	Whole
)

// An Update stores the files that are new or have changed.
type Update struct {
	*disk.Decoder
	Dir     string // the store's own folder
	Exclude walk.Globs
	Keeping Keeping
	Force   bool // read unchanged files too
	Prune   bool

	// Shared says that other machines use the store, so that a key whose file is not here
	// may be one of theirs.
	Shared bool

	// Checked are those of the paths that are to be checked against the store, such as a
	// memory card. One that the store did not know is remembered as a guest.
	Checked []string

	// SayIndexOnly says so if new files are not stored, though nobody asked for that.
	SayIndexOnly bool

	// Changed, if not nil, hears of each change once it is on disk. Only a move is from a key.
	Changed func(key string, change Change, from string)

	// Run sets these.
	Listing   walk.Listing
	Unchanged int

	known  map[string]*record // under the roots, as the store was before
	mounts []mount
	absent []string // those of the mounts whose disks are not there; nil until asked for
	named  []console.Name
	guests []console.Name
}

// A record is what the store knows of a file. That of a damaged image matches none.
type record struct {
	db.Info
	damaged  bool
	replaced bool // its file was read again
	present  bool // the walk found a file at its key
}

func recordOf(info db.Info) *record {
	info.Metadata = nil
	return &record{Info: info}
}

func (r *record) stamp() walk.Stamp { return disk.StampOf(r.Info) }

func (r *record) whole() bool { return !r.IndexOnly && !r.damaged }

func (r *record) isPresent() bool { return r != nil && r.present }

// Unmodified returns what the store has of a file that Run found up to date.
func (u *Update) Unmodified(key string) (db.Info, bool) {
	r := u.known[key]
	if !r.isPresent() || r.replaced {
		return db.Info{}, false
	}
	return r.Info, true
}

// Run brings the store up to date with some files and folders.
func (u *Update) Run(ctx context.Context, paths []string) error {
	if u.Changed == nil {
		u.Changed = func(string, Change, string) {}
	}
	if err := u.survey(ctx, paths); err != nil {
		return err
	}
	defer u.Finish()
	inputs, err := u.images(ctx, u.outdated())
	if err != nil {
		return err
	}
	inputs, err = u.followMoves(ctx, inputs)
	if err != nil {
		return err
	}
	if err := u.noteGuests(ctx); err != nil {
		return err
	}
	if u.Prune { // before adding, as it makes room
		err := Remove(ctx, u.Store, (*db.Txn).Delete, u.gone(), func(key string) { u.Changed(key, Removed, "") })
		if err != nil {
			return err
		}
	}
	if err := u.load(ctx, inputs); err != nil {
		return err
	}
	return u.notePlaces(ctx)
}

// survey walks the folders while it lists their keys.
func (u *Update) survey(ctx context.Context, paths []string) error {
	roots, err := walk.Absolute(paths)
	if err != nil {
		return err
	}
	var both errgroup.Group
	both.Go(func() (err error) {
		u.Listing, err = walk.Files(ctx, u.Console, roots, u.Dir, u.Exclude)
		return err
	})
	both.Go(func() error {
		return u.Store.View(ctx, func(tx *db.Txn) error { return u.list(tx, roots) })
	})
	return both.Wait()
}

func (u *Update) list(tx *db.Txn, roots []string) error {
	u.known = map[string]*record{}
	for _, root := range roots {
		if root == "" || len(root) > db.MaxKeySize {
			continue
		}
		for info, err := range tx.List(root) {
			switch {
			case err == nil:
				u.known[info.Key] = recordOf(info)
			case info.Key != "":
				u.known[info.Key] = &record{Info: db.Info{Size: -1}, damaged: true}
			default:
				return err
			}
		}
	}
	return errors.Join(notes.ReadJSON(tx, notes.Mounts, &u.mounts), notes.ReadJSON(tx, notes.Named, &u.named), notes.ReadJSON(tx, notes.Guests, &u.guests))
}

// outdated returns the files that are new or have changed.
func (u *Update) outdated() (inputs []walk.Input) {
	for _, in := range u.Listing.Inputs {
		old, known := u.known[in.Path]
		if known {
			old.present = true
		}
		if known && u.upToDate(in, old) {
			u.Unchanged++
		} else {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

func (u *Update) upToDate(in walk.Input, old *record) bool {
	return old.stamp() == in.Stamp && !u.Force && !old.Stale && (old.whole() || u.Keeping != Whole)
}

// images drops the files that are not named like images and do not start like any, so
// that films and sidecars do not count as news at every visit.
func (u *Update) images(ctx context.Context, inputs []walk.Input) ([]walk.Input, error) {
	err := u.InParallel(ctx, "looking", len(inputs), func(_ context.Context, i int) error {
		if inputs[i].Expected {
			return nil
		}
		f, err := u.Open(inputs[i])
		if err != nil {
			u.Refuse(inputs[i], err)
			inputs[i].Path = ""
			return nil
		}
		return f.Close()
	})
	return slices.DeleteFunc(inputs, func(in walk.Input) bool { return in.Path == "" }), err
}
