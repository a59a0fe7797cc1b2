// Package servertest gives tests and benchmarks the servers that .ci/servers starts,
// and a relay that disturbs their connections. Callers outside this module may not
// rely on it.
package servertest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The variables that name the servers.
const (
	Postgres  = "AXIALDB_POSTGRES"
	PgBouncer = "AXIALDB_PGBOUNCER"
	Programs  = "AXIALDB_POSTGRES_BIN"
	Bucket    = "AXIALDB_BUCKET"
)

// Need returns a variable. Without it the test is skipped, or fails if AXIALDB_CI is set.
func Need(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" && os.Getenv("AXIALDB_CI") != "" {
		t.Fatalf("%s is not set; .ci/servers starts the servers", variable)
	}
	if value == "" {
		t.Skipf("skipped, as %s is not set; .ci/servers starts the servers", variable)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A Place is the URL of a store, whose parameters hold its schema and any bucket.
type Place string

// NewPlace returns one that has no store yet, on the server that a variable names. It is
// cleared when the test ends.
func NewPlace(t testing.TB, server string) Place {
	t.Helper()
	p := Place(Need(t, server)).With("schema", "test_"+strings.ToLower(rand.Text()[:12]))
	t.Cleanup(func() { p.Exec(t, "DROP SCHEMA IF EXISTS "+p.Get("schema")+" CASCADE") })
	return p
}

// WithBucket gives the place a folder of its own in the bucket, which is emptied when the test ends.
func (p Place) WithBucket(t testing.TB) Place {
	t.Helper()
	for _, variable := range []string{"AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
		Need(t, variable) // so that no test can reach a real service
	}
	p = p.With("bucket", Need(t, Bucket)+"/"+p.Get("schema"))
	client, bucket := p.S3(t)
	t.Cleanup(func() {
		for _, key := range p.list(t, client, bucket) {
			check(t, client.RemoveObject(context.Background(), bucket, key, minio.RemoveObjectOptions{}))
		}
	})
	return p
}

// URL returns a copy that may be changed.
func (p Place) URL() *url.URL {
	parsed, err := url.Parse(string(p))
	if err != nil {
		panic("the URL of a test server is malformed")
	}
	return parsed
}

// Get returns a parameter.
func (p Place) Get(parameter string) string { return p.URL().Query().Get(parameter) }

// With sets a parameter, or with no value removes it.
func (p Place) With(parameter, value string) Place {
	u := p.URL()
	query := u.Query()
	query.Set(parameter, value)
	if value == "" {
		query.Del(parameter)
	}
	u.RawQuery = query.Encode()
	return Place(u.String())
}

// At is the same store by way of another address.
func (p Place) At(host string) Place {
	u := p.URL()
	u.Host = host
	return Place(u.String())
}

// Server is the URL without the parameters that only axialdb knows.
func (p Place) Server() string {
	for _, parameter := range []string{"schema", "bucket", "timeout", "keep_files", "checkpoint_dir"} {
		p = p.With(parameter, "")
	}
	return string(p.With("default_query_exec_mode", "simple_protocol"))
}

func (p Place) connect(t testing.TB, sql string, use func(conn *pgx.Conn, sql string) error) {
	t.Helper()
	conn, err := pgx.Connect(context.Background(), p.Server())
	check(t, err)
	defer func() { check(t, conn.Close(context.Background())) }()
	check(t, use(conn, strings.ReplaceAll(sql, "@", p.Get("schema")+".")))
}

// Exec runs some statements as one transaction. In them "@" stands for the schema and a dot.
func (p Place) Exec(t testing.TB, sql string) {
	t.Helper()
	p.connect(t, sql, func(conn *pgx.Conn, sql string) error {
		_, err := conn.Exec(context.Background(), sql)
		return err
	})
}

// Count is Exec for a query that gives one number.
func (p Place) Count(t testing.TB, sql string, args ...any) (n int) {
	t.Helper()
	p.connect(t, sql, func(conn *pgx.Conn, sql string) error {
		return conn.QueryRow(context.Background(), sql, args...).Scan(&n)
	})
	return n
}

// S3 returns a client, and the name of the place's bucket.
func (p Place) S3(t testing.TB) (client *minio.Client, bucket string) {
	t.Helper()
	endpoint := Place(Need(t, "AWS_ENDPOINT_URL")).URL()
	client, err := minio.New(endpoint.Host, &minio.Options{Creds: credentials.NewEnvAWS(), Secure: endpoint.Scheme == "https"})
	check(t, err)
	return client, Place(p.Get("bucket")).URL().Host
}

func (p Place) list(t testing.TB, client *minio.Client, bucket string) (keys []string) {
	t.Helper()
	prefix := strings.TrimPrefix(Place(p.Get("bucket")).URL().Path+"/", "/")
	for object := range client.ListObjectsIter(context.Background(), bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		check(t, object.Err)
		keys = append(keys, object.Key)
	}
	return keys
}

// Files returns the keys of the place's objects, but for the store's marker.
func (p Place) Files(t testing.TB) []string {
	t.Helper()
	client, bucket := p.S3(t)
	return slices.DeleteFunc(p.list(t, client, bucket), func(key string) bool { return path.Base(key) == "AXIALDB" })
}
