package db

import (
	"cmp"
	"context"

	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/group"
	"github.com/axialdb/axialdb/db/internal/txn"
)

// A Group is an image to keep, and those that match it.
type Group struct {
	Keeper string
	Reason string // what it has that one of the Others lacks, for people

	// Copies hold nothing that their keepers do not. The keeper of each is the group's,
	// or else one of the Others.
	Copies []Copy
	// Others match Keeper, and must be kept too, as each has something of its own.
	Others []Copy

	// Partial says that the group has only Others, each of which shares a [Part] with
	// Keeper. An image can be in several such groups, and in one of copies too.
	Partial bool
}

// A Copy is an image in a [Group]. It matches its keeper itself, and is the query of that Match.
type Copy struct {
	Match
	Keeper string
	// Confirmed says that the two files are one picture, as by [Confirm]. Delete no
	// copy unseen without it.
	Confirmed bool
	// Reason says, for people, what a copy is to its keeper or what an other has.
	Reason string
}

// Grouping changes what Duplicates does. The zero value is the default. Its functions,
// but for Progress, are called from several goroutines at once.
type Grouping struct {
	Prefix string   // consider only the keys that start with it
	Keys   []string // if not nil, consider only these

	// AnyOrientation also groups images that are mirrored or turned by quarters. They are
	// Others. One that has only lost its EXIF orientation is a copy, even without this.
	AnyOrientation bool

	// Partial adds, after the groups of copies, one for each image that holds a part of
	// others, as by [Partial]. Copies are left out of those. It reads every file.
	Partial bool

	// AllPairs lists in Copies every worse image that one matches, whatever it holds, so
	// that an image can be in several groups.
	AllPairs bool

	// Last picks keys that rank after all others, so that they keep only each other.
	Last func(key string) bool
	// Prefer orders images that each hold all of the other, as for [slices.SortFunc].
	Prefer func(a, b string) int
	// Accept has the last word on each match.
	Accept func(tx *Txn, keeper, duplicate string) bool
	// Stays says why an image must be kept though a keeper holds all of it, or returns "".
	Stays func(keeper, duplicate string) string

	// File returns the file of an index-only image, to confirm it by. If that fails,
	// the image matches only those with the same bytes.
	File func(key string) ([]byte, error)
	// Unconfirmed hears of images that lost a match in confirming: with nil if the files
	// differ, and else with why they could not be compared.
	Unconfirmed func(key string, err error)

	// Memory, if not nil, holds what an earlier call with the same threshold left there.
	// Only the files that are new since are then searched for and confirmed, whatever their
	// keys. It takes 22 bytes an image, and about 100 for each copy with bytes of its own.
	Memory *[]byte

	// Progress is called as done rises to total.
	Progress func(done, total int)
}

// Duplicates groups the images of one snapshot that are within threshold of each
// other, far faster than a search for each would. Groups are sorted by keeper. They
// depend on the images alone, and no copy is in one through a chain.
//
// An image is a copy only if its keeper holds all that it holds: detail, depth and gamut
// of colour, metadata, layers, further pictures and films. An enlargement or a re-save adds
// nothing, so its source is the keeper. Among equals, the keeper is the largest file, and
// then has the first key.
//
// Up to [Same], a match counts only if its two files confirm it. Without them it stands
// unconfirmed, and more pixels count as more detail.
//
// Damaged images are left out, and named by an [ErrCorrupt] beside the groups.
func (db *DB) Duplicates(ctx context.Context, threshold float64, how *Grouping) (groups []Group, err error) {
	if err := txn.CheckThreshold(threshold); err != nil {
		return nil, err
	}
	how = cmp.Or(how, new(Grouping))
	options := group.Options{
		Threshold: threshold, Prefix: how.Prefix, Keys: how.Keys, AnyOrientation: how.AnyOrientation, AllPairs: how.AllPairs,
		Last: how.Last, Prefer: how.Prefer, Stays: how.Stays, File: how.File, Unconfirmed: how.Unconfirmed,
		Memory: how.Memory, Progress: how.Progress,
	}
	err = db.View(ctx, func(tx *Txn) error {
		if how.Accept != nil {
			options.Accept = func(keeper, duplicate string) bool { return how.Accept(tx, keeper, duplicate) }
		}
		found, err := group.Find(ctx, tx.inner.Snapshot(), options)
		groups = each(found, func(g group.Group) Group {
			return Group{Keeper: g.Keeper, Reason: g.Reason, Copies: each(g.Copies, newCopy), Others: each(g.Others, newCopy)}
		})
		if how.Partial && fault.Ignore(err, ErrCorrupt) == nil {
			parts, partsErr := tx.partialGroups(ctx, found, options)
			groups, err = append(groups, parts...), cmp.Or(partsErr, err)
		}
		return err
	})
	return groups, err
}

func newCopy(m group.Member) Copy {
	return Copy{Match(txn.MatchOf(m.Key, m.Match)), m.Keeper, m.Confirmed, m.Reason}
}
