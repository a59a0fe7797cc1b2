// Library times dbtool dupes on a library that it has seen before, and on look-alikes.
//
//	go run ./bench/library -n 50000 FOLDER...   # a first visit, a second, and one after a move
//	go run ./bench/library -alike 400           # sets of that many drawn look-alikes, and of half as many
package main

import (
	"context"
	"flag"
	"fmt"
	"image"
	"image/draw"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

var (
	files = flag.Int("n", 50000, "how many files the library has; a tenth are copies")
	alike = flag.Int("alike", 0, "time sets of this many look-alikes instead")
	work  = flag.String("dir", "", "keep the files in this folder, and use them again")
)

const filesInFolder = 250

func main() {
	flag.Parse()
	if *work == "" {
		*work = measure.Must(os.MkdirTemp("", "library"))
		defer func() { measure.Check(os.RemoveAll(*work)) }()
	}
	measure.Check(os.MkdirAll(*work, 0o700))
	tool := measure.BuildTool(*work)
	if *alike > 0 {
		lookAlikes(tool)
	} else {
		visits(tool)
	}
}

// fill writes n files into a folder, unless it is there already.
func fill(root string, n int, file func(i int) []byte) {
	if _, err := os.Stat(root); err == nil {
		return
	}
	measure.Check(corpus.Each(n, func(i int) error {
		data := file(i)
		path := filepath.Join(root+".part", fmt.Sprint(i/filesInFolder), fmt.Sprint(i, ".", measure.Must(raster.Inspect(data, raster.Limits{})).Format))
		measure.Check(os.MkdirAll(filepath.Dir(path), 0o700))
		return os.WriteFile(path, data, 0o600)
	}))
	measure.Check(os.Rename(root+".part", root))
}

func visits(tool measure.Tool) {
	photos := measure.Must(corpus.Files(flag.Args()...))
	originals := *files - *files/10
	if len(photos) < originals {
		measure.Check(fmt.Errorf("the folders have %d photos, and %d are needed", len(photos), originals))
	}
	root, store := filepath.Join(*work, fmt.Sprint("photos-", *files)), filepath.Join(*work, "store")
	// Half of the copies have the same bytes, and half are saved again.
	fill(root, *files, func(i int) []byte {
		if i < originals || i%2 == 0 {
			return measure.Must(os.ReadFile(photos[i%originals]))
		}
		return imagetest.JPEG(measure.Must(corpus.Read(photos[i%originals])), 85)
	})
	measure.Check(os.RemoveAll(store))
	first := tool.Run("dupes", "--db", store, "--index-only", root)
	second := tool.Best("dupes", "--db", store, root)
	walk := measure.Repeat(5, func(int) { measure.Check(statAll(root)) }).Median()
	measure.Check(os.Rename(root, root+"-moved"))
	moved := tool.Run("dupes", "--db", store, root+"-moved")
	measure.Check(os.Rename(root+"-moved", root))
	fmt.Printf("a walk with stat   %s\nthe first visit    %s\n", measure.Show(walk), first)
	fmt.Printf("the second         %s, %.1fx the walk\n", second, measure.Ratio(second.Time, walk))
	fmt.Printf("after a move       %s, %.2f of the first\n", moved, measure.Ratio(moved.Time, first.Time))
}

func statAll(root string) error {
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			_, err = os.Stat(path)
		}
		return err
	})
}

// invoice draws one form with a number of its own, which no search tells from the others.
func invoice(number uint64) *image.RGBA {
	const digits = 5
	form, last := imagetest.Document{Seed: 1, Size: 14}.Invoice()
	for place := range digits {
		other, _ := imagetest.Document{Seed: 1, Size: 14, Digit: int(number % 10)}.Invoice()
		draw.Draw(form, last.Sub(image.Pt(place*last.Dx(), 0)), other, last.Min, draw.Src)
		number /= 10
	}
	return form
}

func lookAlikes(tool measure.Tool) {
	fmt.Println("| layout | files | dupes | decoding each | ratio |\n|---|--:|--:|--:|--:|")
	for _, layout := range append(imagetest.Layouts(), imagetest.Layout{Name: "invoice", Draw: invoice}) {
		for _, n := range []int{*alike / 2, *alike} {
			root := filepath.Join(*work, fmt.Sprint(layout.Name, "-", n))
			fill(root, n, func(i int) []byte { return imagetest.PNG(layout.Draw(uint64(i))) })
			dupes := tool.Run("dupes", root)
			decoding := decodeAll(root)
			fmt.Printf("| %s | %d | %s | %s | %.1f |\n", layout.Name, n, dupes, measure.Show(decoding), measure.Ratio(dupes.Time, decoding))
		}
	}
}

// decodeAll times reading every file once at full size, on all cores.
func decodeAll(root string) time.Duration {
	paths := measure.Must(corpus.Files(root))
	return measure.Time(func() {
		measure.Check(corpus.Each(len(paths), func(i int) error {
			data := measure.Must(os.ReadFile(paths[i]))
			header := measure.Must(raster.Inspect(data, raster.Limits{}))
			_, err := raster.DecodeView(context.Background(), data, raster.View{Width: header.Width, Height: header.Height}, raster.Limits{})
			return err
		}))
	})
}
