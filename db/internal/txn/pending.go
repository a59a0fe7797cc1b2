package txn

import (
	"slices"
	"strings"
	"weak"

	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// pending are the writes of a transaction that has not committed.
type pending struct {
	writes map[string]*commit.Write // the last to each key, by its name
	order  []*commit.Write          // all, replaced ones too; in columns, order[i] has ID i+1
	cost   engine.Cost

	got map[weak.Pointer[content.Picture]]string // the keys that whole images were read from

	columns *index.Columns // of order[:indexed]
	indexed int
	stale   []*commit.Write // which columns leaves out
	parts   pendingParts
}

func newPending() *pending {
	return &pending{writes: map[string]*commit.Write{}, got: map[weak.Pointer[content.Picture]]string{}, columns: new(index.Columns)}
}

func (p *pending) add(writes []*commit.Write) error {
	cost := p.cost
	for _, w := range writes {
		if old := p.writes[w.Name()]; old != nil {
			succeed(w, old)
			cost = cost.Minus(old.Records.Cost())
		}
		cost = cost.Plus(w.Records.Cost())
	}
	if err := cost.Check(); err != nil {
		return err
	}
	for _, w := range writes {
		p.writes[w.Name()] = w
		p.order = append(p.order, w)
	}
	p.cost = cost
	return nil
}

// succeed treats the file of a put that has none as a commit would, had the older write
// been committed first.
func succeed(w, old *commit.Write) {
	put := w.Records
	switch {
	case !put.MayKeepFile():
	case old.Records.Hash != put.Hash:
		put.DropsFile = true
	case old.Image.File != nil:
		w.Image = new(*w.Image)
		w.Image.File = old.Image.File
		put.SetPart(records.File, old.Image.File)
	default:
		put.KeepFile(&old.Records.Entry)
		put.DropsFile = old.Records.DropsFile
	}
}

func (p *pending) stands(w *commit.Write) bool { return p.writes[w.Name()] == w }

// standing returns the writes that were not replaced, in the order made.
func (p *pending) standing() []*commit.Write {
	return slices.DeleteFunc(slices.Clone(p.order), func(w *commit.Write) bool { return !p.stands(w) })
}

func (p *pending) sorted(keys records.Range) []*commit.Write {
	writes := slices.DeleteFunc(p.standing(), func(w *commit.Write) bool { return !keys.Holds(w.Space, w.Key) })
	slices.SortFunc(writes, func(a, b *commit.Write) int { return strings.Compare(a.Key, b.Key) })
	return writes
}

// search returns the puts that pass some probe, and those that are stale.
func (p *pending) search(probes []feature.Probe, b *content.Basis) (found []*commit.Write) {
	p.columns = p.columns.Apply(func(yield func(index.Image) bool) {
		for ; p.indexed < len(p.order); p.indexed++ {
			w := p.order[p.indexed]
			switch img := w.Image; {
			case img == nil:
			case img.Stale():
				p.stale = append(p.stale, w)
			default:
				yield(img.VectorIn(b).WithID(uint64(p.indexed + 1)))
			}
		}
	}, nil)
	for _, id := range p.columns.Search(probes) {
		found = append(found, p.order[id-1])
	}
	return slices.DeleteFunc(append(found, p.stale...), func(w *commit.Write) bool { return !p.stands(w) })
}
