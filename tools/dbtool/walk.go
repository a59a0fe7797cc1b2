package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// An input is a file to read as an image.
type input struct {
	path string // absolute

	// expected is false for a file that was only met in a folder and is not
	// named like an image. If it is not one, it is passed over in silence.
	expected bool
}

var imageName = regexp.MustCompile(`(?i)\.(jpe?g|jfif|png|gif|webp|bmp|tiff?|hei[cf]|avif)$`)

// walk lists the files that paths name or hold, each once. Within a folder it
// follows links to files but not to folders, so it cannot loop.
func (a *app) walk(paths []string) (inputs []input, err error) {
	seen := map[string]bool{}
	add := func(path string, expected bool) {
		if !seen[path] {
			seen[path], inputs = true, append(inputs, input{path, expected})
		}
	}
	store, _ := os.Stat(a.dir)
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			a.skipFile(path, err)
		} else if !entry.IsDir() {
			// macOS keeps a file's attributes in "._NAME" on other systems' disks.
			add(path, imageName.MatchString(path) && !strings.HasPrefix(entry.Name(), "._"))
		} else if info, err := entry.Info(); err == nil && os.SameFile(info, store) {
			return fs.SkipDir
		}
		return a.ctx.Err()
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			a.skipFile(path, err)
			continue
		}
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(path, true)
		} else if err := filepath.WalkDir(path+string(filepath.Separator), visit); err != nil { // the separator follows a link
			return nil, err
		}
	}
	return inputs, nil
}

func (a *app) skipFile(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	a.skip("%s: %v", plain(path), err)
}
