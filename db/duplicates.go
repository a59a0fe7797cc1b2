package db

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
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
	if err := checkThreshold(threshold); err != nil {
		return nil, err
	}
	g := grouper{Grouping: *cmp.Or(how, new(Grouping)), threshold: threshold, basis: db.basis.Load(), keepers: new(index.Columns)}
	err = db.View(ctx, func(tx *Txn) error {
		g.tx = tx
		return g.run()
	})
	if err != nil {
		return nil, err
	}
	for _, m := range g.members {
		if len(m.copies) > 0 {
			groups = append(groups, Group{m.Key, m.copies})
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return strings.Compare(a.Keeper, b.Keeper) })
	return groups, g.damage.damage
}

// A grouper works through the ranked images a block at a time. It searches only
// the keepers so far and the block itself, so many copies of one picture cost no
// more than as many different ones.
type grouper struct {
	Grouping
	tx        *Txn
	threshold float64
	basis     *basis
	members   []*member      // best first
	keepers   *index.Columns // the ID is the rank plus one
	damage    search
}

type member struct {
	*store.Entry
	tier   int // 1 if it ranks last
	copies []Match
	*placing
	joined bool
}

// placing is what a member needs while its block is worked on.
type placing struct {
	criterion *copies
	rows      index.Image
	copyOf    map[*member]Match
	decided   sync.WaitGroup // until joined is final
	err       error
}

func (g *grouper) run() error {
	for e, err := range g.tx.snapshot.records.Entries(g.Prefix) {
		if err == nil {
			m := &member{Entry: e}
			if g.members = append(g.members, m); g.Last != nil && g.Last(e.Key) {
				m.tier = 1
			}
		} else if err := g.damage.survive(err); err != nil {
			return err
		}
	}
	slices.SortFunc(g.members, func(a, b *member) int {
		return cmp.Or(a.tier-b.tier, cmp.Compare(b.Width*b.Height, a.Width*a.Height), cmp.Compare(b.Size, a.Size), strings.Compare(a.Key, b.Key))
	})
	const blockSize = 256
	for first := 0; first < len(g.members); first += blockSize {
		block := g.members[first:min(first+blockSize, len(g.members))]
		if err := cmp.Or(g.tx.usable(), g.placeBlock(first, block)); err != nil {
			return err
		}
		if g.Progress != nil {
			g.Progress(first+len(block), len(g.members))
		}
	}
	return g.tx.usable()
}

func (g *grouper) placeBlock(first int, block []*member) error {
	index.Spread(len(block), 1, func(tasks func(func(int) bool)) {
		reader := g.tx.db.newVectorReader(g.tx.snapshot.records)
		for i := range tasks {
			g.prepare(block[i], reader)
		}
	})
	g.keepers = g.keepers.Apply(func(yield func(index.Image) bool) {
		for i, m := range block {
			if m.rows.ID = uint64(first + i + 1); m.err == nil {
				yield(m.rows)
			}
		}
	}, nil)

	var candidates [][]uint64
	var queries [][]feature.Probe
	for i, probes := 0, 0; i < len(block); i++ {
		queries = append(queries, block[i].criterion.probes)
		if probes += len(block[i].criterion.probes); probes >= 256 || i == len(block)-1 {
			candidates, queries, probes = append(candidates, g.keepers.SearchEach(queries...)...), nil, 0
		}
	}
	// Tasks start in order, so whoever a member waits for is under way.
	index.Spread(len(block), 1, func(tasks func(func(int) bool)) {
		for i := range tasks {
			better, _ := slices.BinarySearch(candidates[i], uint64(first+i+1))
			g.place(block[i], candidates[i][:better])
		}
	})

	var joined []uint64
	for _, m := range block {
		for keeper, match := range m.copyOf {
			keeper.copies = append(keeper.copies, match)
		}
		if m.joined {
			joined = append(joined, m.rows.ID)
		}
		if err := g.damage.survive(m.err); err != nil {
			return err
		}
		m.placing = nil
	}
	g.keepers = g.keepers.Apply(func(func(index.Image) bool) {}, joined)
	return nil
}

func (g *grouper) prepare(m *member, reader *vectorReader) {
	m.placing = &placing{criterion: new(copies), copyOf: map[*member]Match{}}
	m.decided.Add(1)
	p, err := g.tx.db.readPicture(g.tx.snapshot.records, m.Entry)
	if err != nil {
		m.err = keyError(m.Key, err)
		return
	}
	m.criterion = newCopies(p.queries[false](), g.threshold)
	if m.rows, err = readRecord(g.tx.snapshot.records, reader, m.ID); err != nil || m.rows.Basis != g.basis.Basis {
		m.rows = p.vectorIn(g.basis).Image
	}
	m.rows.Signatures, m.rows.Coefficients = slices.Clone(m.rows.Signatures), slices.Clone(m.rows.Coefficients)
}

func (g *grouper) place(m *member, better []uint64) {
	defer m.decided.Done()
	for _, id := range better {
		keeper := g.members[id-1]
		if keeper.placing != nil && !g.AllPairs {
			keeper.decided.Wait()
		}
		if !g.AllPairs && keeper.joined || g.tx.usable() != nil {
			continue
		}
		p, err := g.tx.db.readPicture(g.tx.snapshot.records, keeper.Entry)
		if err != nil {
			m.err = errors.Join(m.err, keyError(keeper.Key, err))
			continue
		}
		match, ok := m.criterion.compare(m.Key, p.raster)
		if !ok || g.Accept != nil && !g.Accept(g.tx, keeper.Key, m.Key) {
			continue
		}
		if m.copyOf[keeper] = match; !g.AllPairs {
			m.joined = true
			return
		}
	}
}
