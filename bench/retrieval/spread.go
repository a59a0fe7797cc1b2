package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg"
	_ "image/png"
	"math"
	"slices"

	"github.com/axialdb/axialdb/codec/imagetest"
)

// withCopy follows a JPEG or PNG file's values with those of a copy at three
// quarters of the size and JPEG quality 80.
func withCopy(file []byte, i int) ([]byte, error) {
	values, err := plain(file, i)
	if err != nil {
		return nil, err
	}
	img, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	size := img.Bounds().Size()
	smaller := imagetest.Resize(imagetest.Flatten(img, color.White), (size.X*3+3)/4, (size.Y*3+3)/4)
	copied, err := plain(imagetest.JPEG(smaller, 80), i)
	return append(values, copied...), err
}

// spread tabulates, for images read by withCopy, the distance that 95% of copies
// are within, the distances of pairs of images, and how many of 32 equal classes
// of distance from the orientation point hold 1% of the images or more.
func spread(classes []class) [][]string {
	g := newGroup(classes)
	var copied class
	for _, values := range slices.Concat(classes...) {
		copied = append(copied, values[len(values)/2:])
	}
	copies := newGroup([]class{copied})
	n := len(g.classes)
	table := [][]string{{"feature", "bytes", "copies", "1%", "10%", "50%", "90%", "99%", "at 0", "at 1", "classes"}}
	one := make([]float32, n)
	for i, f := range features {
		var pairs []float32
		for query := 0; query < n; query += n/200 + 1 {
			g.distances(one, i, query, nil)
			pairs = append(append(pairs, one[:query]...), one[query+1:]...)
		}
		slices.Sort(pairs)
		for j := range one {
			f.Distances(one[j:j+1], g.columns[i][j*f.Size():][:f.Size()], copies.columns[i][j*f.Size():], nil)
		}
		slices.Sort(one)
		row := []string{f.Name(), fmt.Sprint(f.Size()), fmt.Sprintf("%.2f", one[n*95/100])}
		for _, percent := range []int{1, 10, 50, 90, 99} {
			row = append(row, fmt.Sprintf("%.2f", pairs[len(pairs)*percent/100]))
		}
		zeros, _ := slices.BinarySearch(pairs, math.SmallestNonzeroFloat32)
		belowOne, _ := slices.BinarySearch(pairs, 1)
		for _, count := range []int{zeros, len(pairs) - belowOne} {
			row = append(row, fmt.Sprintf("%.1f%%", float64(100*count)/float64(len(pairs))))
		}

		f.Distances(one, f.OrientationPoint(), g.columns[i], nil)
		var counts [32]int
		for _, d := range one {
			counts[min(int(d*32), 31)]++
		}
		used := slices.DeleteFunc(counts[:], func(count int) bool { return count*100 < n })
		table = append(table, append(row, fmt.Sprint(len(used))))
	}
	return table
}
