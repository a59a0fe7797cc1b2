// Formats judges package raster against independent decoders, file by file:
//
//	go run ./bench/formats [-v] FOLDER...
//
// It prints how many files in each folder are read right, refused by name, or
// misread. A still picture must also be Same as the independent decoder's PNG of
// it, by distance and by confirmation, and a file in a folder named invalid must
// be refused. The exit status is 1 if any file fails. Other measures take a flag:
//
//	-cost FOLDER...     the time and peak memory of Decode for each file
//	-native FOLDER...   the CPU time of Decode beside that of djpeg, pngtopam and dwebp
//	-browser FOLDER...  the colours of each file beside those that Chromium shows
//	-kinds FOLDER       wide-gamut exports, masks and the like, made from a folder of photos
//	-worst              files built to be costly, beside ordinary ones
package main

import (
	"cmp"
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

var (
	verbose = flag.Bool("v", false, "list every file, with its differences from the reference")
	costs   = flag.Bool("cost", false, "print the time and peak memory of Decode for each file")
	native  = flag.Bool("native", false, "set Decode beside native decoders")
	browser = flag.Bool("browser", false, "set the colours of each file beside those that Chromium shows")
	kinds   = flag.Bool("kinds", false, "make files of many kinds from photos, and check the answers for them")
	count   = flag.Int("n", 100, "with -kinds, the number of photos")
	press   = flag.String("cmyk", "/usr/share/color/icc/ghostscript/default_cmyk.icc", "with -kinds, the profile of a printing press")
	keep    = flag.String("keep", "", "with -kinds, a folder in which to keep the files")
	worst   = flag.Bool("worst", false, "set files that are built to be costly beside ordinary ones")
	side    = flag.Int("side", 6000, "with -worst, the side of the pictures")
	only    = flag.String("only", "", "with -worst or -kinds, a part of the names to run")

	costHere  = flag.Bool("cost-here", false, "as -cost, for one file and in this process")
	worstHere = flag.Bool("worst-here", false, "print what one file costs this process")
)

func main() {
	flag.Parse()
	scratch, err := os.MkdirTemp("", "formats")
	if err == nil {
		err = errors.Join(runChosen(scratch), os.RemoveAll(scratch))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "formats:", err)
		os.Exit(1)
	}
}

func runChosen(scratch string) error {
	if *worst {
		return printWorst(*side, *only, scratch)
	}
	files, err := list(flag.Args())
	switch {
	case err != nil:
		return err
	case *costHere:
		return printCost(files[0].path)
	case *worstHere:
		return decodeHere(files[0].path)
	case *costs:
		return printCosts(files)
	case *browser:
		return printBrowser(files)
	case *kinds:
		return printKinds(files, cmp.Or(*keep, scratch))
	case *native:
		return printNative(files)
	}
	return printVerdicts(files, *verbose, scratch)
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
		err = errors.New("no files; usage: formats [FLAG] FOLDER [FOLDER ...]")
	}
	return files, err
}

// printTable prints lines of tab-separated cells as aligned columns.
func printTable(lines []string) error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return errors.Join(err, w.Flush())
}
