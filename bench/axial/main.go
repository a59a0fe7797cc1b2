// Axial reproduces the experiment of the axial projection paper, and measures
// how well each scheme's basis prunes a search.
//
//	go run ./bench/axial [flags] PHOTO-FOLDER...
//
// Without folders it uses generated pictures.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/codec/imagetest"
)

// sizes are the paper's.
var sizes = []int{16, 32, 64, 128, 256}

func main() {
	log.SetFlags(0)
	run := flag.String("run", "paper,pruning", "what to measure: any of paper, pruning and cost (training time and memory)")
	out := flag.String("out", ".", "folder for the figures")
	queries := flag.Int("queries", 100, "queries in the paper's experiment")
	seeds := flag.Int("seeds", 3, "trainings to average in the paper's experiment")
	arms := flag.String("arms", "", "a folder of coats of arms, to measure pruning on too")
	correlation := flag.Float64("correlation", 0.6, "the correlation at which pruning is measured; the default is that of a search for edited copies")
	flag.Parse()
	if *queries < 1 || *seeds < 1 {
		log.Fatal("-queries and -seeds must be at least 1")
	}

	photos, err := filesIn(flag.Args()...)
	if err != nil {
		log.Fatal(err)
	}
	if flag.NArg() == 0 {
		photos = generated(1000)
	}
	for part := range strings.SplitSeq(*run, ",") {
		switch part {
		case "paper":
			err = paper(photos, *queries, *seeds, *out)
		case "pruning":
			err = pruning("photos", photos, *correlation)
			if err == nil && *arms != "" {
				var files []file
				if files, err = filesIn(*arms); err == nil {
					err = pruning("coats of arms", files, *correlation)
				}
			}
		case "cost":
			err = cost(photos)
		default:
			err = fmt.Errorf("-run %q: choose from paper, pruning and cost", part)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

// A file is an image that is read when needed.
type file struct {
	name string
	read func() ([]byte, error)
}

// filesIn lists the JPEG and PNG files under folders, in a fixed random order.
func filesIn(folders ...string) (files []file, err error) {
	paths, err := corpus.Files(folders...)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		files = append(files, file{path, func() ([]byte, error) { return os.ReadFile(path) }})
	}
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	return files, nil
}

func generated(n int) (files []file) {
	for seed := range uint64(n) {
		files = append(files, file{fmt.Sprint("scene ", seed), func() ([]byte, error) {
			return imagetest.JPEG(imagetest.Scene(seed, 320, 240), 90), nil
		}})
	}
	return files
}

// header starts a Markdown table.
func header(title string, columns ...string) {
	fmt.Printf("\n%s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}
