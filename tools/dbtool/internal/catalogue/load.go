package catalogue

import (
	"context"
	"errors"
	"io/fs"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// load decodes and stores files.
func (u *Update) load(ctx context.Context, inputs []walk.Input) error {
	if len(inputs) == 0 {
		return nil
	}
	indexOnly, err := u.addsIndexOnly(ctx)
	if err != nil {
		return err
	}
	l := loading{Update: u, inputs: make(map[string]walk.Input, len(inputs)), indexOnly: indexOnly}
	for _, in := range inputs {
		l.inputs[in.Path] = in
		if old := u.known[in.Path]; old != nil {
			old.replaced = true
		}
	}
	sources := func(yield func(db.Source) bool) {
		for _, in := range inputs {
			open := func() (fs.File, error) { return u.Open(in) }
			if !yield(db.Source{Key: in.Path, Open: open, IndexOnly: !l.keepsFile(in.Path)}) {
				return
			}
		}
	}
	var end func()
	l.progress, end = u.Progress("adding")
	l.progress(0, len(inputs))
	err = u.Store.Load(ctx, sources, &db.Loading{Memory: u.Files.Size, Done: l.done})
	end()
	l.summarise()
	return err
}

// addsIndexOnly decides for the files that are new.
func (u *Update) addsIndexOnly(ctx context.Context) (indexOnly bool, err error) {
	if u.Keeping != AsBefore {
		return u.Keeping == IndexOnly, nil
	}
	stats, err := u.Store.Stats(ctx)
	return stats.Images > 0 && stats.FileBytes == 0, err
}

// A loading is one call of load.
type loading struct {
	*Update
	inputs    map[string]walk.Input
	indexOnly bool // of new files
	progress  func(done, total int)

	finished int
	dropped  int // stored files that gave way to index-only images
	implied  int // new images that are index-only without the flag
	unfitted int
	diskFull error
}

func (l *loading) keepsFile(path string) bool {
	old, known := l.known[path]
	switch {
	case l.Keeping == Whole:
		return true
	case !known || old.damaged:
		return !l.indexOnly
	case l.Keeping == IndexOnly:
		return old.whole() && old.stamp() == l.inputs[path].Stamp // until its content changes
	}
	return old.whole()
}

func (l *loading) done(key string, err error) error {
	l.finished++
	l.progress(l.finished, len(l.inputs))
	old, replaced := l.known[key]
	switch {
	case errors.Is(err, db.ErrDiskFull):
		l.unfitted++
		l.diskFull = err
	case err != nil:
		l.Refuse(l.inputs[key], err)
	case replaced:
		l.Changed(key, Updated, "")
		if old.whole() && !l.keepsFile(key) {
			l.dropped++
		}
	default:
		l.Changed(key, Added, "")
		if l.indexOnly && l.Keeping == AsBefore {
			l.implied++
		}
	}
	return l.Flush()
}

func (l *loading) summarise() {
	if l.implied > 0 && l.SayIndexOnly {
		l.Warn("the store is index-only, so no file was stored; --index-only=false stores them")
	}
	if l.dropped > 0 {
		l.Warn("%s replaced by index-only images", console.Count(l.dropped, "stored file"))
	}
	if l.diskFull != nil {
		l.Skip("%s not stored: %v", console.Count(l.unfitted, "file"), l.diskFull)
	}
}
