package main

import (
	"cmp"
	"flag"
	"fmt"
	"image"
	"image/color"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/local"
)

// A collection is some files, indexed in memory. A file's ID is its number.
type collection struct {
	paths   []string
	rasters []*raster.Raster // nil for a file that cannot be read
	lists   *local.Lists
}

func collect(paths []string) *collection {
	c := &collection{paths: paths, rasters: make([]*raster.Raster, len(paths))}
	images := make([]local.Image, len(paths))
	measure.Check(corpus.Each(len(paths), func(i int) error {
		if f, err := readFile(paths[i]); err == nil {
			c.rasters[i], images[i] = f.raster, local.Image{ID: uint64(i), Features: f.features()}
		}
		return nil
	}))
	c.lists = new(local.Lists).Apply(slices.DeleteFunc(images, func(image local.Image) bool { return image.Features == nil }), nil)
	return c
}

// pairs has each file query all the others. It prints the pairs that share a part and are
// not copies at Edited, least share first, for somebody to judge.
func pairs(flags *flag.FlagSet, args []string) {
	n := flags.Int("n", 20_000, "at most this many files, those of the first folders first")
	sheets := flags.String("sheets", "", "draw the pairs, in the order printed, into this `folder`")
	measure.Check(flags.Parse(args))
	paths := measure.Must(corpus.Files(flags.Args()...))
	c := collect(paths[:min(*n, len(paths))])
	var mu sync.Mutex
	shares, copies, candidates := map[[2]int]float64{}, map[[2]int]bool{}, 0
	measure.Check(corpus.Each(len(c.paths), func(i int) error {
		if c.rasters[i] == nil {
			return nil
		}
		f := file{measure.Must(os.ReadFile(c.paths[i])), c.rasters[i]}
		for _, candidate := range c.lists.Search(f.query(false)) {
			j := int(candidate.ID)
			if j == i {
				continue
			}
			m, isPart := candidate.Prove(c.rasters[j])
			isCopy := false
			if isPart {
				_, isCopy = feature.NewQuery(f.raster, false).Compare(c.rasters[j], feature.Edited)
			}
			mu.Lock()
			candidates++
			if pair := [2]int{min(i, j), max(i, j)}; isCopy {
				copies[pair] = true
			} else if isPart {
				shares[pair] = max(shares[pair], m.Share)
			}
			mu.Unlock()
		}
		return nil
	}))
	found := slices.SortedFunc(maps.Keys(shares), func(a, b [2]int) int {
		return cmp.Or(cmp.Compare(shares[a], shares[b]), slices.Compare(a[:], b[:]))
	})
	for i, pair := range found {
		fmt.Printf("%d\t%.2f\t%s\t%s\n", i, shares[pair], c.paths[pair[0]], c.paths[pair[1]])
	}
	searched := len(c.paths) * (len(c.paths) - 1)
	fmt.Printf("%d files, %d ordered pairs, %.1f candidates in 100,000; %d pairs share a part, and %d more are copies\n",
		len(c.paths), searched, 1000*percent(candidates, searched), len(found), len(copies))
	if *sheets != "" {
		c.draw(*sheets, found)
	}
}

func (c *collection) draw(dir string, pairs [][2]int) {
	const side, gap, columns, rows = 96, 12, 8, 12
	measure.Check(os.MkdirAll(dir, 0o755))
	for first := 0; first < len(pairs); first += columns * rows {
		sheet := imagetest.Flatten(image.NewRGBA(image.Rect(0, 0, columns*(2*side+gap), rows*(side+gap))), color.Gray{128})
		for i, pair := range pairs[first:min(first+columns*rows, len(pairs))] {
			for half, id := range pair {
				picture := measure.Must(corpus.Read(c.paths[id]))
				size := picture.Bounds().Size()
				box := image.Rectangle{Max: size.Mul(side).Div(max(size.X, size.Y))}
				box = box.Add(image.Pt(i%columns*(2*side+gap)+half*side, i/columns*(side+gap)))
				draw.BiLinear.Scale(sheet, box, picture, picture.Bounds(), draw.Over, nil)
			}
		}
		measure.Check(os.WriteFile(filepath.Join(dir, fmt.Sprintf("%04d.jpg", first)), imagetest.JPEG(sheet, 90), 0o644))
	}
}
