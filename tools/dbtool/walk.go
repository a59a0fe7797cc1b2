package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// An input is a file to read as an image.
type input struct {
	path string // absolute
	stamp

	// expected is false for a file that was only met in a folder and is not
	// named like an image. If it is not one, it is passed over in silence.
	expected bool
}

// A stamp tells whether a file has changed, without reading it.
type stamp struct{ size, modified int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

func namedLikeImage(base string) bool {
	switch strings.ToLower(filepath.Ext(base)) {
	case ".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif":
		// macOS keeps a file's attributes in "._NAME" on other systems' disks.
		return !strings.HasPrefix(base, "._")
	}
	return false
}

// absolute returns the paths as keys start. One that is wrong is left for walk
// to report.
func absolute(paths []string) (roots []string, err error) {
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

// within is the start of every path in a folder.
func within(folder string) string {
	return strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator)
}

// walk lists the files that paths name or hold, each once. Within a folder it
// follows links to files but not to folders, so it cannot loop.
func (a *app) walk(paths []string) ([]input, error) {
	roots, err := absolute(paths)
	if err != nil {
		return nil, err
	}
	w := walker{app: a}
	if len(roots) > 1 {
		w.seen = map[string]bool{}
	}
	w.store, _ = os.Stat(a.dir)
	for _, root := range roots {
		if info, err := os.Stat(root); err != nil {
			a.skipFile(root, err)
		} else if info.IsDir() {
			w.folder(root, info)
		} else {
			w.file(input{root, stampOf(info), true})
		}
	}
	return w.inputs, a.ctx.Err()
}

type walker struct {
	*app
	store  fs.FileInfo
	seen   map[string]bool // nil if no path can come twice
	inputs []input
}

func (w *walker) file(in input) {
	if w.seen[in.path] {
		return
	} else if w.seen != nil {
		w.seen[in.path] = true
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
		w.skipFile(path, err)
	}
	start := within(path)
	for _, entry := range entries {
		path, expected := start+entry.Name(), namedLikeImage(entry.Name())
		info, err := os.Stat(path)
		switch link := entry.Type()&fs.ModeSymlink != 0; {
		case err != nil && link:
			if expected {
				w.warn("%s: passed over a broken link", plain(path))
			}
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			w.skipFile(path, err)
		case entry.IsDir():
			w.folder(path, info)
		case info.Mode().IsRegular():
			w.file(input{path, stampOf(info), expected})
		}
	}
}
