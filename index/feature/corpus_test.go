package feature_test

import (
	"bytes"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// corpus reads one in every so many images under a folder of $AXIALDB_IMAGES.
func corpus(t *testing.T, folder string, every int) [][]byte {
	t.Helper()
	return readFolder(t, "AXIALDB_IMAGES", folder, every)
}

// readFolder is corpus for a root that any variable names.
func readFolder(t *testing.T, variable, folder string, every int) (files [][]byte) {
	t.Helper()
	root := os.Getenv(variable)
	if root == "" && os.Getenv("AXIALDB_CI") != "" {
		t.Fatalf("%s is not set", variable)
	}
	if root == "" || testing.Short() {
		t.Skipf("needs %s, and is not short", variable)
	}
	seen := 0
	err := filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".jpg", ".png"}, filepath.Ext(path)) {
			return err
		}
		seen++
		if seen%every != 0 {
			return nil
		}
		data, err := os.ReadFile(path)
		files = append(files, data)
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("read %d images in %s: %v", len(files), folder, err)
	}
	return files
}

func TestCopiesOfRealPhotos(t *testing.T) {
	photos := corpus(t, "photos", 50)
	for _, c := range []struct {
		edits          []imagetest.Edit
		threshold      float64
		each, together int // per cent
	}{
		{imagetest.Resaves(), feature.Same, 99, 99},
		{imagetest.Edits(), feature.Edited, 85, 97},
	} {
		found, total := make([]int, len(c.edits)), 0
		for seed, data := range photos {
			img, _, err := image.Decode(bytes.NewReader(data))
			if err != nil {
				t.Fatal(err)
			}
			query := feature.NewQuery(decode(t, data), false)
			for i, edit := range c.edits {
				if _, ok := query.Compare(decode(t, edit.Apply(img, uint64(seed))), c.threshold); ok {
					found[i]++
					total++
				}
			}
		}
		for i, n := range found {
			if 100*n < c.each*len(photos) {
				t.Errorf("%s: found %d of %d", c.edits[i].Name, n, len(photos))
			}
		}
		if all := len(photos) * len(c.edits); 100*total < c.together*all {
			t.Errorf("at %v: found %d of %d", c.threshold, total, all)
		}
	}
}

func TestFewRealGraphicsMatch(t *testing.T) {
	for folder, most := range map[string]int{"arms": 10, "flags": 10, "receipts": 2} {
		var queries []*feature.Query
		var probes [][]feature.Probe
		pairs := 0
		for _, data := range corpus(t, "graphics/"+folder, 1) {
			r := decode(t, data)
			rows := feature.Signatures(r)
			for i, query := range queries {
				if !index.Passes(probes[i], rows) {
					continue
				}
				if _, ok := query.Compare(r, feature.Edited); ok {
					pairs++
				}
			}
			query := feature.NewQuery(r, false)
			queries, probes = append(queries, query), append(probes, query.Probes(feature.Edited))
		}
		if pairs > most {
			t.Errorf("%s: %d pairs match, want at most %d", folder, pairs, most)
		}
	}
}

func TestCasesOnOneLayoutOrInOneInk(t *testing.T) {
	for _, folder := range []string{"layouts/mail", "layouts/shirt", "layouts/page", "pictures/one-ink"} {
		t.Run(folder, func(t *testing.T) {
			var pictures []*raster.Raster
			for _, data := range readFolder(t, "AXIALDB_CASES", folder, 1) {
				pictures = append(pictures, decode(t, data))
			}
			requireApart(t, pictures)
		})
	}
}
