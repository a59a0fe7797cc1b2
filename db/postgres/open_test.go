package postgres_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/postgres"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

// closedPort is an address on loopback at which nothing listens.
func closedPort(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(t, listener.Close())
	return listener.Addr().String()
}

func TestNoErrorShowsThePassword(t *testing.T) {
	host := closedPort(t)
	for address, want := range map[string]error{
		"postgres://me:secret@HOST/x":                    postgres.ErrUnavailable,
		"postgresql://me@HOST/x?password=secret":         postgres.ErrUnavailable,
		"postgres://me:sec%2Fsecret@HOST,HOST/x":         postgres.ErrUnavailable,
		"postgres://me:1/secret@HOST/x":                  db.ErrInvalidArgument,
		"postgres://me:1?secret=@HOST/x":                 db.ErrInvalidArgument,
		"postgres://me:1#secret@HOST/x":                  db.ErrInvalidArgument,
		"postgres://me:a@secret@HOST/x":                  db.ErrInvalidArgument,
		"postgres://me:%secret@HOST/x":                   db.ErrInvalidArgument,
		"postgres://me:secret/x":                         db.ErrInvalidArgument,
		"postgres://me:secret@HOST/x?sslmode=secret":     db.ErrInvalidArgument,
		"postgres://me:secret@HOST/x?schema=A%22secret":  db.ErrInvalidArgument,
		"postgres://me:secret@HOST/x?timeout=30":         db.ErrInvalidArgument,
		"postgres://me@HOST/x?bucket=s3://me:secret%40b": db.ErrInvalidArgument,
		"postgress://me:secret@HOST/x":                   db.ErrInvalidArgument,
		"host=127.0.0.1 password=secret":                 db.ErrInvalidArgument,
	} {
		address = strings.ReplaceAll(address, "HOST", host)
		err := openError(t, servertest.Place(address), nil)
		wantError(t, address, err, want)
		if shown := fmt.Sprint(err); strings.Contains(shown, "secret") {
			t.Errorf("%s is shown as %s", address, shown)
		}
	}
}

func TestAWrongPassword(t *testing.T) {
	u := newPlace(t).URL()
	u.User = url.UserPassword(u.User.Username(), "secret")
	err := openError(t, servertest.Place(u.String()), nil)
	wantError(t, "open", err, "password authentication failed")
	if strings.Contains(fmt.Sprint(err), "secret") || errors.Is(err, postgres.ErrUnavailable) {
		t.Error(err)
	}
}

func TestWhatOpenRefuses(t *testing.T) {
	place := newPlace(t)
	for _, options := range []db.Options{{MustExist: true}, {ReadOnly: true}} {
		wantError(t, "no store", openError(t, place, &postgres.Options{Options: options}), db.ErrNotStore, fs.ErrNotExist)
	}
	place.Exec(t, "CREATE SCHEMA "+place.Get("schema")+"; CREATE TABLE @store (name text)")
	wantError(t, "another's table", openError(t, place, nil), db.ErrNotStore, `holds "store"`)
	place.Exec(t, "DROP TABLE @store")

	store := open(t, place, nil)
	wantError(t, "a bucket", openError(t, place, &postgres.Options{Bucket: "s3://late"}), db.ErrInvalidArgument, "in the database")
	place.Exec(t, "UPDATE @store SET format = format + 1")
	wantError(t, "a newer format", openError(t, place, nil), codec.ErrFormat)
	_, err := get(store, "a")
	wantError(t, "a node that is running", err, codec.ErrFormat)
	place.Exec(t, "UPDATE @store SET format = format - 1")
}

func TestNodesThatStartTogetherMakeOneStore(t *testing.T) {
	place := newPlace(t).WithBucket(t)
	var nodes errgroup.Group
	for i := range 4 {
		nodes.Go(func() error {
			store, err := postgres.Open(t.Context(), string(place), nil)
			if err != nil {
				return err
			}
			return errors.Join(store.Update(t.Context(), func(tx *db.Txn) error { return tx.Put(strconv.Itoa(i), photo(1)) }), store.Close())
		})
	}
	check(t, nodes.Wait())
	wantCopies(t, open(t, place.With("bucket", ""), nil), photo(1), "0", "1", "2", "3")
	if left := place.Count(t, "SELECT count(*) FROM @nodes"); left != 1 {
		t.Errorf("%d nodes are listed, and one is open", left)
	}
}

func TestARoleThatMayOnlyRead(t *testing.T) {
	place := newPlace(t)
	put(t, open(t, place, nil), "a", photo(1))
	place.Exec(t, fmt.Sprintf("GRANT USAGE ON SCHEMA %[1]s TO reader; GRANT SELECT ON ALL TABLES IN SCHEMA %[1]s TO reader", place.Get("schema")))
	u := place.URL()
	password, _ := u.User.Password()
	u.User = url.UserPassword("reader", password)
	reader := open(t, servertest.Place(u.String()), &postgres.Options{Options: db.Options{ReadOnly: true}, CheckpointDir: t.TempDir()})
	wantCopies(t, reader, photo(1), "a")
	verify(t, reader)
	wantError(t, "a writer", openError(t, servertest.Place(u.String()), nil), "permission denied")
}

func TestTheServersDefaultsDoNotMatter(t *testing.T) {
	place := newPlace(t).With("default_transaction_isolation", "serializable").With("search_path", "pg_catalog").With("bytea_output", "escape")
	var nodes errgroup.Group
	for _, store := range []*db.DB{open(t, place, nil), open(t, place, nil)} {
		for range 20 {
			nodes.Go(func() error {
				return store.Update(t.Context(), func(tx *db.Txn) error {
					count, _ := tx.Value("count")
					return tx.PutValue("count", append(count, 0))
				})
			})
		}
	}
	check(t, nodes.Wait())
	if count := must(view(open(t, place, nil), func(tx *db.Txn) ([]byte, error) { return tx.Value("count") })); len(count) != 40 {
		t.Errorf("counted to %d", len(count))
	}
}

func TestABucketThatCannotBeUsed(t *testing.T) {
	place := servertest.NewPlace(t, servertest.Postgres).WithBucket(t)
	secret := os.Getenv("AWS_SECRET_ACCESS_KEY")
	key := os.Getenv("AWS_ACCESS_KEY_ID")
	file := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	t.Setenv("AWS_CONFIG_FILE", file+".absent")
	t.Setenv("AWS_PROFILE", "tests")

	t.Run("wrong credentials", func(t *testing.T) {
		t.Setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
		err := openError(t, place, nil)
		wantError(t, "open", err, "refuses access", "AWS_ACCESS_KEY_ID")
		if strings.Contains(err.Error(), "mistyped") {
			t.Error(err)
		}
	})
	t.Run("a server that is down", func(t *testing.T) {
		t.Setenv("AWS_ENDPOINT_URL", "http://"+closedPort(t))
		wantError(t, "open", openError(t, place, nil), postgres.ErrUnavailable, `bucket "axialdb"`, "connection refused")
	})
	wantError(t, "a missing bucket", openError(t, place.With("bucket", "s3://misspelt"), nil), `there is no bucket "misspelt"`)
	wantError(t, "after those", openError(t, place, &postgres.Options{Options: db.Options{MustExist: true}}), fs.ErrNotExist)

	t.Run("the shared credentials file", func(t *testing.T) {
		check(t, os.WriteFile(file, fmt.Appendf(nil, "[tests]\naws_access_key_id=%s\naws_secret_access_key=%s\n", key, secret), 0o600))
		t.Setenv("AWS_ACCESS_KEY_ID", "")
		t.Setenv("AWS_SECRET_ACCESS_KEY", "")
		put(t, open(t, place, nil), "a", photo(1))
	})
	for _, table := range tables {
		if place.Count(t, "SELECT count(*) FROM @"+table+" t WHERE strpos(t::text, $1) + strpos(t::text, $2) > 0", secret, hex.EncodeToString([]byte(secret))) > 0 {
			t.Error("the secret is in", table)
		}
	}
}

func TestARestoreThatFailsLeavesNoStore(t *testing.T) {
	place := newPlace(t).WithBucket(t)
	source := must(db.Open(t.TempDir(), nil))
	putMany(t, source, "", 300, photo(1)) // more than one commit of a restore
	var backup bytes.Buffer
	check(t, errors.Join(source.Backup(t.Context(), &backup), source.Close()))
	restore := func(r io.Reader) error { return postgres.Restore(t.Context(), string(place), r, nil) }

	cut, rest := io.Pipe()
	failed := make(chan error)
	go func() { failed <- restore(cut) }()
	must(rest.Write(backup.Bytes()[:backup.Len()-100]))
	eventually(t, "some images are restored", func() bool { return len(place.Files(t)) > 0 })
	wantError(t, "open meanwhile", openError(t, place, nil), db.ErrNotStore, "has not finished")
	wantError(t, "another restore", restore(bytes.NewReader(backup.Bytes())), db.ErrLocked)
	check(t, rest.Close())
	wantError(t, "restore", <-failed, db.ErrBadBackup)
	wantError(t, "open", openError(t, place, &postgres.Options{Options: db.Options{MustExist: true}}), fs.ErrNotExist)
	if left := place.Files(t); len(left) > 0 {
		t.Errorf("%d files are left", len(left))
	}

	killed := open(t, place, nil)
	put(t, killed, "partly restored", photo(2))
	check(t, killed.Close())
	place.Exec(t, "UPDATE @store SET finished = false")
	check(t, restore(bytes.NewReader(backup.Bytes())))
	wantError(t, "a restore over a store", restore(&backup), fs.ErrExist)
	if images, files := must(open(t, place, nil).Stats(t.Context())).Images, len(place.Files(t)); images != 300 || files != 300 {
		t.Errorf("%d images were restored, with %d files", images, files)
	}
}
