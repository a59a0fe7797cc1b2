// Package bucket keeps a store's files in a bucket that speaks S3. An object is
// written once, under a name that is never used again, so nothing depends on
// conditional writes or on the order of overwrites.
package bucket

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/axialdb/axialdb/db/internal/fault"
)

// A Bucket is the objects of one store.
type Bucket struct {
	client    *minio.Client
	transport *http.Transport
	name      string
	prefix    string // of the store's objects; it ends with a slash
	timeout   time.Duration
}

// ErrNoObject says that the bucket is there, and an object is not.
var ErrNoObject = errors.New("no such object")

// Parse checks an address, s3://bucket or s3://bucket/prefix, and returns its parts.
func Parse(address string) (name, prefix string, err error) {
	rest, found := strings.CutPrefix(address, "s3://")
	name, prefix, _ = strings.Cut(rest, "/")
	if !found || strings.ContainsAny(rest, ":@?#") || s3utils.CheckValidBucketName(name) != nil {
		return "", "", fmt.Errorf("%w: write a bucket as s3://name or s3://name/prefix; "+
			"its endpoint and credentials come from the environment", fault.ErrInvalidArgument)
	}
	return name, strings.Trim(path.Clean("/"+prefix), "/"), nil
}

// Same reports whether two addresses name one place.
func Same(a, b string) bool {
	nameA, prefixA, errA := Parse(a)
	nameB, prefixB, errB := Parse(b)
	return errA == nil && errB == nil && nameA == nameB && prefixA == prefixB
}

// Open sends nothing. The store's objects lie in a folder of their own, under the address.
func Open(address, folder string, timeout time.Duration) (*Bucket, error) {
	name, prefix, err := Parse(address)
	if err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, fmt.Errorf("%w: write AWS_ENDPOINT_URL as https://host or http://host:port", fault.ErrInvalidArgument)
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:      credentials.NewChainCredentials([]credentials.Provider{new(credentials.EnvAWS), new(credentials.FileAWSCredentials)}),
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		Secure:     secure,
		Transport:  transport,
		MaxRetries: clientTries,
	})
	if err != nil {
		return nil, fmt.Errorf("%w: AWS_ENDPOINT_URL: %w", fault.ErrInvalidArgument, err)
	}
	return &Bucket{client, transport, name, path.Join(prefix, folder) + "/", timeout}, nil
}

// Close ends the idle connections.
func (b *Bucket) Close() { b.transport.CloseIdleConnections() }

// slowestLink, in bytes a second, gives a large object more time than the timeout.
const slowestLink = 256 << 10

// clientTries is how often the client sends a request by itself, within about a second.
const clientTries = 3

// once runs a request for an object of some size.
func (b *Bucket) once(ctx context.Context, size int, do func(context.Context) error) error {
	timed, cancel := context.WithTimeout(ctx, b.timeout+time.Duration(size/slowestLink)*time.Second)
	defer cancel()
	return b.explain(ctx, do(timed))
}

// retryWait is the pause between calls of once.
const retryWait = 100 * time.Millisecond

// request repeats once until the timeout, while the bucket is unavailable.
func (b *Bucket) request(ctx context.Context, size int, do func(context.Context) error) error {
	for start := time.Now(); ; {
		err := b.once(ctx, size, do)
		if !errors.Is(err, fault.ErrUnavailable) || time.Since(start) > b.timeout {
			return err
		}
		select {
		case <-time.After(retryWait):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ctx.Err(), err)
		}
	}
}

func (b *Bucket) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	where := fmt.Sprintf("bucket %q at %s", b.name, b.client.EndpointURL().Host)
	response := minio.ToErrorResponse(err)
	switch status := response.StatusCode; {
	case response.Code == minio.NoSuchKey:
		return ErrNoObject
	case response.Code == minio.NoSuchBucket:
		return fmt.Errorf("there is no %s: make it, or set AWS_ENDPOINT_URL to where it is", where)
	case status == http.StatusForbidden, status == http.StatusUnauthorized:
		// The server's own message may quote the key.
		return fmt.Errorf("%s refuses access (%s): set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "+
			"or AWS_PROFILE for the shared credentials file", where, response.Code)
	case status == 0, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return fmt.Errorf("%w: %s: %s", fault.ErrUnavailable, where, err.Error()) // a timeout here is not the caller's
	}
	return fmt.Errorf("%s refuses the request (%s, status %d)", where, response.Code, response.StatusCode)
}

// Put writes an object.
func (b *Bucket) Put(ctx context.Context, id string, body []byte) error {
	return b.request(ctx, len(body), func(ctx context.Context) error {
		options := minio.PutObjectOptions{DisableMultipart: true, SendContentMd5: true, DisableContentSha256: true}
		_, err := b.client.PutObject(ctx, b.name, b.prefix+id, bytes.NewReader(body), int64(len(body)), options)
		return err
	})
}

// Append appends an object to some bytes. It reads no more than a byte past the size
// that the object should have.
func (b *Bucket) Append(ctx context.Context, to []byte, id string, size int) (whole []byte, err error) {
	err = b.request(ctx, size, func(ctx context.Context) (err error) {
		whole, err = b.append(ctx, to, id, size)
		return err
	})
	if err != nil {
		return nil, err
	}
	return whole, nil
}

func (b *Bucket) append(ctx context.Context, to []byte, id string, size int) ([]byte, error) {
	body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+id, minio.GetObjectOptions{})
	if err != nil {
		return nil, err
	}
	whole := bytes.NewBuffer(append(make([]byte, 0, len(to)+size+bytes.MinRead), to...))
	_, err = whole.ReadFrom(io.LimitReader(body, int64(size)+1))
	return whole.Bytes(), errors.Join(err, body.Close())
}

// An Object is one that is listed, or one of its versions.
type Object struct{ ID, Version string }

// Remove does nothing if there is no such object.
func (b *Bucket) Remove(ctx context.Context, o Object) error {
	err := b.request(ctx, 0, func(ctx context.Context) error {
		return b.client.RemoveObject(ctx, b.name, b.prefix+o.ID, minio.RemoveObjectOptions{VersionID: o.Version})
	})
	return fault.Ignore(err, ErrNoObject)
}

// KeepsVersions reports whether the bucket says that it keeps, or once kept, the
// objects that are removed.
func (b *Bucket) KeepsVersions(ctx context.Context) (keeps bool) {
	_ = b.once(ctx, 0, func(ctx context.Context) error { // not every server or key can tell
		config, err := b.client.GetBucketVersioning(ctx, b.name)
		keeps = config.Enabled() || config.Suspended()
		return err
	})
	return keeps
}

// List yields the store's objects, or all of their versions.
func (b *Bucket) List(ctx context.Context, versions bool) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		options := minio.ListObjectsOptions{Prefix: b.prefix, Recursive: true, WithVersions: versions}
		for info := range b.client.ListObjectsIter(ctx, b.name, options) {
			o := Object{strings.TrimPrefix(info.Key, b.prefix), info.VersionID}
			if !yield(o, b.explain(ctx, info.Err)) || info.Err != nil {
				return
			}
		}
		if ctx.Err() != nil {
			yield(Object{}, ctx.Err())
		}
	}
}

// Marker is the ID of an object that every store has. Without it, a bucket of the
// same name at another endpoint would look like a store that has lost its files.
const Marker = "AXIALDB"

const markerText = "This folder holds the files of an axialdb store.\n"

func (b *Bucket) readMarker(ctx context.Context) error {
	return b.once(ctx, 0, func(ctx context.Context) error {
		_, err := b.append(ctx, nil, Marker, len(markerText))
		return err
	})
}

// Mark writes the marker. It reads first, as some servers would make a missing bucket
// on a write, and so hide a misspelt name.
func (b *Bucket) Mark(ctx context.Context) error {
	if err := fault.Ignore(b.readMarker(ctx), ErrNoObject); err != nil {
		return err
	}
	return b.Put(ctx, Marker, []byte(markerText))
}

// Check fails unless this is the store's bucket, and it can be read.
func (b *Bucket) Check(ctx context.Context) error {
	err := b.readMarker(ctx)
	if errors.Is(err, ErrNoObject) {
		return fmt.Errorf("bucket %q at %s is not this store's, as it lacks %s: set AWS_ENDPOINT_URL to where the store's is",
			b.name, b.client.EndpointURL().Host, b.prefix+Marker)
	}
	return err
}
