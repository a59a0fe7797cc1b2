// Formats judges package raster against independent decoders, file by file:
//
//	go run ./bench/formats [-v] FOLDER...
//
// It prints how many files in each folder are read right, refused by name, or
// misread. A still picture must also be Same as the independent decoder's PNG of
// it, by distance and by confirmation, and a file in a folder named invalid must
// be refused. The exit status is 1 if any file fails. With -cost it prints the
// time and peak memory of Decode for each file instead.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	_ "github.com/axialdb/axialdb/codec/raster/heif"
)

func main() {
	verbose := flag.Bool("v", false, "list every file, with its differences from the reference")
	cost := flag.Bool("cost", false, "print the time and peak memory of Decode for each file")
	one := flag.Bool("cost-here", false, "as -cost, for one file and in this process")
	flag.Parse()
	files, err := list(flag.Args())
	switch {
	case err != nil:
	case *one:
		err = measure(files[0].path)
	case *cost:
		err = printCosts(files)
	default:
		err = printVerdicts(files, *verbose)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "formats:", err)
		os.Exit(1)
	}
}

type file struct {
	path  string
	name  string // below the folder given
	group string // the first part of name, or the folder given
}

func list(roots []string) (files []file, err error) {
	for _, root := range roots {
		err = errors.Join(err, filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return err
			}
			name, err := filepath.Rel(root, path)
			group, _, nested := strings.Cut(filepath.ToSlash(name), "/")
			if !nested {
				group = filepath.Base(root)
			}
			files = append(files, file{path, name, group})
			return err
		}))
	}
	if err == nil && len(files) == 0 {
		err = errors.New("no files; usage: formats [-v] [-cost] FOLDER [FOLDER ...]")
	}
	return files, err
}

// printTable prints lines of tab-separated cells as aligned columns.
func printTable(lines []string) error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return errors.Join(err, w.Flush())
}
