package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"image"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
)

var (
	libraries = flag.Int("libraries", 6, "how many libraries to draw and clean")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first library")
	originals = flag.String("originals", "", "draw the libraries from the JPEG and PNG files in this `folder`")
)

// A descendant is a file whose ancestry is known. It is judged by what was put into it,
// and never by reading it.
type descendant struct {
	path, kind string
	picture    int
	original   bool              // it has the picture as the camera made it
	facts      []string          // each is unique to its picture
	companions map[string]string // their contents, by extension
	hidden     bool              // it is in a bin or the like
}

// A family is the files of one picture.
type family struct {
	t      *testing.T
	rng    *rand.Rand
	root   string
	number int
	files  []*descendant

	coded  []byte      // the original, without metadata
	pixels image.Image // what that decodes to
	shot   imagetest.Shot
}

func (f *family) chance(percent int) bool { return f.rng.IntN(100) < percent }

func pickOne[T any](rng *rand.Rand, among ...T) T { return among[rng.IntN(len(among))] }

// drawLibrary writes some pictures and their copies.
func drawLibrary(t *testing.T, root string, seed uint64, pictures int) (files []*descendant) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for i := range pictures {
		f := family{t: t, rng: rng, root: root, number: i}
		f.draw(subject(t, seed*uint64(pictures)+uint64(i)))
		files = append(files, f.files...)
	}
	return files
}

// subject returns a picture that no other number gives.
func subject(t *testing.T, n uint64) image.Image {
	if *originals == "" {
		if n%6 == 0 {
			return imagetest.Layouts()[n/6%5].Draw(n)
		}
		return imagetest.Scene(n, 320, 240)
	}
	entries, err := os.ReadDir(*originals)
	must(t, err)
	data, err := os.ReadFile(filepath.Join(*originals, entries[n%uint64(len(entries))].Name()))
	must(t, err)
	img := imagetest.Flatten(decodeImage(t, data), image.White)
	// Shrinking takes away the traces of the file's own compression.
	return imagetest.Resize(img, img.Rect.Dx()*4/5, img.Rect.Dy()*4/5)
}

func decodeImage(t *testing.T, data []byte) image.Image {
	img, _, err := image.Decode(bytes.NewReader(data))
	must(t, err)
	return img
}

func (f *family) draw(picture image.Image) {
	f.coded = imagetest.JPEG(picture, 80+f.rng.IntN(16))
	if f.chance(20) {
		f.coded = imagetest.PNG(picture)
	}
	f.pixels = decodeImage(f.t, f.coded)
	if f.chance(80) {
		f.shot = imagetest.Shot{Camera: "Camera 1", Date: fmt.Sprintf("2020:06:01 12:00:%02d", f.number), Latitude: f.rng.IntN(2) * 50}
	}
	if f.coded[0] == 0xff && f.chance(25) {
		f.shot.Orientation = pickOne(f.rng, 3, 6, 8)
	}
	original := &descendant{kind: "original", original: true}
	data := f.withShot(original, f.coded, f.shot)
	if f.chance(15) {
		data = slices.Concat(data, []byte("\x00\x00\x00\x0cftypmp42\x00\x00\x00\x08moov"))
		original.facts = append(original.facts, "film")
	}
	if f.chance(25) {
		original.companions = map[string]string{pickOne(f.rng, ".MOV", ".xmp", ".AAE", ".CR2"): "the original's"}
	}
	f.write(original, data)
	for range f.rng.IntN(5) {
		f.copy(original, data)
	}
}

func (f *family) withShot(d *descendant, data []byte, shot imagetest.Shot) []byte {
	if shot == (imagetest.Shot{}) {
		return data
	}
	for fact, has := range map[string]bool{"date": shot.Date != "", "place": shot.Latitude != 0, "way up": shot.Orientation != 0} {
		if has {
			d.facts = append(d.facts, fact)
		}
	}
	return shot.In(data)
}

func (f *family) copy(original *descendant, originalData []byte) {
	d := &descendant{kind: pickOne(f.rng, "exact", "stripped", "lossless", "finer", "coarser", "export", "enlarged", "twice")}
	size := f.pixels.Bounds().Size()
	resized := func(percent int) image.Image {
		return imagetest.Resize(f.pixels, size.X*percent/100, size.Y*percent/100)
	}
	var data []byte
	switch d.kind {
	case "exact", "stripped":
		data = f.coded
		d.original = true
	case "lossless":
		data = imagetest.PNG(f.pixels)
		d.original = f.coded[0] != 0xff
	case "finer":
		data = imagetest.JPEG(f.pixels, 97+f.rng.IntN(4))
	case "coarser":
		data = imagetest.JPEG(f.pixels, 55+f.rng.IntN(20))
	case "export":
		data = imagetest.JPEG(resized(40+f.rng.IntN(50)), 80+f.rng.IntN(18))
	case "enlarged":
		data = imagetest.JPEG(resized(125+f.rng.IntN(76)), 80+f.rng.IntN(18))
	case "twice":
		data = imagetest.JPEG(decodeImage(f.t, imagetest.JPEG(f.pixels, 70)), 97)
	}
	switch {
	case d.kind == "exact":
		data = originalData
		d.facts = slices.Clone(original.facts)
	case d.kind != "stripped" && f.chance(40):
		data = f.withShot(d, data, f.shot)
	}
	if d.kind != "exact" && f.chance(15) {
		word := pickOne(f.rng, "dog", "cat")
		data = imagetest.WithXMP(data, "<dc:subject><rdf:Bag><rdf:li>"+word+"</rdf:li></rdf:Bag></dc:subject>")
		d.facts = append(d.facts, word)
	}
	switch {
	case f.chance(10):
		d.companions = map[string]string{pickOne(f.rng, ".MOV", ".xmp", ".json"): pickOne(f.rng, "one", "other")}
	case f.chance(40):
		d.companions = original.companions
	}
	d.hidden = f.chance(12)
	f.write(d, data)
}

func (f *family) write(d *descendant, data []byte) {
	folder := pickOne(f.rng, "2020", "Backup", "phone", "shared/holiday")
	if d.hidden {
		folder = pickOne(f.rng, ".Trash-1000/files", "$RECYCLE.BIN", "2020/@eaDir", ".stversions")
	}
	extension := map[bool]string{true: ".jpg", false: ".png"}[data[0] == 0xff]
	stem := filepath.Join(f.root, folder, fmt.Sprintf("%c%d-%s%d", 'a'+f.rng.IntN(26), f.number, d.kind, len(f.files)))
	d.path = stem + extension
	d.picture = f.number
	modified := time.Unix(1e9+f.rng.Int64N(1e8), f.rng.Int64N(1e9))
	writeFile(f.t, d.path, data, modified)
	for extension, content := range d.companions {
		writeFile(f.t, stem+extension, []byte(content), modified)
	}
	f.files = append(f.files, d)
}

func writeFile(t *testing.T, path string, data []byte, modified time.Time) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, data, 0o640))
	must(t, os.Chtimes(path, modified, modified))
}

// holdsFactsOf reports whether one file has every fact and companion of another.
func (d *descendant) holdsFactsOf(other *descendant) bool {
	for _, content := range other.companions {
		if !slices.Contains(slices.Collect(maps.Values(d.companions)), content) {
			return false
		}
	}
	return d.picture == other.picture && !slices.ContainsFunc(other.facts, func(fact string) bool { return !slices.Contains(d.facts, fact) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// A fingerprint is all that undoing must restore of a file.
type fingerprint struct {
	digest   [sha256.Size]byte
	modified int64
	mode     fs.FileMode
}

func fingerprints(t *testing.T, root string) map[string]fingerprint {
	all := map[string]fingerprint{}
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		must(t, err)
		data, err := os.ReadFile(path)
		all[path] = fingerprint{sha256.Sum256(data), info.ModTime().UnixNano(), info.Mode()}
		return err
	}))
	return all
}

func checkRestored(t *testing.T, root string, want map[string]fingerprint) {
	t.Helper()
	got := fingerprints(t, root)
	for path := range want {
		if got[path] != want[path] {
			t.Errorf("%s is not as it was", path)
		}
	}
	if len(got) != len(want) {
		t.Errorf("there are %d files, and were %d", len(got), len(want))
	}
}
