// Package walk lists the files that PATHs name or hold.
package walk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
)

// An Input is a file to read as an image.
type Input struct {
	Path string // absolute
	Stamp

	// Expected is false for a file that was only met in a folder and is not
	// named like an image. If it is not one, it is passed over in silence.
	Expected bool
}

// A Stamp tells whether a file has changed, without reading it.
type Stamp struct{ Size, Modified int64 }

// StampOf returns the stamp of a file.
func StampOf(info fs.FileInfo) Stamp { return Stamp{info.Size(), info.ModTime().UnixNano()} }

func namedLikeImage(base string) bool {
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

// Files lists the files that paths name or hold, each once. Within a folder it
// follows links to files but not to folders, so it cannot loop.
func Files(ctx context.Context, c *console.Console, paths []string, store string) ([]Input, error) {
	roots, err := Absolute(paths)
	if err != nil {
		return nil, err
	}
	w := walker{Console: c, ctx: ctx}
	if len(roots) > 1 {
		w.seen = map[string]bool{}
	}
	w.store, _ = os.Stat(store)
	for _, root := range roots {
		if info, err := os.Stat(root); err != nil {
			c.SkipFile(root, err)
		} else if info.IsDir() {
			w.folder(root, info)
		} else {
			w.file(Input{root, StampOf(info), true})
		}
	}
	return w.inputs, ctx.Err()
}

type walker struct {
	*console.Console
	ctx    context.Context
	store  fs.FileInfo
	seen   map[string]bool // nil if no path can come twice
	inputs []Input
}

func (w *walker) file(in Input) {
	if w.seen[in.Path] {
		return
	} else if w.seen != nil {
		w.seen[in.Path] = true
	}
	w.inputs = append(w.inputs, in)
}

// folder is filepath.WalkDir without the cleaning of every path, which would be
// a large part of adding a folder that has not changed.
func (w *walker) folder(path string, info fs.FileInfo) {
	if os.SameFile(info, w.store) || w.ctx.Err() != nil {
		return
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		w.SkipFile(path, err)
	}
	start := Within(path)
	for _, entry := range entries {
		path, expected := start+entry.Name(), namedLikeImage(entry.Name())
		info, err := os.Stat(path)
		switch link := entry.Type()&fs.ModeSymlink != 0; {
		case err != nil && link:
			if expected {
				w.Warn("%s: passed over a broken link", console.Plain(path))
			}
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			w.SkipFile(path, err)
		case entry.IsDir():
			w.folder(path, info)
		case info.Mode().IsRegular():
			w.file(Input{path, StampOf(info), expected})
		}
	}
}
