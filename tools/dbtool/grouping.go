package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/axialdb/axialdb/db"
)

// A grouping ranks all images from best to worst. Each then joins the best
// keeper that it matches, or else is a keeper itself. That depends on nothing
// but the images, and no image is in a group through a chain of others.
type grouping struct {
	*app
	threshold threshold
	allPairs  bool // match every better image, keeper or not

	decoder *decoder
	tx      *db.Txn
	members []*member // best first
	ranks   map[string]int
}

type member struct {
	key          string
	pixels, size int
	indexOnly    bool

	copyOf  []db.Match    // with better images
	joined  atomic.Bool   // it is known to be no keeper
	decided chan struct{} // closed once joined is final
}

func (g *grouping) run(store *db.DB, tx *db.Txn) error {
	g.decoder, g.tx = g.newDecoder(store), tx
	err := g.eachImage(tx, "", func(key string, info db.Info) {
		g.members = append(g.members, &member{
			key: key, pixels: info.Width * info.Height, size: info.Size, indexOnly: info.IndexOnly, decided: make(chan struct{}),
		})
	})
	if err != nil {
		return err
	}
	slices.SortFunc(g.members, func(a, b *member) int {
		return cmp.Or(cmp.Compare(b.pixels, a.pixels), cmp.Compare(b.size, a.size), strings.Compare(a.key, b.key))
	})
	g.ranks = make(map[string]int, len(g.members))
	for i, m := range g.members {
		g.ranks[m.key] = i
	}
	return g.inParallel(g.ctx, "comparing", len(g.members), g.place)
}

// place waits only for better images, which were started before it.
func (g *grouping) place(ctx context.Context, rank int) error {
	m := g.members[rank]
	defer close(m.decided)
	matches, err := g.tx.SimilarTo(m.key, float64(g.threshold), db.Filter(func(key string, _ []byte) bool {
		i, ok := g.ranks[key]
		return ok && i < rank && !g.members[i].joined.Load()
	}))
	if errors.Is(err, db.ErrCorrupt) {
		g.skip("%v", err)
	} else if err != nil {
		return err
	}
	slices.SortFunc(matches, func(a, b db.Match) int { return cmp.Compare(g.ranks[a.Key], g.ranks[b.Key]) })
	for _, match := range matches {
		better := g.members[g.ranks[match.Key]]
		if !g.allPairs {
			select {
			case <-better.decided:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if better.joined.Load() || oneFile(better.key, m.key) || g.threshold <= db.Same && !g.confirm(ctx, better, m) {
			continue
		}
		if m.copyOf = append(m.copyOf, match); !g.allPairs {
			m.joined.Store(true)
			break
		}
	}
	return ctx.Err()
}

// oneFile reports whether two keys are links to one file, where deleting one
// would free nothing, or break the other.
func oneFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return filepath.IsAbs(a) && filepath.IsAbs(b) && errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// confirm says why, if it returns false.
func (g *grouping) confirm(ctx context.Context, a, b *member) bool {
	// Confirm holds both pictures at the smaller one's size, and decodes both.
	release, err := g.decoder.work.take(ctx, int64(a.size+b.size+12*b.pixels+8*a.pixels))
	if err != nil {
		return false
	}
	defer release()
	fileA, errA := g.file(a)
	fileB, errB := g.file(b)
	var verdict db.Confirmation
	if err = cmp.Or(errA, errB); err == nil {
		verdict, err = g.decoder.store.Confirm(fileA, fileB)
	}
	if err != nil {
		g.skip("not confirmed: %s and %s: %s", plain(a.key), plain(b.key), plain(err.Error()))
	} else if !verdict.Same {
		g.warn("not confirmed: %s and %s: %s", plain(a.key), plain(b.key), verdict.Reason)
	}
	return verdict.Same
}

// file returns the stored file, or else the one on disk at the key.
func (g *grouping) file(m *member) ([]byte, error) {
	if !m.indexOnly {
		img, err := g.tx.Get(m.key)
		if err != nil {
			return nil, err
		}
		return img.Bytes(), nil
	}
	if !filepath.IsAbs(m.key) {
		return nil, errors.New("the file is not stored, and the key is not a path")
	}
	f, size, err := g.decoder.open(m.key)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	data := make([]byte, size)
	_, err = io.ReadFull(f, data)
	return data, err
}
