package db

import (
	"cmp"
	"context"

	"github.com/axialdb/axialdb/db/internal/group"
	"github.com/axialdb/axialdb/db/internal/txn"
)

// A Group is an image to keep and its copies, best first. Each copy matches the
// keeper itself, with the copy as the query.
type Group struct {
	Keeper string
	Copies []Match
}

// Grouping changes what Duplicates does. The zero value is the default.
type Grouping struct {
	Prefix string // consider only these keys

	// AllPairs lists under each image every worse one that it matches, so that
	// an image can be in several groups.
	AllPairs bool

	// Last, if not nil, picks keys that rank after all others, so that they keep
	// only each other.
	Last func(key string) bool

	// Accept, if not nil, has the last word on each match, for instance by
	// [DB.Confirm]. It is called from several goroutines at once.
	Accept func(tx *Txn, keeper, duplicate string) bool

	// Progress, if not nil, is called as done rises to total.
	Progress func(done, total int)
}

// Duplicates groups the images of one snapshot that are within threshold of each
// other, far faster than a search for each would. Groups are sorted by keeper.
//
// It ranks the images: most pixels first, then the largest file, then by key.
// Each in turn joins the best keeper that it matches, or else becomes a keeper.
// So the groups depend on the images alone, and nothing is in one through a chain.
//
// Damaged images are left out, and named by an [ErrCorrupt] beside the groups.
func (db *DB) Duplicates(ctx context.Context, threshold float64, how *Grouping) (groups []Group, err error) {
	if err := txn.CheckThreshold(threshold); err != nil {
		return nil, err
	}
	how = cmp.Or(how, new(Grouping))
	options := group.Options{Threshold: threshold, Prefix: how.Prefix, AllPairs: how.AllPairs, Last: how.Last, Progress: how.Progress}
	err = db.View(ctx, func(tx *Txn) error {
		if how.Accept != nil {
			options.Accept = func(keeper, duplicate string) bool { return how.Accept(tx, keeper, duplicate) }
		}
		found, err := group.Find(ctx, tx.inner.Snapshot(), options)
		groups = each(found, func(g group.Group) Group { return Group{g.Keeper, newMatches(g.Copies)} })
		return err
	})
	return groups, err
}
