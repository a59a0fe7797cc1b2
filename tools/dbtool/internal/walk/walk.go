// Package walk lists the files that PATHs name or hold.
package walk

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize/english"

	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
)

// An Input is a file to read as an image.
type Input struct {
	Path string // absolute
	Stamp

	// Expected is false for a file that was only met in a folder and is not
	// named like an image. If it is not one, it is passed over in silence.
	Expected bool

	Link bool // it is a symbolic link
}

// An Identity is equal for all the names of one file.
type Identity struct{ Device, Number uint64 }

// A Stamp tells whether a file has changed, without reading it.
type Stamp struct{ Size, Modified int64 }

// StampOf returns the stamp of a file.
func StampOf(info fs.FileInfo) Stamp { return Stamp{info.Size(), info.ModTime().UnixNano()} }

// NamedLikeImage reports whether a name promises a picture that is not camera raw.
func NamedLikeImage(base string) bool {
	switch strings.ToLower(filepath.Ext(base)) {
	case ".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif":
		// macOS keeps a file's attributes in "._NAME" on other systems' disks.
		return !strings.HasPrefix(base, "._")
	}
	return false
}

// Absolute returns the paths as keys start. One that is wrong is left for walk
// to report.
func Absolute(paths []string) (roots []string, err error) {
	for _, path := range paths {
		if path != "" { // an unset variable does not mean the current folder
			if path, err = filepath.Abs(path); err != nil {
				return nil, err
			}
		}
		roots = append(roots, path)
	}
	return roots, nil
}

// Within is the start of every path in a folder.
func Within(folder string) string {
	return strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator)
}

// Holds reports whether a path is a root, or lies in it.
func Holds(root, path string) bool { return path == root || strings.HasPrefix(path, Within(root)) }

// Resolve returns an absolute path without links, of a file that need not exist.
func Resolve(path string) string {
	path, _ = filepath.Abs(path)
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
}

// IsGone reports whether an error says that there is no such file.
func IsGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// A Listing is what a walk found.
type Listing struct {
	Roots  []string // the paths, made absolute
	Inputs []Input  // each once

	// Mounts gives the device of each folder that is on another than its parent,
	// above the roots and within them.
	Mounts map[string]uint64
}

// Files lists the files that paths name or hold. Within a folder it follows links
// to files but not to folders, so it cannot loop. It passes over the store, and
// every [Place] that is not one of the paths, and says how many those were.
func Files(ctx context.Context, c *console.Console, paths []string, store string, exclude Globs) (Listing, error) {
	roots, err := Absolute(paths)
	if err != nil {
		return Listing{}, err
	}
	w := walker{Console: c, ctx: ctx, exclude: exclude, passed: map[string]Place{}}
	w.Listing = Listing{Roots: roots, Mounts: map[string]uint64{}}
	if len(roots) > 1 {
		w.seen = map[string]bool{}
	}
	w.store, _ = os.Stat(store)
	for _, root := range roots {
		w.root(root)
	}
	w.reportPlaces()
	return w.Listing, ctx.Err()
}

type walker struct {
	*console.Console
	Listing
	ctx     context.Context
	exclude Globs
	store   fs.FileInfo
	seen    map[string]bool // nil if no path can come twice
	passed  map[string]Place
}

func (w *walker) root(path string) {
	info, err := os.Stat(path)
	if err != nil {
		w.SkipFile(path, err)
		return
	}
	if !info.IsDir() {
		entry, err := os.Lstat(path)
		link := err == nil && entry.Mode()&fs.ModeSymlink != 0
		w.file(Input{Path: path, Stamp: StampOf(info), Expected: true, Link: link})
		return
	}
	w.folder(path, info, w.mountsAbove(path))
}

// mountsAbove records those, and returns the device of a folder's parent.
func (w *walker) mountsAbove(folder string) uint64 {
	parent := filepath.Dir(folder)
	device := DeviceOf(parent)
	if parent != filepath.Dir(parent) && device != w.mountsAbove(parent) {
		w.Mounts[parent] = device
	}
	return device
}

// DeviceOf returns the device that a path is on, or 0 if that cannot be told.
func DeviceOf(path string) uint64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	id, _, _ := Identify(path, info)
	return id.Device
}

func (w *walker) file(in Input) {
	if w.seen[in.Path] {
		return
	} else if w.seen != nil {
		w.seen[in.Path] = true
	}
	w.Inputs = append(w.Inputs, in)
}

// passesOver records a path that is a place.
func (w *walker) passesOver(path string, place Place) bool {
	if place != "" && !slices.Contains(w.Roots, path) {
		w.passed[path] = place
	}
	return place != ""
}

func (w *walker) reportPlaces() {
	counts := map[Place]int{}
	for _, place := range w.passed {
		counts[place]++
	}
	var parts []string
	for _, place := range slices.Sorted(maps.Keys(counts)) {
		noun, rest, _ := strings.Cut(string(place), " of ")
		parts = append(parts, strings.TrimSuffix(console.Count(counts[place], noun)+" of "+rest, " of "))
	}
	if parts != nil {
		w.Warn("passed over %s; name one as a PATH to include it", english.WordSeries(parts, "and"))
	}
}

// folder is filepath.WalkDir without the cleaning of every path, which would be
// a large part of adding a folder that has not changed.
func (w *walker) folder(path string, info fs.FileInfo, parentDevice uint64) {
	if os.SameFile(info, w.store) || w.ctx.Err() != nil {
		return
	}
	id, _, _ := Identify(path, info)
	if id.Device != parentDevice {
		w.Mounts[path] = id.Device
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		w.SkipFile(path, err)
	}
	start := Within(path)
	for _, entry := range entries {
		w.entry(start+entry.Name(), entry, id.Device)
	}
}

func (w *walker) entry(path string, entry fs.DirEntry, device uint64) {
	if entry.IsDir() && w.passesOver(path, w.exclude.placeOfFolder(path)) {
		return
	}
	if !entry.IsDir() && w.passesOver(path, w.exclude.placeOfFile(path, entry.Name())) {
		return
	}
	expected := NamedLikeImage(entry.Name())
	link := entry.Type()&fs.ModeSymlink != 0
	info, err := os.Stat(path)
	switch {
	case err != nil && link:
		if expected {
			w.Warn("%s: passed over a broken link", console.Plain(path))
		}
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		w.SkipFile(path, err)
	case entry.IsDir():
		w.folder(path, info, device)
	case info.Mode().IsRegular():
		w.file(Input{Path: path, Stamp: StampOf(info), Expected: expected, Link: link})
	}
}
