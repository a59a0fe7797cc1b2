// Package companion finds the files that belong with a picture by their names:
// sidecars, a Live Photo's film and a camera's raw file.
//
// It errs one way. Any file that is named after a picture, and is not a picture
// itself, is taken to belong with it.
package companion

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

var rawExtensions = strings.Fields(`.3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .gpr .iiq .kdc .mef .mos .mrw .nef .nrw
	.orf .ori .pef .raf .raw .rw2 .rwl .sr2 .srf .srw .x3f`)

// IsRaw reports whether a file is named like a camera's raw data.
func IsRaw(path string) bool { return slices.Contains(rawExtensions, extension(path)) }

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// Kind says what a companion is, for people.
func Kind(path string) string {
	switch {
	case IsRaw(path):
		return "a raw file"
	case slices.Contains([]string{".mov", ".mp4", ".mp", ".m4v"}, extension(path)):
		return "a Live Photo's film"
	}
	return "a sidecar"
}

// A Folder is the names in one folder, as they were when it was read.
type Folder struct {
	path    string
	changed time.Time

	// Both are by the names, in lower case, that could tie two files together.
	companions map[string][]string
	pictures   map[string][]string
}

// Read lists a folder.
func Read(path string) (*Folder, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close() //nolint:errcheck // only read
	info, err := dir.Stat()
	if err != nil {
		return nil, err
	}
	entries, err := dir.ReadDir(-1)
	if err != nil {
		return nil, err
	}
	f := &Folder{path: path, changed: info.ModTime(), companions: map[string][]string{}, pictures: map[string][]string{}}
	for _, entry := range entries {
		if !entry.IsDir() && !walk.NamedLikeImage(entry.Name()) {
			file(f.companions, entry.Name(), namedAfter)
		}
	}
	if len(f.companions) == 0 {
		return f, nil
	}
	for _, entry := range entries {
		if walk.NamedLikeImage(entry.Name()) || IsRaw(entry.Name()) {
			file(f.pictures, entry.Name(), knownAs)
		}
	}
	return f, nil
}

func file(index map[string][]string, name string, ties func(string) []string) {
	for _, tie := range ties(strings.ToLower(name)) {
		index[tie] = append(index[tie], name)
	}
}

// Changed reports whether names may have come or gone since the folder was read.
func (f *Folder) Changed() bool {
	info, err := os.Stat(f.path)
	return err != nil || !info.ModTime().Equal(f.changed)
}

// Forget takes out a file that the caller has just moved, so that its own move does
// not count as a change.
func (f *Folder) Forget(path string) {
	name := filepath.Base(path)
	for _, tie := range append(namedAfter(strings.ToLower(name)), knownAs(strings.ToLower(name))...) {
		for _, index := range []map[string][]string{f.companions, f.pictures} {
			if index[tie] != nil {
				index[tie] = slices.DeleteFunc(index[tie], func(other string) bool { return other == name })
			}
		}
	}
	info, err := os.Stat(f.path)
	if err == nil {
		f.changed = info.ModTime()
	}
}

// Of returns the paths of a picture's companions, in order.
func (f *Folder) Of(picture string) []string { return f.tied(picture, f.companions, knownAs) }

// Owners returns the paths of the pictures that a file is a companion of, in order.
func (f *Folder) Owners(companion string) []string {
	if walk.NamedLikeImage(filepath.Base(companion)) {
		return nil
	}
	return f.tied(companion, f.pictures, namedAfter)
}

func (f *Folder) tied(path string, index map[string][]string, ties func(string) []string) (paths []string) {
	if len(index) == 0 {
		return nil
	}
	name := filepath.Base(path)
	for _, tie := range ties(strings.ToLower(name)) {
		for _, other := range index[tie] {
			if other != name {
				paths = append(paths, filepath.Join(f.path, other))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// takeoutLength is the characters of a name that Google Takeout keeps before ".json".
const takeoutLength = 46

var (
	// Takeout numbers a second picture NAME(1).jpg, and its sidecar NAME.jpg(1).json
	// or NAME.jpg.supplemental-metadata(1).json.
	takeoutNumber = regexp.MustCompile(`^(.*)(\(\d+\))$`)
	// darktable calls the sidecars of further versions NAME_01.jpg.xmp.
	darktableVersion = regexp.MustCompile(`_\d\d(\.[^.]+)\.xmp$`)
)

func stem(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

// knownAs returns what a picture's companions may be named after.
func knownAs(picture string) []string {
	ties := []string{picture, stem(picture)}
	if original, edited := strings.CutSuffix(stem(picture), "-edited"); edited { // Takeout gives both one sidecar
		ties = append(ties, original+filepath.Ext(picture))
	}
	if letters := []rune(picture); len(letters) > takeoutLength {
		ties = append(ties, string(letters[:takeoutLength]))
	}
	if number, edited := strings.CutPrefix(stem(picture), "img_e"); edited { // an iPhone's edit shares IMG_1.AAE
		ties = append(ties, "img_"+number+".aae")
	}
	return ties
}

// namedAfter returns the names, whole or without an extension, of the pictures that
// a file could belong with.
func namedAfter(name string) []string {
	base := stem(name)
	if base == "" || base == name {
		return nil
	}
	ties := []string{base}
	switch extension(name) {
	case ".json":
		ties = append(ties, takeoutPicture(base))
	case ".xmp":
		ties = append(ties, darktableVersion.ReplaceAllString(name, "$1"))
	case ".aae": // IMG_O1.AAE describes the original of IMG_1
		ties = append(ties, name, strings.Replace(base, "img_o", "img_", 1))
	case ".mp": // Takeout puts PXL_1.MP beside PXL_1.MP.jpg
		ties = append(ties, name)
	case ".dng": // a Pixel pairs NAME.RAW-02.ORIGINAL.dng with NAME.RAW-01.COVER.jpg
		if shot, ok := strings.CutSuffix(base, ".raw-02.original"); ok {
			ties = append(ties, shot+".raw-01.cover", shot+".raw-01.mp.cover")
		}
	}
	slices.Sort(ties)
	return slices.Compact(ties)
}

// takeoutPicture returns the name of the picture that Takeout's BASE.json describes.
func takeoutPicture(base string) string {
	number := ""
	if parts := takeoutNumber.FindStringSubmatch(base); parts != nil {
		base, number = parts[1], parts[2]
	}
	const label = ".supplemental-metadata"
	cut := filepath.Ext(base) // Takeout may cut the label anywhere
	if cut == label[:min(len(cut), len(label))] {
		base = stem(base)
	}
	if len([]rune(base)) >= takeoutLength {
		return base
	}
	return stem(base) + number + filepath.Ext(base)
}
