package txn

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/commit"
	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/local"
)

// SimilarInPart finds the copies of an image, and the images that share a part with it.
func (tx *Txn) SimilarInPart(query *content.Image, threshold float64, anyOrientation bool, scope Scope) ([]Match, error) {
	if err := cmp.Or(tx.Usable(), CheckThreshold(threshold)); err != nil {
		return nil, err
	}
	tx.set.UsesLocal.Store(true)
	q, err := tx.set.Workshop.LocalQuery(tx.ctx, query, anyOrientation)
	if err != nil {
		return nil, err
	}
	p := &parts{copies: newCopies(query.Picture, threshold, anyOrientation), local: q, tx: tx}
	return tx.search(&search{Scope: scope, criterion: p, failure: &p.failure})
}

// Prove takes the last step for a candidate. It leaves the key empty.
func Prove(c local.Candidate, stored *raster.Raster) (Match, bool) {
	m, ok := c.Prove(stored)
	if !ok {
		return Match{}, false
	}
	return PartialMatch("", m), true
}

// PartialMatch gives a key and a distance to the match of a part.
func PartialMatch(key string, m local.Match) Match {
	// The conversion keeps arm64 from fusing the product with the sum.
	distance := max(1-float64((1-feature.Edited)*m.Share), math.Nextafter(feature.Edited, 1))
	return Match{
		Key: key, Distance: distance, Orientation: m.Orientation,
		Query: local.Bounds(m.Query), Stored: local.Bounds(m.Stored), Part: &m.Part,
	}
}

// parts is the criterion of SimilarInPart. An image that is a copy is not also a partial one.
type parts struct {
	copies *copies
	local  *local.Query
	tx     *Txn

	unready map[*content.Image]*commit.Write // the transaction's own puts that carry no features
	failure content.Failure
}

func (p *parts) stored(tx *Txn, s *search) ([]Match, error) {
	matches, err := p.copies.stored(tx, s)
	if err != nil {
		return nil, err
	}
	// At the limit, some copies may have been left out. Every partial match is beyond Edited.
	atLimit := s.Limit > 0 && len(matches) >= s.Limit
	if atLimit && (s.Any || slices.MaxFunc(matches, compareMatches).Distance <= feature.Edited) {
		return matches, nil
	}
	lists, err := tx.set.Lists(tx.ctx, tx.snapshot)
	if err != nil {
		return nil, err
	}
	isCopy := make(map[string]bool, len(matches))
	for _, m := range matches {
		isCopy[m.Key] = true
	}
	for candidates := range slices.Chunk(lists.Search(p.local), candidatesAtOnce) {
		ids := make([]uint64, len(candidates))
		for i, c := range candidates {
			ids[i] = c.ID
		}
		admitted, err := tx.admit(s, ids, true)
		if err != nil {
			return nil, err
		}
		admitted = slices.DeleteFunc(admitted, func(image records.Labelled) bool { return isCopy[image.Key] })
		found, err := tx.compareAll(s, admitted, func(id uint64, r *raster.Raster) (Match, bool) {
			if atLimit && p.copies.holds(r) {
				return Match{}, false
			}
			i, _ := slices.BinarySearch(ids, id)
			return Prove(candidates[i], r)
		})
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
		if s.Any && len(matches) > 0 {
			break
		}
	}
	return matches, nil
}

func (c *copies) holds(r *raster.Raster) bool {
	_, ok := Compare(c.query, r, c.threshold)
	return ok
}

func (p *parts) own(tx *Txn) []*commit.Write {
	found := slices.Concat(p.copies.own(tx), tx.pending.searchParts(p.local))
	seen := map[*commit.Write]bool{}
	p.unready = map[*content.Image]*commit.Write{}
	return slices.DeleteFunc(found, func(w *commit.Write) bool {
		if w.Image.StoredLocal() == nil {
			p.unready[w.Image] = w
		}
		again := seen[w]
		seen[w] = true
		return again
	})
}

// errUnready makes a transaction run again. Only a put that began before the store used
// local features causes it, so the next run finds that put in its snapshot.
var errUnready = errors.New("a concurrent put has no local features")

func (p *parts) test(put commit.Change) (Match, bool) {
	if m, ok := p.copies.test(put); ok {
		return m, true
	}
	features := put.Image.StoredLocal()
	if features == nil {
		err := errUnready
		if w := p.unready[put.Image]; w != nil {
			features, err = p.tx.localOnceStored(w)
		}
		if err != nil {
			p.failure.Note(err)
			return Match{}, false
		}
	}
	c, _ := p.local.Candidate(features)
	return Prove(c, put.Image.Raster)
}

func (p *parts) least(put *commit.Outline) (float64, bool) {
	if _, mayBeCopy := p.copies.least(put); mayBeCopy || put.Local() == nil {
		return 0, true
	}
	_, isCandidate := p.local.Candidate(put.Local())
	return feature.Edited, isCandidate
}

// localOnceStored returns the features that one of the transaction's puts will have. It
// may have no file in hand, and yet keep one that is stored.
func (tx *Txn) localOnceStored(w *commit.Write) (*local.Features, error) {
	img, keeper := *w.Image, &w.Records.Entry
	var err error
	if !keeper.Has(records.File) && w.Records.AddsImage() && !w.Records.DropsFile {
		tx.inUpdate(func() { tx.reads.addName(w.Name()) })
		keeper, err = tx.reader.Entry(w.Key)
		if keeper != nil {
			keeper, err = tx.reader.Completed(keeper)
		}
	}
	if err == nil && img.File == nil && keeper != nil && keeper.Hash == img.Raster.Hash {
		img.File, err = tx.reader.Part(keeper, records.File)
	}
	if err := fault.Ignore(err, fault.ErrCorrupt); err != nil {
		return nil, err
	}
	return tx.set.Workshop.LocalFeatures(tx.ctx, &img)
}

// pendingParts indexes the local features of a transaction's puts.
type pendingParts struct {
	lists   *local.Lists // of order[:listed]; order[i] has ID i
	listed  int
	unready []*commit.Write // which the lists leave out
}

// searchParts returns the puts that are candidates, and those that carry no features.
func (p *pending) searchParts(q *local.Query) (found []*commit.Write) {
	var added []local.Image
	for i := p.parts.listed; i < len(p.order); i++ {
		w := p.order[i]
		if w.Image == nil {
			continue
		}
		if features := w.Image.StoredLocal(); features != nil {
			added = append(added, local.Image{ID: uint64(i), Features: features})
		} else {
			p.parts.unready = append(p.parts.unready, w)
		}
	}
	p.parts.lists = cmp.Or(p.parts.lists, new(local.Lists)).Apply(added, nil)
	p.parts.listed = len(p.order)
	for _, c := range p.parts.lists.Search(q) {
		found = append(found, p.order[c.ID])
	}
	return slices.DeleteFunc(append(found, p.parts.unready...), func(w *commit.Write) bool { return !p.stands(w) })
}
