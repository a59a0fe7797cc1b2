// Package postgres opens a store that many processes share, on PostgreSQL 15 or later
// and optionally a bucket that speaks S3. It gives the same [db.DB] as [db.Open], with
// the same guarantees among all of the processes. Callers may rely on it as on package
// db. docs/guide-replicas.md is its guide.
package postgres

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/archive"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/hook"
	"github.com/axialdb/axialdb/db/postgres/internal/bucket"
	"github.com/axialdb/axialdb/db/postgres/internal/pgengine"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

// A shared store can fail in these ways too. Test for them with [errors.Is].
var (
	// ErrUnavailable says that a server could not be reached, and that the transaction
	// was not committed. The store heals by itself. If a server stays away after a commit
	// was sent, the error is [db.ErrCommitUnknown] instead.
	ErrUnavailable = fault.ErrUnavailable

	// ErrExpired says that a View cannot go on, as the database has lost commits or
	// this process was cut off for longer than the timeout. Run it again.
	ErrExpired = fault.ErrExpired
)

// Options change how a shared store is opened. The zero value is the default.
type Options struct {
	db.Options

	// Schema holds the store's tables and nothing else. It is "axialdb" by default.
	Schema string

	// Bucket is where a new store keeps its files, as s3://name or s3://name/prefix. By
	// default they are in the database. The store remembers it, and it cannot be changed.
	//
	// AWS_ENDPOINT_URL and AWS_REGION say where the bucket is. The credentials are
	// AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the shared credentials file.
	Bucket string

	// KeepFiles is how long a deleted file stays in the bucket, so that the database can
	// be restored to an earlier time. It is 7 days until it is set, and the store
	// remembers it. Compact does not wait for it.
	KeepFiles time.Duration

	// CheckpointDir is a folder in which this process keeps copies of its indexes, so
	// that it starts sooner. By default it keeps none.
	CheckpointDir string

	// Timeout is how long a call waits for a server that is down, and how long the others
	// wait for this process if it falls silent. It is 30 s by default, and at least 1 s.
	Timeout time.Duration

	// Progress, if not nil, is called as done rises to total while an index of thousands
	// of images is loaded. It may be called from several goroutines.
	Progress func(done, total int)
}

// Open opens the store in the database at a URL, and makes it if the schema is missing
// or empty. A nil options means the defaults. The context bounds only Open itself.
//
// The URL is as for libpq, and the PG variables of the environment fill in what it
// lacks. Its parameters schema, bucket, keep_files, checkpoint_dir and timeout stand in
// for those options if they are not set. No error or log shows its password.
func Open(ctx context.Context, url string, options *Options) (*db.DB, error) {
	options = cmp.Or(options, new(Options))
	config, name, err := configure(url, options)
	if err != nil {
		return nil, err
	}
	if options.ReadOnly {
		config.Mode = pgengine.ReadOnly
	} else if options.MustExist {
		config.Mode = pgengine.Existing
	}
	store, err := hook.Open(ctx, name, &options.Options, func() (engine.Engine, error) { return pgengine.Open(ctx, config) })
	if err != nil {
		return nil, err
	}
	return store.(*db.DB), nil
}

// Restore makes a store from a backup of either engine, in a schema that is missing or
// empty. If the backup is damaged or cut off, it returns [db.ErrBadBackup] and leaves no store.
func Restore(ctx context.Context, url string, r io.Reader, options *Options) error {
	config, name, err := configure(url, cmp.Or(options, new(Options)))
	if err != nil {
		return err
	}
	config.Mode = pgengine.Stage
	return archive.Restore(ctx, r, func() (archive.Staged, error) {
		staged, err := pgengine.Open(ctx, config)
		if err != nil {
			return nil, fmt.Errorf("open %q: %w", name, err)
		}
		return staged, nil
	})
}

// Salvage is [db.Salvage] for a shared store that still opens, such as one whose bucket has
// lost files. The new store is in a folder.
func Salvage(ctx context.Context, url, dir string, options *Options) (db.Report, error) {
	reading := *cmp.Or(options, new(Options))
	reading.ReadOnly = true
	damaged, err := Open(ctx, url, &reading)
	if err != nil {
		return db.Report{}, err
	}
	report, err := hook.Salvage(ctx, damaged, dir)
	return report.(db.Report), err
}

const (
	defaultSchema  = "axialdb"
	defaultTimeout = 30 * time.Second
	leastTimeout   = time.Second
)

// schemaName matches the names that mean the same with quotes as without.
var schemaName = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,62}$`)

// configure also returns the store's name.
func configure(url string, o *Options) (config pgengine.Config, name string, err error) {
	server, err := wire.Parse(url)
	if err != nil {
		return config, "", err
	}
	take := func(parameter string) string {
		defer delete(server.ConnConfig.RuntimeParams, parameter) // the server would refuse it
		return server.ConnConfig.RuntimeParams[parameter]
	}
	keepFiles, badKeepFiles := time.ParseDuration(cmp.Or(take("keep_files"), "0"))
	timeout, badTimeout := time.ParseDuration(cmp.Or(take("timeout"), "0"))
	config = pgengine.Config{
		Server:        server,
		Progress:      o.Progress,
		Schema:        cmp.Or(o.Schema, take("schema"), defaultSchema),
		Bucket:        cmp.Or(o.Bucket, take("bucket")),
		CheckpointDir: cmp.Or(o.CheckpointDir, take("checkpoint_dir")),
		KeepFiles:     cmp.Or(o.KeepFiles, keepFiles),
		Timeout:       cmp.Or(o.Timeout, timeout, defaultTimeout),
	}
	switch {
	case badKeepFiles != nil || badTimeout != nil:
		err = fmt.Errorf("%w: write timeout and keep_files with a unit, as in 30s or 168h", fault.ErrInvalidArgument)
	case config.Timeout < leastTimeout || config.KeepFiles < 0:
		err = fmt.Errorf("%w: the timeout must be %v or more, and the time to keep files must not be negative", fault.ErrInvalidArgument, leastTimeout)
	case !schemaName.MatchString(config.Schema):
		err = fmt.Errorf("%w: a schema's name is 1 to 63 lower-case letters, digits and '_', and starts with no digit", fault.ErrInvalidArgument)
	case config.Bucket != "":
		_, _, err = bucket.Parse(config.Bucket)
	}
	return config, wire.Name(server, config.Schema), err
}
