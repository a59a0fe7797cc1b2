package confirm_test

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// corpus reads about n real images that match a pattern.
func corpus(t *testing.T, pattern string, n int) (paths []string, data [][]byte) {
	t.Helper()
	root := os.Getenv("AXIALDB_IMAGES")
	if root == "" || testing.Short() {
		t.Skip("needs AXIALDB_IMAGES, and is not short")
	}
	all, err := filepath.Glob(filepath.Join(root, pattern))
	if err != nil || len(all) == 0 {
		t.Fatalf("no %s in %s: %v", pattern, root, err)
	}
	for i := 0; i < len(all); i += max(len(all)/n, 1) {
		file, err := os.ReadFile(all[i])
		if err != nil {
			t.Fatal(err)
		}
		paths, data = append(paths, all[i]), append(data, file)
	}
	return paths, data
}

func TestRealCopiesAreSame(t *testing.T) {
	var tried, refused int
	for _, pattern := range []string{"photos/wang/*", "photos/caltech/*/*", "graphics/arms/*/*", "graphics/flags/*", "graphics/receipts/*"} {
		paths, data := corpus(t, pattern, 25)
		for i, file := range data {
			img := decode(t, file)
			copies := [][]byte{imagetest.PNG(half(img, draw.CatmullRom))}
			if img.(interface{ Opaque() bool }).Opaque() {
				copies = append(copies, imagetest.JPEG(img, 50))
			}
			for _, made := range copies {
				tried++
				if r, err := confirm.Files(file, made, raster.Limits{}); !r.Same {
					refused++
					t.Logf("%s: %+v, %v", paths[i], r, err)
				}
			}
		}
	}
	if refused*100 > tried {
		t.Errorf("refused %d of %d copies", refused, tried)
	}
}

func TestRealGraphicsDiffer(t *testing.T) {
	for _, pattern := range []string{"graphics/arms/*/*", "graphics/receipts/*"} {
		paths, data := corpus(t, pattern, 40)
		for i := range data {
			for j := range i {
				if r, err := confirm.Files(data[i], data[j], raster.Limits{}); r.Same || err != nil {
					t.Errorf("%s and %s: %+v, %v", paths[i], paths[j], r, err)
				}
			}
		}
	}
}
