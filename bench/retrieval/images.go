package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/builtin"
)

// A class holds what builtin.Extract returns for each of its images.
type class [][]byte

// An extractor gives the values of a file, which is number i of its class.
type extractor func(file []byte, i int) ([]byte, error)

func plain(file []byte, _ int) ([]byte, error) {
	r, err := raster.Decode(file, raster.Limits{})
	if err != nil {
		return nil, err
	}
	return builtin.Extract(r), nil
}

// readClasses returns the classes in the order of their names.
func readClasses(folder string, perClass int, extract extractor) ([]class, error) {
	byName, files := map[string]class{}, os.DirFS(folder)
	err := fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		name := className(file)
		if err != nil || entry.IsDir() || len(byName[name]) == perClass {
			return err
		}
		data, err := fs.ReadFile(files, file)
		if err != nil {
			return err
		}
		values, err := extract(data, len(byName[name]))
		if errors.Is(err, raster.ErrNotImage) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		byName[name] = append(byName[name], values)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", folder, err)
	}
	var classes []class
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if len(byName[name]) > 1 {
			classes = append(classes, byName[name])
		}
	}
	if len(classes) == 0 {
		return nil, fmt.Errorf("%s has no class of two images or more", folder)
	}
	return classes, nil
}

// readTiles cuts each JPEG or PNG file into three by three tiles. Collections of
// objects teach little about scenes, whose parts share colours and textures but
// no layout.
func readTiles(folder string, extract extractor) ([]class, error) {
	photos, err := readClasses(folder, math.MaxInt, func(file []byte, _ int) ([]byte, error) {
		img, _, err := image.Decode(bytes.NewReader(file))
		if errors.Is(err, image.ErrFormat) {
			return nil, raster.ErrNotImage
		}
		var all []byte
		for i := 0; i < 9 && err == nil; i++ {
			x, y := float64(i%3), float64(i/3)
			var values []byte
			values, err = extract(imagetest.JPEG(imagetest.Crop(img, x/3, y/3, (x+1)/3, (y+1)/3), 95), i)
			all = append(all, values...)
		}
		return all, err
	})
	var classes []class
	for _, all := range slices.Concat(photos...) {
		classes = append(classes, slices.Collect(slices.Chunk(all, len(all)/9)))
	}
	return classes, err
}

func className(file string) string {
	if subfolder, _, ok := strings.Cut(file, "/"); ok {
		return subfolder
	}
	if n, err := strconv.Atoi(strings.TrimSuffix(file, path.Ext(file))); err == nil {
		return strconv.Itoa(n / 100)
	}
	return ""
}

// part returns every third class, which training never sees, or the others.
func part(classes []class, heldOut bool) (kept []class) {
	for i, c := range classes {
		if (i%3 == 0) == heldOut {
			kept = append(kept, c)
		}
	}
	return kept
}

// A group is a set of images that query one another.
type group struct {
	classes []int    // by image
	columns [][]byte // by feature
}

func newGroup(classes []class) group {
	g := group{columns: make([][]byte, len(features))}
	for c, images := range classes {
		for _, values := range images {
			g.classes = append(g.classes, c)
			for i, f := range features {
				g.columns[i], values = append(g.columns[i], values[:f.Size()]...), values[f.Size():]
			}
		}
	}
	return g
}

// split deals the classes into groups of at least size, if there are as many.
func split(classes []class, size int) []group {
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(classes), func(i, j int) { classes[i], classes[j] = classes[j], classes[i] })
	groups := make([]group, max(len(classes)/size, 1))
	for i := range groups {
		groups[i] = newGroup(classes[i*len(classes)/len(groups) : (i+1)*len(classes)/len(groups)])
	}
	return groups
}

// distances compares one image with others, or with all if rows is nil.
func (g group) distances(dst []float32, feature, image int, rows []uint16) {
	f, column := features[feature], g.columns[feature]
	f.Distances(dst, column[image*f.Size():][:f.Size()], column, rows)
}
