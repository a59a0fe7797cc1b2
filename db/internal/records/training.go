package records

import "github.com/axialdb/axialdb/codec"

// LeastToTrain is where the scan starts to matter, and enough images to learn from.
const LeastToTrain = 1024

// AdoptBasis makes a basis that of new vectors, and notes that all older vectors
// are to be rewritten. A nil body is the fixed basis.
func (b *Batch) AdoptBasis(body []byte, scheme string) error {
	var id uint64
	if body != nil {
		id = b.Head.Commit
		if err := b.Set(Basis, id, body); err != nil {
			return err
		}
	}
	b.NewBasis = body
	b.Head.Training = codec.Training{Basis: id, Scheme: scheme, Rebase: 1}
	b.PostponeTraining()
	return nil
}

// PostponeTraining puts the next review after as many puts as half the store, be
// they growth or change.
func (b *Batch) PostponeTraining() {
	b.Head.Review = b.Head.NextID + max(b.Head.Images/2, LeastToTrain)
}

// RebasedUpTo notes that the vectors before an ID are in the head's basis.
func (b *Batch) RebasedUpTo(id uint64) { b.Head.Rebase = id }

// RebasedAll notes that every vector is in the head's basis, and deletes the others.
func (b *Batch) RebasedAll() error {
	b.Head.Rebase = 0
	for r, err := range b.Last.Records(Basis, 0) {
		if err != nil {
			return err
		}
		if r.ID != b.Head.Basis {
			b.delete(idName(Basis, r.ID))
		}
	}
	return nil
}
