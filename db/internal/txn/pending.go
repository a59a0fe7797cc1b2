package txn

import (
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// pending are the writes of a transaction that has not committed.
type pending struct {
	writes map[string]*commit.Write // the last to each key
	order  []*commit.Write          // all, replaced ones too; in columns, order[i] has ID i+1
	cost   engine.Cost

	columns *index.Columns // of order[:indexed]
	indexed int
}

func newPending() *pending {
	return &pending{writes: map[string]*commit.Write{}, columns: new(index.Columns)}
}

func (p *pending) add(w *commit.Write) error {
	cost := p.cost.Plus(w.Records.Cost())
	if old := p.writes[w.Key]; old != nil {
		cost = cost.Minus(old.Records.Cost())
	}
	if err := cost.Check(); err != nil {
		return err
	}
	p.writes[w.Key] = w
	p.order = append(p.order, w)
	p.cost = cost
	return nil
}

func (p *pending) stands(w *commit.Write) bool { return p.writes[w.Key] == w }

// standing returns the writes that were not replaced, in the order made.
func (p *pending) standing() []*commit.Write {
	return slices.DeleteFunc(slices.Clone(p.order), func(w *commit.Write) bool { return !p.stands(w) })
}

func (p *pending) sorted(prefix string) []*commit.Write {
	writes := slices.DeleteFunc(p.standing(), func(w *commit.Write) bool { return !strings.HasPrefix(w.Key, prefix) })
	slices.SortFunc(writes, func(a, b *commit.Write) int { return strings.Compare(a.Key, b.Key) })
	return writes
}

// search returns the puts that pass some probe.
func (p *pending) search(probes []feature.Probe, b *content.Basis) (found []*commit.Write) {
	p.columns = p.columns.Apply(func(yield func(index.Image) bool) {
		for ; p.indexed < len(p.order); p.indexed++ {
			if img := p.order[p.indexed].Image; img != nil {
				yield(img.VectorIn(b).WithID(uint64(p.indexed + 1)))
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
