// Samples draws the README's sample pictures.
//
//	go run ./tools/samples docs/samples
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/axialdb/axialdb/codec/imagetest"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: samples FOLDER")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "samples:", err)
		os.Exit(1)
	}
}

func write(folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for name, file := range draw() {
		if err := os.WriteFile(filepath.Join(folder, name), file, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// draw names each copy after its original.
func draw() map[string][]byte {
	const width, height = 640, 480
	pebbles, shapes := imagetest.Scene(1, width, height), imagetest.Scene(2, width, height)
	edits := imagetest.Edits()
	caption := edits[slices.IndexFunc(edits, func(e imagetest.Edit) bool { return e.Name == "caption" })]
	return map[string][]byte{
		"pebbles.jpg":          imagetest.JPEG(pebbles, 90),
		"pebbles-resized.jpg":  imagetest.JPEG(imagetest.Resize(pebbles, width/2, height/2), 70),
		"pebbles-cropped.jpg":  imagetest.JPEG(imagetest.Crop(pebbles, 0.12, 0.05, 0.97, 0.9), 80),
		"shapes.jpg":           imagetest.JPEG(shapes, 88),
		"shapes-captioned.jpg": caption.Apply(imagetest.Resize(shapes, width*3/4, height*3/4), 1),
		"shapes-resaved.jpg":   imagetest.JPEG(shapes, 60),
		"mosaic.jpg":           imagetest.JPEG(imagetest.Scene(3, width, height), 75),
		"slabs.jpg":            imagetest.JPEG(imagetest.Scene(4, height, width), 75),
	}
}
