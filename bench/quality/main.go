// Quality measures the copy distance on folders of images: how many edited
// copies it finds, and how many pairs of different files it matches, beside
// goimagehash's pHash and dHash.
//
//	go run ./bench/quality [flags] FOLDER...
//
// Every pair of different files counts as false, so look at them with -pairs:
// most collections hold real copies.
//
//	go run ./bench/quality -layouts [-n COUNT] [-save DIR] [LAYOUT...]
//
// That measures different pictures on the layouts of package imagetest, or saves them.
package main

import (
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/codec/imagetest"
)

const usage = `usage: quality [-n COUNT] [-pairs] [-resaves | -plot FILE] FOLDER...
       quality -layouts [-n COUNT] [-save FOLDER] [LAYOUT...]
       quality -fit FILE FOLDER...`

func main() {
	log.SetFlags(0)
	originals := flag.Int("n", 300, "how many of the images to make copies of, or to draw on each layout")
	resaves := flag.Bool("resaves", false, "only re-encode and resize them")
	list := flag.Bool("pairs", false, "list the pairs of different files that match")
	figure := flag.String("plot", "", "draw copies found against false pairs in this `file` (.svg, .png or .pdf)")
	layouts := flag.Bool("layouts", false, "measure pictures drawn on layouts, and not folders")
	save := flag.String("save", "", "with -layouts, only save the pictures under this `folder`")
	fit := flag.String("fit", "", "only learn what unrelated pictures share, and write it to this `file`")
	flag.Parse()
	var err error
	switch {
	case *originals < 1, flag.NArg() == 0 && !*layouts, *resaves && *figure != "":
		log.Fatal(usage)
	case *layouts:
		err = runLayouts(flag.Args(), *originals, *save)
	case *fit != "":
		err = fitCommonplaces(flag.Args(), *fit)
	default:
		err = run(flag.Args(), *originals, *resaves, *list, *figure)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func runLayouts(names []string, n int, dir string) error {
	layouts, err := chosenLayouts(names)
	if err != nil {
		return err
	}
	if dir != "" {
		return saveLayouts(layouts, n, dir)
	}
	return measureLayouts(layouts, n)
}

func run(folders []string, originals int, onlyResaves, list bool, figure string) error {
	files, err := readFolders(folders)
	if err != nil {
		return err
	}
	sample := make([]*file, min(originals, len(files)))
	for i := range sample {
		sample[i] = files[i*len(files)/len(sample)]
	}
	fmt.Printf("%d images; copies of %d; hashes at %d bits\n", len(files), len(sample), hashBits)

	if _, err := findCopies("re-encoded or resized", sample, imagetest.Resaves(), true); err != nil {
		return err
	}
	var found []scores
	if !onlyResaves {
		if found, err = findCopies("16 edits", sample, imagetest.Edits(), false); err != nil {
			return err
		}
		if _, err := findCopies("other edits", sample, imagetest.MoreEdits(), false); err != nil {
			return err
		}
		if _, err := findCopies("at the limit", sample, imagetest.HardEdits(), false); err != nil {
			return err
		}
	}
	matched, err := matchAll(files, figure != "")
	if err != nil {
		return err
	}
	matched.print(list)
	if figure != "" {
		return draw(figure, found, matched)
	}
	return nil
}

// readFolders decodes the JPEG and PNG files under some folders, and names
// those that it must skip.
func readFolders(folders []string) ([]*file, error) {
	paths, err := corpus.Files(folders...)
	if err != nil {
		return nil, err
	}
	files := make([]*file, len(paths))
	err = corpus.Each(len(paths), func(i int) (err error) {
		if files[i], err = readFile(paths[i]); err != nil {
			log.Printf("skipping %s: %v", paths[i], err)
		}
		return nil
	})
	files = slices.DeleteFunc(files, func(f *file) bool { return f == nil })
	if len(files) < 2 {
		return nil, fmt.Errorf("fewer than two JPEG or PNG images in %s", strings.Join(folders, ", "))
	}
	return files, err
}
