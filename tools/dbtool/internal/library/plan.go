package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/axialdb/axialdb/tools/dbtool/internal/aside"
	"github.com/axialdb/axialdb/tools/dbtool/internal/companion"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// An Offer is a file to take away, and the one that stays in its place.
type Offer struct {
	Copy, Keeper *File
	Reason       string

	// Chosen says that a person picked it, knowing what the keeper lacks. Its
	// companions then go with it, even if the keeper has none.
	Chosen bool

	member *Member
}

// Offers returns the files of some groups that can go with nothing lost.
func Offers(groups []*Group) (offers []Offer) {
	for _, g := range groups {
		for _, m := range g.Members {
			if m.Offered() {
				offers = append(offers, Offer{Copy: m.File, Keeper: m.Keeper, Reason: m.Reason, member: m})
			}
		}
	}
	return offers
}

// A Plan takes files away one at a time, and believes nothing that was seen before it
// began. It is not safe for concurrent use.
type Plan struct {
	*Library
	companions *companions
	keepers    map[string]bool
	keeperIDs  map[walk.Identity]bool
	gone       map[string]bool // taken away, or printed for another program to delete
	read       map[*File]bool  // found to have the bytes that were compared
}

// NewPlan starts on some offers, none of whose keepers will go.
func (l *Library) NewPlan(offers []Offer) *Plan {
	p := &Plan{
		Library: l, companions: newCompanions(),
		keepers: map[string]bool{}, keeperIDs: map[walk.Identity]bool{}, gone: map[string]bool{}, read: map[*File]bool{},
	}
	for _, offer := range offers {
		p.keepers[offer.Keeper.Key] = true
		p.keeperIDs[offer.Keeper.id] = true
	}
	return p
}

// along returns the companions that would be orphans if a picture went.
func (p *Plan) along(picture string) (orphans []string) {
	folder, err := p.companions.folderOf(picture)
	if err != nil {
		return nil
	}
	for _, path := range folder.Of(picture) {
		owned := slices.ContainsFunc(folder.Owners(path), func(owner string) bool {
			// A raw file that belongs with the picture goes too, unless it is a keeper.
			return owner != picture && !p.gone[owner] && (!slices.Contains(folder.Of(picture), owner) || p.staysRaw(folder, picture, owner))
		})
		if !owned && !p.gone[path] && !p.keepers[path] {
			orphans = append(orphans, path)
		}
	}
	return orphans
}

// staysRaw reports whether a picture's raw file is a keeper, or another picture's too.
func (p *Plan) staysRaw(folder *companion.Folder, picture, raw string) bool {
	return p.keepers[raw] || slices.ContainsFunc(folder.Owners(raw), func(owner string) bool {
		return owner != picture && !p.gone[owner] && !companion.IsRaw(owner)
	})
}

func (p *Plan) note(picture string, along []string) {
	p.gone[picture] = true
	for _, path := range along {
		p.gone[path] = true
	}
}

// check reads a copy and its keeper again. It returns the companions that go with the
// copy, and a quick test that nothing which stays for them has changed since.
func (p *Plan) check(ctx context.Context, offer Offer) (along []string, unchanged func() error, err error) {
	if why := p.Locked(offer.Copy); why != "" {
		return nil, nil, errors.New("it " + why)
	}
	if p.keeperIDs[offer.Copy.id] {
		return nil, nil, errors.New("it is the keeper of another file")
	}
	if offer.Keeper.Symbolic {
		return nil, nil, errors.New("its keeper is a symbolic link")
	}
	p.companions.refresh(offer.Copy.Key)
	p.companions.refresh(offer.Keeper.Key)
	lacking, standing, err := p.companions.match(ctx, offer.Keeper.Key, offer.Copy.Key)
	if err := cmp.Or(p.reread(ctx, offer.Copy, "it"), p.reread(ctx, offer.Keeper, keeperName(offer)), err); err != nil {
		return nil, nil, err
	}
	if lacking != nil && !offer.Chosen {
		return nil, nil, fmt.Errorf("it now has %s, and its keeper has no equal", names(lacking))
	}
	if why := p.boundBy(p.companions, offer.Copy); why != "" {
		return nil, nil, errors.New("it " + why)
	}
	unchanged = func() error {
		for _, path := range standing {
			if _, err := os.Lstat(path); err != nil {
				return fmt.Errorf("its keeper's companion %s has gone", console.Plain(path))
			}
		}
		return cmp.Or(stillThere(offer.Copy, "it"), stillThere(offer.Keeper, keeperName(offer)))
	}
	return p.along(offer.Copy.Key), unchanged, nil
}

func keeperName(offer Offer) string { return "its keeper " + console.Plain(offer.Keeper.Key) }

// stillThere fails unless a file is as it was when it was grouped.
func stillThere(f *File, name string) error {
	info, err := os.Lstat(f.Key)
	switch {
	case walk.IsGone(err):
		return errors.New(name + " has gone")
	case err != nil:
		return fmt.Errorf("%s cannot be read: %w", name, err)
	case !info.Mode().IsRegular() || walk.StampOf(info) != f.stamp:
		return errors.New(name + " has changed")
	}
	return nil
}

// reread fails unless a file has the bytes that were compared. A stamp alone would not
// show a file that a disk has damaged.
func (p *Plan) reread(ctx context.Context, f *File, name string) error {
	if err := stillThere(f, name); err != nil || p.read[f] {
		return err
	}
	digest, err := disk.Digest(ctx, f.Key)
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", name, err)
	}
	if digest != f.SHA256 {
		return errors.New(name + " has changed")
	}
	p.read[f] = true
	return nil
}

// Clear checks an offer for another program to delete, and returns the companions that
// must go with it.
func (p *Plan) Clear(ctx context.Context, offer Offer) (along []string, err error) {
	along, unchanged, err := p.check(ctx, offer)
	if err != nil {
		return nil, err
	}
	if err := unchanged(); err != nil {
		return nil, err
	}
	p.note(offer.Copy.Key, along)
	return along, nil
}

// move checks an offer, and sets its files aside.
func (p *Plan) move(ctx context.Context, offer Offer, into *aside.Folder) ([]aside.Entry, error) {
	along, unchanged, err := p.check(ctx, offer)
	if err != nil {
		return nil, err
	}
	folder, err := p.companions.folderOf(offer.Copy.Key)
	if err != nil {
		return nil, err
	}
	entry := aside.Entry{From: console.Name(offer.Copy.Key), Keeper: console.Name(offer.Keeper.Key), Reason: offer.Reason}
	entries, err := into.Move(ctx, entry, along, unchanged)
	if err != nil {
		return nil, err
	}
	p.note(offer.Copy.Key, along)
	for _, e := range entries {
		folder.Forget(string(e.From))
	}
	return entries, nil
}

// Clean sets aside the files of some offers. It reports each offer, with the moves that
// it made or why it made none. It stops early only if no more could be made.
func (l *Library) Clean(ctx context.Context, offers []Offer, into *aside.Folder, report func(Offer, []aside.Entry, error)) error {
	plan := l.NewPlan(offers)
	for _, offer := range offers {
		entries, err := plan.move(ctx, offer, into)
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case aside.IsFull(err):
			return fmt.Errorf("the disk of %s is full, so the other copies stay where they are", console.Plain(into.Path))
		case errors.Is(err, aside.ErrManifest):
			return err
		}
		report(offer, entries, err)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
