package db_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

// describeGroups gives a line for each image but the first keepers.
func describeGroups(groups []db.Group) string {
	var lines []string
	for _, g := range groups {
		for _, c := range g.Others {
			lines = append(lines, fmt.Sprintf("%s stays beside %s: %s", c.Key, c.Keeper, c.Reason))
		}
		for _, c := range g.Copies {
			lines = append(lines, fmt.Sprintf("%s goes for %s: %s", c.Key, c.Keeper, c.Reason))
		}
	}
	return strings.Join(lines, "\n")
}

func TestKeepers(t *testing.T) {
	scene := imagetest.Scene(7, 320, 240)
	plain := imagetest.JPEG(scene, 85)
	shown, _, err := image.Decode(bytes.NewReader(plain))
	check(t, err)
	poor, _, err := image.Decode(bytes.NewReader(imagetest.JPEG(scene, 65)))
	check(t, err)
	half := imagetest.JPEG(imagetest.Resize(scene, 160, 120), 90)
	deep := image.NewRGBA64(scene.Rect)
	for i := range deep.Pix {
		deep.Pix[i] = scene.Pix[i/2] ^ byte(i%2*i)
		if i%8 >= 6 {
			deep.Pix[i] = 0xff
		}
	}
	placed := imagetest.Shot{Latitude: 50}
	sideways := imagetest.JPEG(imagetest.Orient(scene, false, 1), 90)
	three, _ := imagetest.Document{Seed: 1, Size: 14, Digit: 3}.Invoice()
	eight, _ := imagetest.Document{Seed: 1, Size: 14, Digit: 8}.Invoice()
	for name, c := range map[string]struct {
		files  [][]byte // under the keys a, b, c
		turned bool
		want   string
	}{
		"a lossless re-save": {files: [][]byte{imagetest.PNG(shown), plain}, want: "a goes for b: saved again from the keeper"},
		"a finer re-save":    {files: [][]byte{imagetest.JPEG(shown, 98), plain}, want: "a goes for b: saved again from the keeper"},
		"a lossless master":  {files: [][]byte{plain, imagetest.PNG(scene)}, want: "a goes for b: saved again from the keeper"},
		"an enlargement": {
			files: [][]byte{imagetest.JPEG(imagetest.Resize(scene, 480, 360), 90), imagetest.PNG(scene)},
			want:  "a goes for b: an enlargement, with no more detail",
		},
		"two sizes that explain each other": {
			files: [][]byte{imagetest.JPEG(imagetest.Resize(shown, 480, 360), 90), plain},
			want:  "b stays beside a: has a picture of which the larger may be an enlargement",
		},
		"a poor copy, saved finely": {
			files: [][]byte{imagetest.JPEG(poor, 97), imagetest.JPEG(scene, 92)},
			want:  "a goes for b: saved again from the keeper",
		},
		"depth": {files: [][]byte{imagetest.PNG(scene), imagetest.PNG(deep)}, want: "a goes for b: the same picture; lacks deep colour"},
		"gamut": {
			files: [][]byte{imagetest.PNG(grey(scene)), imagetest.WithProfile(imagetest.PNG(imagetest.Resize(grey(scene), 160, 120)), imagetest.DisplayP3.Profile())},
			want:  "b stays beside a: has a wide gamut",
		},
		"each has something": {
			files: [][]byte{plain, placed.In(half), placed.In(half)},
			want:  "b stays beside a: has a place\nc goes for b: the same bytes",
		},
		"a master without the place": {
			files: [][]byte{placed.In(plain), imagetest.PNG(scene)},
			want:  "a stays beside b: has a place",
		},
		"a lost orientation": {
			files: [][]byte{plain, imagetest.Shot{Orientation: 6}.In(plain)},
			want:  "a goes for b: the same picture; lacks its orientation",
		},
		"turned back on purpose": {files: [][]byte{imagetest.Shot{Orientation: 1}.In(plain), imagetest.Shot{Orientation: 6}.In(plain)}},
		"turned another way":     {files: [][]byte{imagetest.Shot{Orientation: 3}.In(plain), sideways}},
		"turned, when asked":     {files: [][]byte{imagetest.PNG(scene), sideways}, turned: true, want: "b stays beside a: is turned or mirrored"},
		"another digit":          {files: [][]byte{imagetest.PNG(three), imagetest.PNG(eight)}},
	} {
		store := open(t, t.TempDir(), nil)
		for i, file := range c.files {
			put(t, store, string(rune('a'+i)), file)
		}
		if got := describeGroups(must(store.Duplicates(t.Context(), db.Same, &db.Grouping{AnyOrientation: c.turned}))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		check(t, store.Close())
	}
}

// grey shows alike under any profile with sRGB's curve.
func grey(img image.Image) *image.RGBA {
	shades := image.NewGray(img.Bounds())
	draw.Draw(shades, shades.Rect, img, image.Point{}, draw.Src)
	return imagetest.Flatten(shades, image.White)
}

// A lender lends the files of index-only images, and counts the loans.
type lender struct {
	mu    sync.Mutex // guards all
	files map[string][]byte
	loans map[string]int
}

func (s *lender) lend(key string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loans[key]++
	if s.files[key] == nil {
		return nil, errors.New("it is out")
	}
	return s.files[key], nil
}

func TestRememberingChangesNoGroup(t *testing.T) {
	var pool [][]byte
	for seed := range uint64(4) {
		scene := imagetest.Scene(seed, 160, 120)
		plain := imagetest.JPEG(scene, 90)
		small := imagetest.JPEG(imagetest.Resize(scene, 80, 60), 90)
		pool = append(pool, plain, small, imagetest.Shot{Latitude: 50}.In(small), imagetest.Shot{Orientation: 6}.In(plain), imagetest.PNG(scene))
	}
	rng := rand.New(rand.NewPCG(1, 2))
	store := open(t, t.TempDir(), &db.Options{IndexOnly: true, Witnesses: 4})
	s := &lender{files: map[string][]byte{}, loans: map[string]int{}}
	memories := map[float64]*[]byte{db.Same: new([]byte), db.Edited: new([]byte)}
	for round := range 8 {
		for range 6 {
			key := name(rng.IntN(25))
			s.files[key] = pick(rng, pool)
			put(t, store, key, s.files[key])
		}
		for threshold, memory := range memories {
			// What could not be read is not remembered as different.
			out := &lender{loans: map[string]int{}}
			must(store.Duplicates(t.Context(), threshold, &db.Grouping{File: out.lend, Memory: memory}))

			want := must(store.Duplicates(t.Context(), threshold, &db.Grouping{File: s.lend}))
			for visit := range 2 {
				clear(s.loans)
				got := must(store.Duplicates(t.Context(), threshold, &db.Grouping{File: s.lend, Memory: memory}))
				if !reflect.DeepEqual(got, want) || visit == 1 && len(s.loans) > 0 {
					t.Fatalf("round %d read %v, and gave\n%s\nwant\n%s", round, s.loans, describeGroups(got), describeGroups(want))
				}
			}
		}
	}
}

func TestLookAlikesAreReadOnceOrTwice(t *testing.T) {
	const invoices = 30
	store := open(t, t.TempDir(), &db.Options{IndexOnly: true, Witnesses: 4})
	s := &lender{files: map[string][]byte{}, loans: map[string]int{}}
	for i := range invoices {
		img, _ := imagetest.Document{Seed: uint64(i / 10), Size: 14, Digit: i % 10}.Invoice()
		s.files[name(i)] = imagetest.PNG(img)
		put(t, store, name(i), s.files[name(i)])
	}
	var differing []string
	groups := must(store.Duplicates(t.Context(), db.Same, &db.Grouping{File: s.lend, Unconfirmed: func(key string, err error) {
		check(t, err)
		differing = append(differing, key)
	}}))
	loans := 0
	for _, n := range s.loans {
		loans += n
	}
	if len(groups) > 0 || len(differing) != invoices || loans > 2*invoices {
		t.Errorf("%d groups, %d files that differ, and %d readings", len(groups), len(differing), loans)
	}
}

func FuzzMemory(f *testing.F) {
	store := open(f, f.TempDir(), &db.Options{Witnesses: 4})
	scene := imagetest.Scene(1, 64, 48)
	for i, file := range [][]byte{imagetest.PNG(scene), imagetest.JPEG(scene, 90), photo(2)} {
		put(f, store, name(i), file)
	}
	var sound []byte
	must(store.Duplicates(f.Context(), db.Same, &db.Grouping{Memory: &sound}))
	f.Add(sound)
	f.Add(sound[:len(sound)/2])
	f.Fuzz(func(t *testing.T, memory []byte) {
		first := must(store.Duplicates(t.Context(), db.Same, &db.Grouping{Memory: &memory}))
		second := must(store.Duplicates(t.Context(), db.Same, &db.Grouping{Memory: new(slices.Clone(memory))}))
		if describeGroups(first) != describeGroups(second) {
			t.Errorf("got %q, and then %q", describeGroups(first), describeGroups(second))
		}
	})
}
