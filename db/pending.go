package db

import (
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db/internal/store"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// A change is what a transaction does to one key.
type change struct {
	key    string
	image  *Image   // nil for a delete
	values [][]byte // of the DB's features
}

// A write is a change and its records.
type write struct {
	change
	records *store.Write
}

// pending are the writes of a transaction that has not committed.
type pending struct {
	writes map[string]*write // the last to each key
	order  []*write          // all, replaced ones too; in columns, order[i] has ID i+1
	cost   store.Cost

	columns *index.Columns // of order[:indexed]
	indexed int
}

func newPending() *pending { return &pending{writes: map[string]*write{}, columns: new(index.Columns)} }

func (p *pending) add(w *write) error {
	cost := p.cost.Plus(1, w.records.Cost())
	if old := p.writes[w.key]; old != nil {
		cost = cost.Plus(-1, old.records.Cost())
	}
	if err := cost.Check(); err != nil {
		return err
	}
	p.writes[w.key], p.order, p.cost = w, append(p.order, w), cost
	return nil
}

func (p *pending) stands(w *write) bool { return p.writes[w.key] == w }

// standing returns the writes that were not replaced, in the order made.
func (p *pending) standing() []*write {
	return slices.DeleteFunc(slices.Clone(p.order), func(w *write) bool { return !p.stands(w) })
}

func (p *pending) sorted(prefix string) []*write {
	writes := slices.DeleteFunc(p.standing(), func(w *write) bool { return !strings.HasPrefix(w.key, prefix) })
	slices.SortFunc(writes, func(a, b *write) int { return strings.Compare(a.key, b.key) })
	return writes
}

// search returns the puts that pass some probe.
func (p *pending) search(probes []feature.Probe, b *basis) (found []*write) {
	p.columns = p.columns.Apply(func(yield func(index.Image) bool) {
		for ; p.indexed < len(p.order); p.indexed++ {
			if img := p.order[p.indexed].image; img != nil {
				yield(img.picture.vectorIn(b).withID(uint64(p.indexed + 1)))
			}
		}
	}, nil)
	for _, id := range p.columns.Search(probes) {
		if w := p.order[id-1]; p.stands(w) {
			found = append(found, w)
		}
	}
	return found
}
