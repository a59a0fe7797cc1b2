package library

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// A File is a stored image, and what is at its key now.
type File struct {
	db.Info
	Where    disk.Presence
	Symbolic bool
	Spare    int64 // what deleting it would free

	id       walk.Identity
	stamp    walk.Stamp
	indirect bool       // its path goes through a link
	place    walk.Place // where it lies that is not to be looked at
	fleeting bool       // it lies in a bin or the like, which was named
	kept     bool       // it is in Keep
	outside  bool       // it is in none of Paths, and there are some
	guest    int        // as in memory.guests, or 0
	rank     int        // of the first of Paths that holds it

	located, reported sync.Once
	copyish           func() int
}

// A folder is what the files in one folder have in common.
type folder struct {
	indirect, kept, fleeting bool
	rank, guest              int
	copyish                  int
}

// noRank is the rank of what is in none of Paths.
const noRank = math.MaxInt

// file looks at a key's file the first time that it is asked for. Only those that
// match another ever are.
func (l *Library) file(ctx context.Context, key string) *File {
	l.mu.Lock()
	f := l.files[key]
	if f == nil {
		f = &File{Info: db.Info{Key: key}, Where: disk.Hidden, copyish: func() int { return 0 }}
		l.files[key] = f
	}
	l.mu.Unlock()
	f.located.Do(func() {
		info, err := l.stat(ctx, key)
		if err == nil {
			f.Info = info
			l.locate(ctx, f)
		}
	})
	return f
}

func (l *Library) stat(ctx context.Context, key string) (db.Info, error) {
	info, known := l.update.Unmodified(key)
	if known {
		return info, nil
	}
	err := l.Store.View(ctx, func(tx *db.Txn) (err error) {
		info, err = tx.Stat(key)
		return err
	})
	info.Metadata = nil
	return info, err
}

func (l *Library) locate(ctx context.Context, f *File) {
	var file fs.FileInfo
	f.Where, file = disk.Locate(ctx, f.Info)
	f.outside = len(l.Paths) > 0
	if !f.IndexOnly {
		f.Spare = int64(f.Size) // in the store
	}
	if f.Where == disk.NotAFile {
		return
	}
	l.situate(f)
	if f.Where != disk.Current {
		return
	}
	id, links, err := walk.Identify(f.Key, file)
	entry, errEntry := os.Lstat(f.Key)
	if err != nil || errEntry != nil {
		f.Where = disk.Hidden
		return
	}
	f.id = id
	f.stamp = walk.StampOf(file)
	f.Symbolic = entry.Mode()&fs.ModeSymlink != 0
	f.indirect = f.indirect || f.Symbolic
	f.Spare = 0
	if !f.Symbolic && links <= 1 {
		f.Spare = file.Size()
	}
}

// situate works out what follows from a file's path.
func (l *Library) situate(f *File) {
	l.mu.Lock()
	defer l.mu.Unlock()
	in := l.folder(filepath.Dir(f.Key))
	f.indirect = in.indirect
	f.kept = in.kept
	f.fleeting = in.fleeting
	f.place = l.places.Of(f.Key)
	f.guest = max(in.guest, l.memory.guests[f.Key])
	f.rank = in.rank
	if rank, named := l.ranks[f.Key]; named {
		f.rank = min(f.rank, rank)
	}
	f.outside = len(l.Paths) > 0 && f.rank == noRank
	f.copyish = sync.OnceValue(func() int { return in.copyish + copyishName(filepath.Base(f.Key)) })
}

// folder describes one. The caller holds l.mu.
func (l *Library) folder(path string) *folder {
	if f := l.folders[path]; f != nil {
		return f
	}
	f := &folder{rank: noRank}
	if parent := filepath.Dir(path); parent != path {
		*f = *l.folder(parent)
	}
	if rank, named := l.ranks[path]; named {
		f.rank = min(f.rank, rank)
	}
	f.guest = max(f.guest, l.memory.guests[path])
	if copyishFolder.MatchString(filepath.Base(path)) {
		f.copyish++
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		resolved = path
	}
	f.indirect = resolved != path
	f.fleeting = f.fleeting || walk.PlaceOf(path).Transient()
	f.kept = f.kept || slices.ContainsFunc(l.realKeep, func(keep string) bool { return walk.Holds(keep, resolved) || sameFile(keep, path) })
	l.folders[path] = f
	return f
}

// sameFile sees through names that differ in case, and a folder that is mounted twice.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// noteLinks records the files that symbolic links among the PATHs point to.
func (l *Library) noteLinks() {
	for _, in := range l.update.Listing.Inputs {
		if !in.Link {
			continue
		}
		if id, err := identify(in.Path); err == nil {
			l.linkedTo[id] = true
		}
	}
}

// identify returns the identity of the file at a path.
func identify(path string) (walk.Identity, error) {
	info, err := os.Stat(path)
	if err != nil {
		return walk.Identity{}, err
	}
	id, _, err := walk.Identify(path, info)
	return id, err
}

// Locked says why a file is never moved, whatever keeps it, or is empty.
func (l *Library) Locked(f *File) string {
	switch {
	case f.kept:
		return "is in a folder to keep"
	case f.outside:
		return "is outside the PATHs"
	case f.Symbolic:
		return "is a symbolic link"
	case f.Where == disk.Current && l.linkedTo[f.id]:
		return "is what a symbolic link points to"
	}
	return ""
}

// stays says why a file must stay though a keeper holds all that is in it, or is empty.
func (l *Library) stays(ctx context.Context, keeper, f *File) string {
	if why := l.Locked(f); why != "" {
		return why
	}
	switch {
	case f.Where != disk.Current:
		return ""
	case keeper.Where != disk.Current:
		return "is on disk, and the keeper is not"
	case keeper.Symbolic:
		return "is a file, and the keeper is a symbolic link"
	case keeper.outside && !keeper.kept && keeper.guest > f.guest:
		// Checking a memory card must not make it the keeper of the library.
		return "came to the store before the keeper, which was only checked against it"
	case keeper.fleeting && !f.fleeting:
		return "is the copy outside a bin, cache or snapshot"
	}
	return l.tiedDown(ctx, keeper, f)
}

// prefer orders files that each hold all of the other.
func prefer(a, b *File) int {
	first := cmp.Or(
		trueFirst(a.Where == disk.Current, b.Where == disk.Current),
		trueFirst(a.kept, b.kept),
		trueFirst(!a.fleeting, !b.fleeting),
		trueFirst(a.outside, b.outside),
		cmp.Compare(a.rank, b.rank),
		trueFirst(!a.indirect, !b.indirect),
	)
	if first != 0 {
		return first
	}
	return cmp.Or(cmp.Compare(a.copyish(), b.copyish()), a.ModTime.Compare(b.ModTime))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// copyWords are what file managers call a copy, in the commonest languages, and what
// people and programs call a spare.
const copyWords = `copy|copies|kopie|kopia|kopio|kopi|copie|copia|cópia|kopya|копия|backups?|bak|old|duplicates?|conflict(ed)?|recovered`

var (
	copyishWord   = `(^|\P{L})(` + copyWords + `)($|\P{L})|副本|複製|コピー|복사본`
	copyishFolder = regexp.MustCompile(`(?i)` + copyishWord + `|^(te?mp|downloads?)$|\(\d{1,3}\)$`)
	copyishStem   = regexp.MustCompile(`(?i)` + copyishWord)

	// Browsers and Windows add (1), macOS " 2", Android ~2, and importers -1 or _1.
	numberedStem = regexp.MustCompile(`(\(\d{1,3}\)| \d|~\d*|\d{3}[-_]\d)$`)
)

// copyishName counts the signs in a file's name that it is a copy.
func copyishName(name string) (signs int) {
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	if copyishStem.MatchString(stem) {
		signs++
	}
	if numberedStem.MatchString(stem) {
		signs++
	}
	return signs
}
