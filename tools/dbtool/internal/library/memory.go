package library

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/notes"
)

// A memory is what earlier visits left in the store.
type memory struct {
	matches []byte            // for db.Grouping
	stored  map[string][]byte // the notes as they were read, by name
	named   []string
	guests  map[string]int // the order in which they came, from 1

	// dismissals are by the digest of each file that they name.
	dismissals map[string][]*Dismissal
}

func (l *Library) matchesNote() string {
	return fmt.Sprintf("%s/%v,%v", notes.Matches, l.Threshold, l.AnyOrientation)
}

const digestRecordSize = len(digestKey{}) + sha256.Size

func (l *Library) recall(tx *db.Txn) (err error) {
	m := &l.memory
	m.stored = map[string][]byte{}
	for _, name := range []string{l.matchesNote(), notes.Companions} {
		m.stored[name], err = notes.Read(tx, name)
		if err != nil {
			return err
		}
	}
	m.matches = m.stored[l.matchesNote()]
	for record := range slices.Chunk(m.stored[notes.Companions], digestRecordSize) {
		if len(record) == digestRecordSize {
			l.companions.digests[digestKey(record)] = [sha256.Size]byte(record[len(digestKey{}):])
		}
	}
	var named, guests []console.Name
	if err := cmp.Or(notes.ReadJSON(tx, notes.Named, &named), notes.ReadJSON(tx, notes.Guests, &guests)); err != nil {
		return err
	}
	m.guests = map[string]int{}
	for i, path := range guests {
		m.guests[string(path)] = i + 1
	}
	for _, path := range named {
		m.named = append(m.named, string(path))
	}
	return m.recallDismissals(tx)
}

// unsaved returns the notes that this visit has changed.
func (l *Library) unsaved() map[string][]byte {
	var digests []byte
	for _, key := range slices.SortedFunc(maps.Keys(l.companions.used), func(a, b digestKey) int { return bytes.Compare(a[:], b[:]) }) {
		digest := l.companions.digests[key]
		digests = append(append(digests, key[:]...), digest[:]...)
	}
	now := map[string][]byte{l.matchesNote(): l.memory.matches, notes.Companions: digests}
	maps.DeleteFunc(now, func(name string, data []byte) bool { return bytes.Equal(data, l.memory.stored[name]) })
	return now
}

// Learned reports whether Save has anything to write.
func (l *Library) Learned() bool { return len(l.unsaved()) > 0 }

// Save leaves in a store what will make the next visit quick.
func (l *Library) Save(ctx context.Context, store *db.DB) error {
	unsaved := l.unsaved()
	if len(unsaved) == 0 {
		return nil
	}
	return store.Update(ctx, func(tx *db.Txn) error {
		for name, data := range unsaved {
			if err := notes.Write(tx, name, data); err != nil {
				return err
			}
		}
		return nil
	})
}

// A Dismissal is a person's word that some files are no copies of some others. It names
// them by their SHA-256, in order, so that it holds wherever they move.
type Dismissal struct {
	These []string `json:"these"`
	Of    []string `json:"of"`
}

func digestOf(f *File) string { return hex.EncodeToString(f.SHA256[:]) }

func digestsOf(files []*File) []string {
	var digests []string
	for _, f := range files {
		digests = append(digests, digestOf(f))
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

func (d *Dismissal) noteName() string {
	return fmt.Sprintf("%s/%x", notes.NotCopies, sha256.Sum256(fmt.Append(nil, d.These, d.Of)))
}

// parts reports whether it keeps apart the files of two digests. Files with equal bytes
// stay copies, unless it is about nothing else.
func (d *Dismissal) parts(a, b string) bool {
	if a == b {
		return len(d.Of) == 1
	}
	return has(d.These, a) && has(d.Of, b)
}

func has(sorted []string, digest string) bool {
	_, found := slices.BinarySearch(sorted, digest)
	return found
}

func (m *memory) recallDismissals(tx *db.Txn) error {
	m.dismissals = map[string][]*Dismissal{}
	var all []byte
	for piece, err := range tx.Values(notes.Prefix + notes.NotCopies + "/") {
		if err != nil {
			return fmt.Errorf("what was said not to be copies cannot be read: %w", err)
		}
		all = append(all, piece.Value...)
	}
	for decoder := json.NewDecoder(bytes.NewReader(all)); decoder.More(); {
		d := new(Dismissal)
		if err := decoder.Decode(d); err != nil {
			return fmt.Errorf("what was said not to be copies cannot be read: %w", err)
		}
		m.add(d)
	}
	return nil
}

func (m *memory) add(d *Dismissal) {
	for _, digest := range d.These {
		m.dismissals[digest] = append(m.dismissals[digest], d)
	}
}

func (m *memory) dismissed(a, b *File) bool {
	if len(m.dismissals) == 0 {
		return false
	}
	parts := func(one, other string) bool {
		return slices.ContainsFunc(m.dismissals[one], func(d *Dismissal) bool { return d.parts(one, other) })
	}
	return parts(digestOf(a), digestOf(b)) || parts(digestOf(b), digestOf(a))
}

// SayNotCopies stores that some files of a group are no copies of any in it.
func (l *Library) SayNotCopies(ctx context.Context, these, group []*File) (*Dismissal, error) {
	d := &Dismissal{These: digestsOf(these), Of: digestsOf(group)}
	err := l.Store.Update(ctx, func(tx *db.Txn) error { return notes.WriteJSON(tx, d.noteName(), d) })
	if err != nil {
		return nil, err
	}
	l.memory.add(d)
	return d, nil
}

// TakeBack undoes SayNotCopies.
func (l *Library) TakeBack(ctx context.Context, d *Dismissal) error {
	err := l.Store.Update(ctx, func(tx *db.Txn) error { return notes.Write(tx, d.noteName(), nil) })
	if err != nil {
		return err
	}
	for _, digest := range d.These {
		l.memory.dismissals[digest] = slices.DeleteFunc(l.memory.dismissals[digest], func(other *Dismissal) bool { return other == d })
	}
	return nil
}
