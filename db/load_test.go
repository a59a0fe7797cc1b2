package db_test

import (
	"bytes"
	"cmp"
	"context"
	"image"
	"image/color"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strconv"
	"testing"
	"testing/fstest"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

func sourcesOf(folder fs.FS, keys ...string) iter.Seq[db.Source] {
	return func(yield func(db.Source) bool) {
		for _, key := range keys {
			with := func(img *db.Image) *db.Image { return img.WithMetadata([]byte(key)) }
			if !yield(db.Source{Key: key, Open: func() (fs.File, error) { return folder.Open(cmp.Or(key, "0")) }, With: with}) {
				return
			}
		}
	}
}

func TestLoadStoresTheGoodAndNamesTheBad(t *testing.T) {
	when := time.Unix(1_700_000_000, 0)
	folder := fstest.MapFS{"text": {Data: []byte("text")}, "huge": {Data: padded(1, 200_000)}}
	want := map[string]error{"text": db.ErrNotImage, "huge": db.ErrImageTooLarge, "absent": fs.ErrNotExist, "": db.ErrInvalidKey}
	for i := range 300 {
		folder[strconv.Itoa(i)] = &fstest.MapFile{Data: photo(i % 5), ModTime: when}
		want[strconv.Itoa(i)] = nil
	}
	keys := slices.Collect(maps.Keys(want))
	for _, memory := range []int64{0, 1} { // with one byte, each file waits for the one before
		if memory == 1 {
			keys = []string{"text", "7", "8"}
		}
		store := open(t, t.TempDir(), &db.Options{MaxFileSize: 100_000, IndexOnly: memory == 1})
		heard := 0
		check(t, store.Load(t.Context(), sourcesOf(folder, keys...), &db.Loading{Memory: memory, Done: func(key string, err error) error {
			heard++
			wantError(t, key, err, want[key])
			if err != nil {
				return nil
			}
			img := must(get(store, key))
			if info := img.Info(); string(info.Metadata) != key || !info.ModTime.Equal(when) || info.IndexOnly == bytes.Equal(img.Bytes(), folder[key].Data) {
				t.Errorf("got %+v", info)
			}
			return nil
		}}))
		if heard != len(keys) || store.Counters().Commits > 30 {
			t.Errorf("heard of %d of %d files, in %d commits", heard, len(keys), store.Counters().Commits)
		}
		wantError(t, "without Done", store.Load(t.Context(), sourcesOf(folder, "1", "text"), nil), db.ErrNotImage)
	}
}

func TestImagesNeedNoStore(t *testing.T) {
	scene := imagetest.Scene(1, 320, 240)
	a, b := imagetest.PNG(scene), imagetest.JPEG(scene, 85)
	c := must(db.Compare(must(db.Decode(t.Context(), a, nil)), must(db.Decode(t.Context(), b, nil))))
	if c.Distance > db.Same || len(c.Features) == 0 || !must(db.Confirm(t.Context(), a, b, nil)).Same {
		t.Errorf("got %+v, or no confirmation", c)
	}
	_, err := db.Decode(t.Context(), a, &db.Options{MaxPixels: 100})
	wantError(t, "limits", err, db.ErrImageTooLarge)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = db.Decode(ended, a, nil)
	wantError(t, "decode", err, context.Canceled)
	_, err = db.Confirm(ended, a, b, nil)
	wantError(t, "confirm", err, context.Canceled)
}

func TestAThumbnailHasTheRightShape(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	red := color.RGBA{200, 30, 30, 255}
	img := must(store.Decode(imagetest.PNG(imagetest.Pad(image.NewRGBA(image.Rect(0, 0, 2, 2)), 299, 99, 299, 99, red))))
	for _, c := range []struct {
		img  *db.Image
		side int
		want image.Point
	}{{img, 300, image.Pt(300, 100)}, {img, 9000, image.Pt(600, 200)}, {img.WithoutFile(), 300, image.Pt(96, 32)}, {img.WithoutFile(), 1, image.Pt(1, 1)}} {
		thumbnail := must(store.Thumbnail(t.Context(), c.img, c.side))
		r, g, _, _ := thumbnail.At(0, 0).RGBA()
		if size := thumbnail.Bounds().Size(); size != c.want || r>>8 < 195 || g>>8 > 35 {
			t.Errorf("at %d it is %v and starts with %v", c.side, size, thumbnail.At(0, 0))
		}
	}
}

func TestAPanicInLoadReachesItsCaller(t *testing.T) {
	store := open(t, t.TempDir(), nil)
	folder := fstest.MapFS{"a": {Data: photo(1)}}
	for what, load := range map[string]func() error{
		"Open": func() error {
			return store.Load(t.Context(), slices.Values([]db.Source{{Key: "a", Open: func() (fs.File, error) { panic("boom") }}}), nil)
		},
		"Done": func() error {
			return store.Load(t.Context(), sourcesOf(folder, "a"), &db.Loading{Done: func(string, error) error { panic("boom") }})
		},
	} {
		func() {
			defer func() {
				if cause := recover(); cause != "boom" {
					t.Errorf("from %s, recovered %v", what, cause)
				}
			}()
			t.Error(load())
		}()
	}
}
