// Partial measures the search for partial copies. docs/partial.md has its figures.
//
//	partial recall  [-n 400] [-arms FOLDER] PHOTOS...     what is found, by edit
//	partial pairs   [-n N] [-sheets DIR] PHOTOS...        every match among different files
//	partial layouts [-n 100] [-photos FOLDER] [FOLDER...] uploads that would be refused
//	partial opencv  [-n 40] [-stored 10000] -python P PHOTOS... [-- OTHERS...]
//	partial scale   [-sizes 1000,100000] [-work DIR] PHOTOS...
//	partial add     [-work DIR] FOLDER
package main

import (
	"context"
	"flag"
	"image"
	"log"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/local"
)

func main() {
	log.SetFlags(0)
	commands := map[string]func(*flag.FlagSet, []string){
		"recall": recall, "pairs": pairs, "layouts": layouts, "opencv": opencv, "scale": scale, "add": add,
	}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		log.Fatal("usage: partial recall|pairs|layouts|opencv|scale|add [flags] FOLDER...")
	}
	commands[os.Args[1]](flag.NewFlagSet(os.Args[1], flag.ExitOnError), os.Args[2:])
}

// shuffled lists the files of some folders in a fixed, random order. Of Wang's and COCO's
// photos, the limits of index/local were set on the 401st to the 500th.
func shuffled(folders ...string) []string {
	paths := measure.Must(corpus.Files(folders...))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	return paths
}

// splitBackgrounds reads the last of some photos, for the edits to paste the others on.
func splitBackgrounds(paths []string) (rest []string, backgrounds []image.Image) {
	first := len(paths) - min(40, (len(paths)+1)/2)
	for _, path := range paths[first:] {
		backgrounds = append(backgrounds, measure.Must(corpus.Read(path)))
	}
	return paths[:first], backgrounds
}

func isMirrored(edit imagetest.Edit) bool { return strings.HasPrefix(edit.Name, "mirrored") }

// A file is an image file and its raster.
type file struct {
	data   []byte
	raster *raster.Raster
}

func newFile(data []byte) (file, error) {
	r, err := raster.Decode(data, raster.Limits{})
	return file{data, r}, err
}

func readFile(path string) (file, error) { return newFile(measure.Must(os.ReadFile(path))) }

func (f file) picture(viewOf func(width, height int) raster.View) *raster.Picture {
	return measure.Must(raster.DecodeView(context.Background(), f.data, viewOf(f.raster.Width, f.raster.Height), raster.Limits{}))
}

func (f file) features() *local.Features { return local.Extract(f.picture(local.StoredView)) }

func (f file) query(mirrors bool) *local.Query {
	return local.NewQuery(f.picture(local.QueryView), mirrors)
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
