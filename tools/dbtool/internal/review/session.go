package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/aside"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/library"
)

// A Session is what a person has decided so far. It outlives a reloading of the page.
type Session struct {
	library  *library.Library
	into     string
	lasting  bool            // the store outlives the session
	ctx      context.Context // of the server: closing the page does not cut a move short
	files    []*file         // by ID
	byRecord map[*library.File]*file

	mu      sync.Mutex // guards the groups, their files, and batches
	groups  []*group   // by ID, the largest saving first
	batches [][]aside.Entry
}

type group struct {
	id      int
	files   []*file // the keeper first
	partial bool    // it is only to be looked at, and its files may be in other groups too
}

type file struct {
	id     int
	record *library.File
	group  *group

	*library.Member
	ticked, moved bool
	dismissed     *library.Dismissal // it is no copy of the others
}

var (
	errNoFile  = errors.New("there is no such file")
	errPartial = errors.New("these files share only parts, so all of them stay")
)

// NewSession starts with the offered copies ticked, unless the threshold is above Same.
// Files go into a folder, which is made when the first does.
func NewSession(l *library.Library, into string, lasting bool) *Session {
	s := &Session{library: l, into: into, lasting: lasting, byRecord: map[*library.File]*file{}}
	groups := slices.Clone(l.Groups)
	slices.SortStableFunc(groups, func(a, b *library.Group) int { return cmp.Compare(b.Spare(), a.Spare()) })
	for _, found := range groups {
		g := &group{id: len(s.groups), partial: found.Partial}
		for _, m := range found.Members {
			f := &file{id: len(s.files), record: m.File, group: g, Member: m, ticked: s.ticks(m)}
			s.files = append(s.files, f)
			if !g.partial {
				s.byRecord[m.File] = f
			}
			g.files = append(g.files, f)
		}
		s.groups = append(s.groups, g)
	}
	return s
}

func (s *Session) ticks(m *library.Member) bool { return s.library.Threshold <= db.Same && m.Offered() }

// Moved returns how many files are set aside.
func (s *Session) Moved() int { return len(slices.Concat(s.batches...)) }

// locked says why a file cannot be ticked, or is empty.
func (s *Session) locked(f *file) string {
	if f.group.partial {
		return "shares only a part"
	}
	if f.record.Where != disk.Current {
		return "is not on disk"
	}
	return s.library.Locked(f.record)
}

// open reports whether a file is still to be decided on.
func (f *file) open() bool { return !f.moved && f.dismissed == nil }

func (s *Session) tick(files []*file, on bool) (*update, error) {
	for _, f := range files {
		f.ticked = on && f.open() && f != f.group.files[0] && s.locked(f) == ""
	}
	return s.updateOf(files), nil
}

// keep makes a file its group's keeper, and judges the others beside it.
func (s *Session) keep(files []*file, _ bool) (*update, error) {
	if len(files) != 1 || !files[0].open() {
		return nil, errNoFile
	}
	if files[0].group.partial {
		return nil, errPartial
	}
	chosen := files[0]
	if chosen.record.Symbolic || chosen.record.Where != disk.Current {
		return nil, errors.New("a keeper must be a file on disk, and no symbolic link")
	}
	g := chosen.group
	records := []*library.File{chosen.record}
	for _, f := range g.files {
		if f != chosen && f.open() {
			records = append(records, f.record)
		}
	}
	members, err := s.library.Regroup(s.ctx, records)
	if err != nil {
		return nil, err
	}
	for _, m := range members {
		f := s.byRecord[m.File]
		spared := s.ticks(f.Member) && !f.ticked // the person unticked it
		f.Member = m
		f.ticked = s.ticks(m) && !spared
	}
	g.files = slices.DeleteFunc(g.files, func(f *file) bool { return f == chosen })
	g.files = slices.Insert(g.files, 0, chosen)
	return s.updateOf(files), nil
}

// notCopies says that some files of a group are no copies of each other or of the rest,
// or takes that back.
func (s *Session) notCopies(files []*file, on bool) (*update, error) {
	if len(files) == 0 {
		return nil, errNoFile
	}
	if files[0].group.partial {
		return nil, errPartial
	}
	g := files[0].group
	if !on {
		err := s.takeBack(g, files[0].dismissed)
		return s.updateOf(files), err
	}
	var these, all []*library.File
	for _, f := range g.files {
		if f.open() {
			all = append(all, f.record)
		}
		if f.open() && slices.Contains(files, f) {
			these = append(these, f.record)
		}
	}
	if slices.Contains(files, g.files[0]) {
		these = all
	}
	dismissal, err := s.library.SayNotCopies(s.ctx, these, all)
	if err != nil {
		return nil, err
	}
	for _, record := range these {
		s.byRecord[record].dismissed = dismissal
	}
	for _, f := range g.files {
		f.ticked = f.ticked && f.open() && (f.Keeper == nil || s.byRecord[f.Keeper].open())
	}
	return s.updateOf(files), nil
}

func (s *Session) takeBack(g *group, dismissal *library.Dismissal) error {
	if dismissal == nil {
		return nil
	}
	if err := s.library.TakeBack(s.ctx, dismissal); err != nil {
		return err
	}
	for _, f := range g.files {
		if f.dismissed == dismissal {
			f.dismissed = nil
		}
	}
	return nil
}

// apply moves the files that the page showed as ticked, and no others.
func (s *Session) apply(files []*file, _ bool) (*update, error) {
	offers, err := s.offers(files)
	if err != nil {
		return nil, err
	}
	folder, err := aside.Open(s.into)
	if err != nil {
		return nil, err
	}
	var batch []aside.Entry
	var problems []string
	err = s.library.Clean(s.ctx, offers, folder, func(offer library.Offer, entries []aside.Entry, err error) {
		f := s.byRecord[offer.Copy]
		f.ticked = false
		f.moved = err == nil
		batch = append(batch, entries...)
		if err != nil {
			problems = append(problems, fmt.Sprintf("%s was not moved: %v", console.Plain(offer.Copy.Key), err))
		}
	})
	if batch != nil {
		s.batches = append(s.batches, batch)
	}
	return s.outcome(files, "Moved "+console.Count(len(batch), "file")+".", problems, errors.Join(err, folder.CloseAndTidy())), nil
}

func (s *Session) offers(files []*file) (offers []library.Offer, err error) {
	going := map[*file]bool{}
	for _, f := range files {
		if going[f] || !f.open() || f == f.group.files[0] || f.group.partial {
			return nil, errors.New("another window has changed the groups; reload the page")
		}
		going[f] = true
	}
	for _, f := range files {
		offer := library.Offer{Copy: f.record, Keeper: f.Keeper, Reason: f.Reason}
		if !f.Offered() || going[s.byRecord[f.Keeper]] || !s.byRecord[f.Keeper].open() {
			offer = library.Offer{Copy: f.record, Keeper: f.group.files[0].record, Reason: "chosen in review", Chosen: true}
		}
		offers = append(offers, offer)
	}
	return offers, nil
}

// undo puts back the files of the latest apply that has any left.
func (s *Session) undo([]*file, bool) (*update, error) {
	if len(s.batches) == 0 {
		return nil, errors.New("there is nothing to undo")
	}
	folder, err := aside.Reopen(s.into)
	if err != nil {
		return nil, err
	}
	batch := s.batches[len(s.batches)-1]
	s.batches = s.batches[:len(s.batches)-1]
	back := map[string]bool{}
	var problems []string
	err = folder.Undo(s.ctx, batch, func(e aside.Entry, err error) {
		if err != nil {
			problems = append(problems, fmt.Sprintf("%s was not put back: %v", console.Plain(string(e.From)), err))
			return
		}
		back[string(e.From)] = true
	})
	var files []*file
	for _, f := range s.files {
		if back[f.record.Key] {
			f.moved = false
			files = append(files, f)
		}
	}
	return s.outcome(files, "Put back "+console.Count(len(back), "file")+".", problems, errors.Join(err, folder.CloseAndTidy())), nil
}

// outcome tells the terminal as well as the page.
func (s *Session) outcome(files []*file, done string, problems []string, err error) *update {
	if err != nil {
		problems = append(problems, console.Plain(err.Error()))
	}
	for _, problem := range problems {
		s.library.Warn("%s", problem)
	}
	u := s.updateOf(files)
	u.Done = done
	u.Problems = problems
	return u
}
