// Confirm measures confirm.Files: how many copies it accepts, and how many
// different pictures it lets through.
//
//	go run ./bench/confirm [flags] FOLDER...
//
// Copies by ImageMagick and cwebp are included where those are installed.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

func main() {
	log.SetFlags(0)
	most := flag.Int("n", 100, "images to copy and change from each folder")
	tuning := flag.Bool("tuning", false, "use the half of the images that tolerances are chosen on")
	documents := flag.Int("documents", 90, "generated documents at each size of type")
	pairs := flag.Bool("pairs", false, "instead, compare every pair of files in each folder")
	sources := flag.Bool("sources", false, "instead, ask which of two copies is the source")
	only := flag.String("only", "", "a regular expression for the kinds of copy and change to make")
	verbose := flag.Bool("v", false, "list each wrong answer")
	flag.Parse()
	if flag.NArg() == 0 && *pairs {
		log.Fatal("-pairs needs a folder")
	}

	wanted, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	changes = slices.DeleteFunc(changes, func(c change) bool { return !wanted.MatchString(c.name) })

	copies, changes := newTable("copies accepted", *verbose), newTable("changes rejected", *verbose)
	named, notMisnamed := newTable("source named", *verbose), newTable("source not misnamed", *verbose)
	for _, folder := range flag.Args() {
		paths, err := corpus.Files(folder)
		if err != nil {
			log.Fatal(err)
		}
		column, picked := filepath.Base(folder), sample(paths, *most, *tuning)
		switch {
		case *pairs:
			err = allPairs(folder, paths)
		case *sources:
			all := descents()
			err = each(picked, func(path string, s source) error {
				return traceSources(column, path, s.flat.img, all, named, notMisnamed)
			})
		default:
			all := slices.DeleteFunc(append(resaves(), toolResaves()...), func(r resave) bool { return !wanted.MatchString(r.name) })
			err = each(picked, func(path string, s source) error { return edit(column, path, s, all, copies, changes) })
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	if *pairs || *sources {
		named.print()
		notMisnamed.print()
		return
	}
	sameDigit, otherDigit := newTable("documents accepted", *verbose), newTable("one changed digit rejected", *verbose)
	if err := changeDigits(*documents, *tuning, sameDigit, otherDigit); err != nil {
		log.Fatal(err)
	}
	for _, t := range []*table{copies, changes, sameDigit, otherDigit} {
		t.print()
	}
}

// sample spreads n picks over the even positions for tuning, or else the odd.
func sample(paths []string, n int, tuning bool) (picked []string) {
	first := 1
	if tuning {
		first = 0
	}
	half := (len(paths) + 1 - first) / 2
	n = min(n, half)
	for i := range n {
		picked = append(picked, paths[first+2*(i*half/n)])
	}
	return picked
}

// each decodes the files in turn.
func each(paths []string, use func(path string, s source) error) error {
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		img, _, err := image.Decode(bytes.NewReader(data))
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := use(path, newSource(img, data)); err != nil {
			return err
		}
	}
	return nil
}

// edit compares a file with copies of it, and with changed versions.
func edit(column, path string, original source, copies []resave, accepted, rejected *table) error {
	for _, c := range copies {
		from := original
		if !c.keepsAlpha {
			from = *original.flat
		}
		made, err := c.save(from)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", path, c.name, err)
		}
		if err := accepted.expect(true, c.name, column, path, from.file, made); err != nil {
			return err
		}
	}
	for _, c := range changes {
		a, b := c.pair(*original.flat)
		if a == nil {
			continue
		}
		if err := rejected.expect(false, c.name, column, path, a, b); err != nil {
			return err
		}
	}
	return nil
}

// allPairs prints the pairs of different files that are confirmed as the same.
func allPairs(folder string, paths []string) (err error) {
	files := make([][]byte, len(paths))
	same := 0
	for i, path := range paths {
		if files[i], err = os.ReadFile(path); err != nil {
			return err
		}
		for j := range i {
			r, err := confirm.Files(files[j], files[i], raster.Limits{})
			if err != nil {
				return fmt.Errorf("%s and %s: %w", paths[j], path, err)
			}
			if r.Same {
				same++
				fmt.Println("same:", paths[j], path)
			}
		}
	}
	fmt.Printf("%s: %d of %d pairs are the same\n", folder, same, len(paths)*(len(paths)-1)/2)
	return nil
}
