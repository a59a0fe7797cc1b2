package walk

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Place is a kind of file or folder that a walk passes over. It is a noun for
// people, and empty for what is a person's own to tidy.
type Place string

// The places.
const (
	Bin      Place = "bin"
	Cache    Place = "cache"
	Snapshot Place = "snapshot"
	Private  Place = "app library"
	SetAside Place = "folder of cleaned copies"
	Excluded Place = "excluded path"
)

// Transient reports whether what is in a place is deleted without a thought.
func (p Place) Transient() bool { return p == Bin || p == Cache || p == Snapshot || p == SetAside }

// Manifest is the name of the file that marks a folder which clean has filled.
const Manifest = "dbtool-clean.jsonl"

// placeFolders are patterns for a folder's name in lower case, or for its
// parent's name and its own.
var placeFolders = map[Place][]string{
	Bin: {
		"$recycle.bin", "recycler", // Windows
		".trash", ".trashes", "network trash folder", // macOS
		".trash-*", "share/trash", ".recycle", // Linux and Samba
		"#recycle", "@recycle", ".@recycle", // Synology and QNAP
		".dtrash", // digiKam
	},
	Cache: {
		".appledouble", "__macosx", ".spotlight-v100", ".temporaryitems", "library/caches", // macOS
		".cache", ".thumbnails", // Linux and Android
		"@eadir", "@tmp", ".synologyworkingdirectory", ".@__thumb", "@transcode", ".@upload_cache", // Synology and QNAP
		"*.lrdata", // Lightroom's previews
		".dropbox.cache",
	},
	Snapshot: {
		"system volume information", "filehistory", // Windows
		"backups.backupdb", ".mobilebackups", ".documentrevisions-v100", ".timemachine", // macOS
		".snapshot", ".snapshots", ".zfs", "timeshift/snapshots*", // Linux
		"#snapshot", "@sharesnap", "@recently-snapshot", // Synology and QNAP
		".stversions", ".stfolder", // Syncthing
	},
	Private: {
		"appdata", "programdata", // Windows
		"*.photoslibrary", "*.photolibrary", "*.migratedphotolibrary", "*.aplibrary", "*.imovielibrary", "*.fcpbundle", "*.app",
		"library/application support", "library/containers", "library/group containers", "library/messages", "library/mail", // macOS
		".local/share", ".var/app", // Linux
		"@appstore", "@synologydrive", "@cloudstation", ".qpkg", // Synology and QNAP
		"*.lrlibrary", "*.lrcat-data", "*.cocatalog", ".picasaoriginals", // Lightroom, Capture One and Picasa
		".git",
	},
}

// placeFiles are how the names of some files start.
var placeFiles = map[string]Place{
	".trashed-":   Bin,   // Android
	".syncthing.": Cache, // half received
	"~syncthing~": Cache,
}

// placeMarks are files that say what their folder is.
var placeMarks = map[string]Place{Manifest: SetAside, "CACHEDIR.TAG": Cache}

// Globs are the patterns of --exclude. It is a flag that can be repeated.
type Globs []string

// Type names the flag's value.
func (g *Globs) Type() string { return "GLOB" }

func (g *Globs) String() string { return "" }

// Set adds a pattern. Unless it is absolute or starts from the current folder, it
// may match the end of a path.
func (g *Globs) Set(glob string) error {
	glob = strings.TrimSuffix(filepath.ToSlash(glob), "/")
	if glob == "" || !doublestar.ValidatePattern(glob) {
		return errors.New("it must be a pattern such as '*.png' or 'scans/**/old'")
	}
	if strings.HasPrefix(glob, "./") || strings.HasPrefix(glob, "../") {
		here, err := os.Getwd()
		if err != nil {
			return err
		}
		glob = path.Join(literal.Replace(filepath.ToSlash(here)), glob)
	} else if !filepath.IsAbs(glob) {
		glob = "**/" + glob
	}
	*g = append(*g, glob)
	return nil
}

var literal = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// Match reports whether a path itself is excluded, whatever its folders.
func (g Globs) Match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool { return doublestar.MatchUnvalidated(glob, filepath.ToSlash(name)) })
}

// placeOfFile goes by a file's own name, whatever its folder.
func (g Globs) placeOfFile(file, base string) Place {
	if g.Match(file) {
		return Excluded
	}
	if base[0] != '.' && base[0] != '~' {
		return ""
	}
	for start, place := range placeFiles {
		if strings.HasPrefix(base, start) {
			return place
		}
	}
	return ""
}

func (g Globs) placeOfFolder(folder string) Place {
	if g.Match(folder) {
		return Excluded
	}
	return PlaceOf(folder)
}

// PlaceOf returns the place that a folder is, whatever it lies in.
func PlaceOf(folder string) Place {
	name := strings.ToLower(filepath.Base(folder))
	withParent := strings.ToLower(filepath.Base(filepath.Dir(folder))) + "/" + name
	for _, place := range []Place{Bin, Cache, Snapshot, Private} {
		for _, pattern := range placeFolders[place] {
			if fits(pattern, name) || fits(pattern, withParent) {
				return place
			}
		}
	}
	for mark, place := range placeMarks {
		_, err := os.Lstat(filepath.Join(folder, mark))
		if err == nil {
			return place
		}
	}
	return ""
}

// fits matches a pattern with at most one star, which stands for part of one name.
func fits(pattern, name string) bool {
	start, end, starred := strings.Cut(pattern, "*")
	if !starred {
		return name == pattern
	}
	return strings.HasPrefix(name, start) && strings.HasSuffix(name, end) && strings.Count(name, "/") == strings.Count(pattern, "/")
}

// Places tells where paths lie. It is not safe for concurrent use.
type Places struct {
	Exclude Globs
	// Named are the paths that a person asked for, which are in no place.
	Named []string

	folders map[string]Place
}

// Of returns the innermost place that a file is in.
func (p *Places) Of(file string) Place {
	if slices.Contains(p.Named, file) {
		return ""
	}
	place := p.Exclude.placeOfFile(file, filepath.Base(file))
	if place != "" {
		return place
	}
	return p.OfFolder(filepath.Dir(file))
}

// OfFolder returns the innermost place that a folder is, or is in.
func (p *Places) OfFolder(folder string) Place {
	place, known := p.folders[folder]
	parent := filepath.Dir(folder)
	if known || parent == folder || slices.Contains(p.Named, folder) {
		return place
	}
	place = p.Exclude.placeOfFolder(folder)
	if place == "" {
		place = p.OfFolder(parent)
	}
	if p.folders == nil {
		p.folders = map[string]Place{}
	}
	p.folders[folder] = place
	return place
}
