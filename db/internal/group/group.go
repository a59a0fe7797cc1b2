// Package group finds the groups of copies among all of a snapshot's images.
package group

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/db/internal/txn"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// A Group is an image to keep and its copies, best first.
type Group struct {
	Keeper string
	Copies []txn.Match
}

// Options are db.Grouping, and the threshold.
type Options struct {
	Threshold float64
	Prefix    string
	AllPairs  bool
	Last      func(key string) bool
	Accept    func(keeper, duplicate string) bool
	Progress  func(done, total int)
}

// A grouper works through the ranked images a block at a time. It searches only
// the keepers so far and the block itself, so many copies of one picture cost no
// more than as many different ones.
type grouper struct {
	Options
	ctx     context.Context
	reader  content.Reader
	basis   *content.Basis
	members []*member      // best first
	keepers *index.Columns // the ID is the rank plus one
	damage  fault.Damage
}

const (
	blockSize    = 256 // images
	probesAtOnce = 256 // about as many as the columns search fastest
)

type member struct {
	*records.Entry
	tier   int // 1 if it ranks last
	copies []txn.Match
	joined bool
	*placing
}

// placing is what a member needs while its block is worked on.
type placing struct {
	query   *feature.Query
	probes  []feature.Probe
	rows    index.Image
	copyOf  map[*member]txn.Match
	decided sync.WaitGroup // until joined is final
	err     error
}

// Find returns the groups, sorted by keeper. It leaves out damaged images, and
// names them in an ErrCorrupt beside the groups.
func Find(ctx context.Context, s *commit.Snapshot, options Options) ([]Group, error) {
	g := grouper{Options: options, ctx: ctx, reader: s.Reader(ctx), basis: s.Basis, keepers: new(index.Columns)}
	if err := g.rank(); err != nil {
		return nil, err
	}
	for first := 0; first < len(g.members); first += blockSize {
		block := g.members[first:min(first+blockSize, len(g.members))]
		if err := cmp.Or(g.placeBlock(first, block), ctx.Err()); err != nil {
			return nil, err
		}
		if g.Progress != nil {
			g.Progress(first+len(block), len(g.members))
		}
	}
	var groups []Group
	for _, m := range g.members {
		if len(m.copies) > 0 {
			groups = append(groups, Group{m.Key, m.copies})
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return strings.Compare(a.Keeper, b.Keeper) })
	return groups, g.damage.Err
}

func (g *grouper) rank() error {
	for e, damage := range g.reader.Entries(g.Prefix) {
		if err := g.damage.Survive(damage); err != nil {
			return err
		}
		if damage != nil {
			continue
		}
		m := &member{Entry: e}
		if g.Last != nil && g.Last(e.Key) {
			m.tier = 1
		}
		g.members = append(g.members, m)
	}
	slices.SortFunc(g.members, func(a, b *member) int {
		return cmp.Or(
			cmp.Compare(a.tier, b.tier),
			cmp.Compare(b.Width*b.Height, a.Width*a.Height),
			cmp.Compare(b.Size, a.Size),
			strings.Compare(a.Key, b.Key),
		)
	})
	return nil
}

// placeBlock places the members from a rank on.
func (g *grouper) placeBlock(first int, block []*member) error {
	index.Spread(len(block), 1, func(tasks func(func(int) bool)) {
		decoder := g.reader.Vectors(g.basis)
		for i := range tasks {
			g.prepare(block[i], decoder)
			block[i].rows.ID = uint64(first + i + 1)
		}
	})
	g.keepers = g.keepers.Apply(func(yield func(index.Image) bool) {
		for _, m := range block {
			if m.err == nil {
				yield(m.rows)
			}
		}
	}, nil)

	candidates := g.search(block)
	// Tasks start in order, so whoever a member waits for is under way.
	index.Spread(len(block), 1, func(tasks func(func(int) bool)) {
		for i := range tasks {
			better, _ := slices.BinarySearch(candidates[i], block[i].rows.ID)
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
		if err := g.damage.Survive(m.err); err != nil {
			return err
		}
		m.placing = nil
	}
	g.keepers = g.keepers.Apply(func(func(index.Image) bool) {}, joined)
	return nil
}

func (g *grouper) prepare(m *member, decoder *content.VectorDecoder) {
	m.placing = &placing{copyOf: map[*member]txn.Match{}}
	m.decided.Add(1)
	p, err := g.reader.Picture(m.Entry)
	if err != nil {
		m.err = fault.OfKey(m.Key, err)
		return
	}
	m.query = p.Query(false)
	m.probes = m.query.Probes(g.Threshold)
	m.rows, err = content.Decode(g.reader, decoder, m.ID)
	if err != nil || m.rows.Basis != g.basis.Basis {
		m.rows = p.VectorIn(g.basis).Image
	}
	m.rows.Signatures = slices.Clone(m.rows.Signatures)
	m.rows.Coefficients = slices.Clone(m.rows.Coefficients)
}

// search returns the candidates of each member of a block.
func (g *grouper) search(block []*member) (candidates [][]uint64) {
	var queries [][]feature.Probe
	probes := 0
	for i, m := range block {
		queries = append(queries, m.probes)
		probes += len(m.probes)
		if probes >= probesAtOnce || i == len(block)-1 {
			candidates = append(candidates, g.keepers.SearchEach(queries...)...)
			queries = nil
			probes = 0
		}
	}
	return candidates
}

// place joins a member to the first of some better ones that it matches.
func (g *grouper) place(m *member, better []uint64) {
	defer m.decided.Done()
	for _, id := range better {
		keeper := g.members[id-1]
		if keeper.placing != nil && !g.AllPairs {
			keeper.decided.Wait()
		}
		if keeper.joined || g.ctx.Err() != nil {
			continue
		}
		p, err := g.reader.Picture(keeper.Entry)
		if err != nil {
			m.err = errors.Join(m.err, fault.OfKey(keeper.Key, err))
			continue
		}
		match, ok := txn.Compare(m.query, p.Raster, g.Threshold)
		if !ok || g.Accept != nil && !g.Accept(keeper.Key, m.Key) {
			continue
		}
		match.Key = m.Key
		m.copyOf[keeper] = match
		if !g.AllPairs {
			m.joined = true
			return
		}
	}
}
