package main

import (
	"bytes"
	"context"
	"fmt"
	"image"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// A descent makes a source from a master, and then a copy from that source.
type descent struct {
	name         string
	source, copy save
}

// A save makes a file of a picture.
type save func(image.Image) ([]byte, error)

func asJPEG(percent, quality int) save {
	return func(img image.Image) ([]byte, error) {
		if percent != 100 {
			img = scaled(img, draw.CatmullRom, percent)
		}
		return imagetest.JPEG(img, quality), nil
	}
}

func asPNG(percent int, by draw.Scaler) save {
	return func(img image.Image) ([]byte, error) { return imagetest.PNG(scaled(img, by, percent)), nil }
}

// byTool returns nil if the command's program is not installed.
func byTool(command string) save {
	if !installed(command) {
		return nil
	}
	return func(img image.Image) ([]byte, error) { return pipe(imagetest.PNG(img), command) }
}

func descents() []descent {
	png := asPNG(100, draw.NearestNeighbor)
	soft := func(img image.Image) ([]byte, error) { return imagetest.JPEG(unsharpMask(img, 1.5, -1), 92), nil }
	return []descent{
		{"JPEG 85, as PNG", asJPEG(100, 85), png},
		{"JPEG 90, as JPEG 98", asJPEG(100, 90), asJPEG(100, 98)},
		{"JPEG 75, as JPEG 85", asJPEG(100, 75), asJPEG(100, 85)},
		{"JPEG 92, as JPEG 70", asJPEG(100, 92), asJPEG(100, 70)},
		{"JPEG 75, as WebP 95", asJPEG(100, 75), byTool(cwebp(95))},
		{"WebP 75, as JPEG 95", byTool(cwebp(75)), asJPEG(100, 95)},
		{"PNG, as JPEG 85", png, asJPEG(100, 85)},
		{"PNG, as JPEG 98", png, asJPEG(100, 98)},
		{"enlarged to 133%, JPEG 60", asJPEG(100, 90), asJPEG(133, 60)},
		{"enlarged to 150%, bilinear", asJPEG(100, 80), asPNG(150, draw.BiLinear)},
		{"enlarged to 200%, Mitchell, JPEG 92", asJPEG(100, 85), byTool(magick + "-resize 200% -quality 92 jpg:-")},
		{"shrunk to 50%, JPEG 85", asJPEG(100, 85), asJPEG(50, 85)},
		{"JPEG 50, shrunk to 90%, JPEG 95", asJPEG(100, 50), asJPEG(90, 95)},
		{"PNG, shrunk to 75%", png, asPNG(75, draw.CatmullRom)},
		{"out of focus, shrunk to 75%, JPEG 90", soft, asJPEG(75, 90)},
	}
}

// traceSources counts how often Compare names the source of a confirmed copy, and how
// often it does not name the copy.
func traceSources(column, name string, img image.Image, all []descent, named, notMisnamed *table) error {
	// Shrinking wipes out the rounding that the picture's own file has left in it.
	master := scaled(img, draw.CatmullRom, 70)
	for _, d := range all {
		if d.source == nil || d.copy == nil {
			continue
		}
		c, err := d.compare(master)
		if err != nil {
			return fmt.Errorf("%s: %s: %w", name, d.name, err)
		}
		if c.Same {
			named.count(c.Source == confirm.First, d.name, column, name, c)
			notMisnamed.count(c.Source != confirm.Second, d.name, column, name, c)
		}
	}
	return nil
}

func (d descent) compare(master image.Image) (confirm.Comparison, error) {
	source, err := d.source(master)
	if err != nil {
		return confirm.Comparison{}, err
	}
	rendered := source
	if bytes.HasPrefix(source, []byte("RIFF")) { // Go's decoder gives WebP the wrong range
		rendered, err = pipe(source, "dwebp -quiet -o - -- -")
		if err != nil {
			return confirm.Comparison{}, err
		}
	}
	img, _, err := image.Decode(bytes.NewReader(rendered))
	if err != nil {
		return confirm.Comparison{}, err
	}
	copied, err := d.copy(img)
	if err != nil {
		return confirm.Comparison{}, err
	}
	return confirm.Compare(context.Background(), source, copied, confirm.Options{})
}
