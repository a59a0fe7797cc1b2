package catalogue

import (
	"context"
	"crypto/sha256"
	"errors"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// A move is a stored image whose file has the same bytes at another path or time.
type move struct {
	from string
	to   walk.Input
}

// movesAtOnce is well within a transaction, and makes the syncs cheap.
const movesAtOnce = 1000

// followMoves finds the inputs that are stored already, as files that have since been
// moved or touched, and corrects their keys and times. It returns those still to be read.
func (u *Update) followMoves(ctx context.Context, inputs []walk.Input) ([]walk.Input, error) {
	var fresh, suspects []walk.Input
	for _, in := range inputs {
		old, known := u.known[in.Path]
		switch {
		case !known && len(in.Path) <= db.MaxKeySize:
			fresh = append(fresh, in)
		case known && int64(old.Size) == in.Size && old.stamp() != in.Stamp:
			suspects = append(suspects, in)
		}
	}
	vanished, sizes, err := u.vanished(ctx, fresh)
	if err != nil {
		return nil, err
	}
	suspects = append(suspects, slices.DeleteFunc(fresh, func(in walk.Input) bool { return !sizes[in.Size] })...)
	digests := make([][sha256.Size]byte, len(suspects))
	err = u.InParallel(ctx, "looking for moves", len(suspects), func(ctx context.Context, i int) error {
		digests[i], _ = disk.Digest(ctx, suspects[i].Path) // adding it will say what is wrong
		return nil
	})
	if err != nil {
		return nil, err
	}
	var moves []move
	for i, in := range suspects {
		old, known := u.known[in.Path]
		from := vanished[digests[i]]
		switch {
		case known && old.SHA256 == digests[i]:
			moves = append(moves, move{in.Path, in})
		case !known && len(from) > 0:
			moves = append(moves, move{from[0].Key, in})
			u.known[from[0].Key] = recordOf(from[0])
			vanished[digests[i]] = from[1:]
		}
	}
	for group := range slices.Chunk(moves, movesAtOnce) {
		if err := u.commitMoves(ctx, group); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(inputs, func(in walk.Input) bool {
		now, known := u.known[in.Path]
		return known && u.upToDate(in, now)
	}), nil
}

// vanished returns, by digest, the stored images whose files have gone and had the
// size of a new one. It also returns those sizes.
func (u *Update) vanished(ctx context.Context, fresh []walk.Input) (map[[sha256.Size]byte][]db.Info, map[int64]bool, error) {
	if len(fresh) == 0 {
		return nil, nil, nil
	}
	sizes := map[int64]bool{}
	for _, in := range fresh {
		sizes[in.Size] = false
	}
	vanished := map[[sha256.Size]byte][]db.Info{}
	err := u.Store.View(ctx, func(tx *db.Txn) error {
		for info, err := range tx.List("") {
			_, wanted := sizes[int64(info.Size)]
			if err != nil || !wanted || !disk.NamesFile(info) || u.known[info.Key].isPresent() {
				continue
			}
			if u.Shared && u.known[info.Key] == nil {
				continue
			}
			_, err = os.Lstat(info.Key)
			if walk.IsGone(err) && u.absentDisk(info.Key) == "" {
				vanished[info.SHA256] = append(vanished[info.SHA256], info)
				sizes[int64(info.Size)] = true
			}
		}
		return ctx.Err()
	})
	return vanished, sizes, err
}

func (u *Update) commitMoves(ctx context.Context, moves []move) error {
	err := u.Store.Update(ctx, func(tx *db.Txn) error {
		var writes errgroup.Group // each reads its image, which is most of the work
		for share := range slices.Chunk(moves, len(moves)/runtime.GOMAXPROCS(0)+1) {
			writes.Go(func() error { return u.writeMoves(tx, share) })
		}
		return writes.Wait()
	})
	if errors.Is(err, db.ErrDiskFull) {
		return nil // pruning may make room, and adding will say if not
	}
	if err != nil {
		return err
	}
	for _, m := range moves {
		now := u.known[m.from]
		now.Key = m.to.Path
		now.ModTime = time.Unix(0, m.to.Modified)
		now.present = true
		delete(u.known, m.from)
		u.known[m.to.Path] = now
		if m.from != m.to.Path {
			u.Changed(m.to.Path, Moved, m.from)
		} else if u.upToDate(m.to, now) {
			u.Unchanged++
		}
	}
	return nil
}

func (u *Update) writeMoves(tx *db.Txn, moves []move) (err error) {
	for _, m := range moves {
		if u.known[m.from].stamp() != m.to.Stamp {
			err = tx.SetModTime(m.from, time.Unix(0, m.to.Modified))
		}
		if err == nil && m.from != m.to.Path {
			err = tx.Rename(m.from, m.to.Path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
