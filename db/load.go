package db

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"iter"

	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/load"
)

// A Source is an image file for [DB.Load] to store under a key.
type Source struct {
	Key  string
	Open func() (fs.File, error)

	// IndexOnly stores it as [Image.WithoutFile] would, and takes less memory meanwhile.
	IndexOnly bool

	// With, if not nil, returns the image to store, for instance with metadata. The
	// image that it is given has the file's time of change.
	With func(*Image) *Image
}

// Loading changes what [DB.Load] does. The zero value is the default.
type Loading struct {
	// Memory bounds the files and images that wait for their commit. It is 256 MiB
	// by default. [Options.MaxMemory] bounds the work of decoding them.
	Memory int64

	// Done hears of each source, one at a time: with nil once it is on disk, or with
	// why it is not stored. If Done returns an error, Load stops and returns that.
	// Without it, Load stops at the first source that fails.
	Done func(key string, err error) error
}

// Load stores many files, far faster than a transaction for each. It decodes on
// every core while it commits in groups, in no fixed order, so it calls Open and
// With from several goroutines. What it has stored stays if it stops early.
func (db *DB) Load(ctx context.Context, sources iter.Seq[Source], how *Loading) error {
	options := load.Options(*cmp.Or(how, new(Loading)))
	if options.Memory < 0 {
		return fmt.Errorf("%w: the memory for loading is negative", ErrInvalidArgument)
	}
	if err := cmp.Or(db.set.Usable(), db.set.Writable()); err != nil {
		return err
	}
	return load.Run(ctx, db.set, func(yield func(load.Job) bool) {
		for s := range sources {
			file := load.File{Key: s.Key, Open: s.Open, IndexOnly: db.options.IndexOnly || s.IndexOnly, With: s.with}
			if !yield(file.Job(db.set)) {
				return
			}
		}
	}, options)
}

func (s Source) with(img *content.Image) *content.Image {
	img.DropsFile = s.IndexOnly
	if s.With == nil {
		return img
	}
	return s.With(&Image{*img}).inner()
}
