package companion

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	long := strings.Repeat("é", takeoutLength)
	belong := map[string][]string{
		"IMG_1.JPG":     {"IMG_1.JPG.xmp", "IMG_1.MOV", "img_1.cr2", "IMG_1.xmp", "IMG_1.AAE", "IMG_O1.AAE", "IMG_1_01.JPG.xmp"},
		"IMG_E1.JPG":    {"IMG_1.AAE"},
		"IMG_10.JPG":    nil,
		"a.b.jpg":       {"a.b.jpg.json", "a.b.jpg.supplemental-metadata.json", "a.b.jpg.suppl.json", "a.b.json"},
		"a.b(1).jpg":    {"a.b.jpg(1).json", "a.b.jpg.supplemental-metadata(1).json"},
		"c-edited.jpg":  {"c.jpg.json"},
		"a.jpg":         nil,
		"a.png":         nil,
		"PXL_1.MP.jpg":  {"PXL_1.MP"},
		long + "xy.jpg": {long + ".json"},
	}
	dir := t.TempDir()
	for picture, companions := range belong {
		for _, name := range append(companions, picture, ".xmp", "IMG_1") {
			if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	folder, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	for picture, companions := range belong {
		path := filepath.Join(dir, picture)
		var got []string
		for _, companion := range folder.Of(path) {
			got = append(got, filepath.Base(companion))
			if !slices.Contains(folder.Owners(companion), path) {
				t.Errorf("%s does not belong with %s", companion, picture)
			}
		}
		slices.Sort(companions)
		if !slices.Equal(got, companions) {
			t.Errorf("%s has %q, want %q", picture, got, companions)
		}
	}
}
