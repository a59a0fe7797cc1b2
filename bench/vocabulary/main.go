// Vocabulary trains the vocabulary of local features, on pictures that it draws.
//
//	vocabulary [-pictures N] FILE
//
// FILE is index/local/vocabulary.bin. Raise local.Version after replacing that.
package main

import (
	"context"
	"encoding/binary"
	"flag"
	"image"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/local/keypoint"
)

// Pictures are drawn at one size, and their points found at a smaller one.
const (
	drawnSide = 320
	side      = 224
)

var wanted = keypoint.Wanted{Count: 250, Favour: 75, Rival: 100}

func main() {
	log.SetFlags(0)
	pictures := flag.Int("pictures", 480, "how many to draw")
	flag.Parse()
	if flag.NArg() != 1 || *pictures < 10 {
		log.Fatal("usage: vocabulary [-pictures N] FILE, with N at least 10")
	}
	descriptors := make([][]keypoint.Descriptor, *pictures)
	pairs := make([][]pair, *pictures)
	measure.Check(corpus.Each(*pictures, func(i int) error {
		descriptors[i], pairs[i] = examples(uint64(i))
		return nil
	}))
	all, allPairs := slices.Concat(descriptors...), slices.Concat(pairs...)
	log.Printf("%d descriptors, %d pairs", len(all), len(allPairs))
	table := measure.Must(binary.Append(nil, binary.LittleEndian, train(all, allPairs)))
	measure.Check(os.WriteFile(flag.Arg(0), table, 0o644))
}

// A pair is the descriptors of one point in a picture and in an edit of it.
type pair [2]keypoint.Descriptor

// drawPicture draws mostly stand-ins for photos, and some flat shapes and text.
func drawPicture(seed uint64) *image.RGBA {
	switch seed % 8 {
	case 0:
		return imagetest.Scene(seed, drawnSide, drawnSide)
	case 1:
		layouts := imagetest.Layouts()
		return imagetest.Resize(layouts[seed/8%uint64(len(layouts))].Draw(seed), drawnSide, drawnSide)
	}
	return imagetest.Leaves(seed, drawnSide, drawnSide)
}

// examples draws a picture and an edit of it.
func examples(seed uint64) (descriptors []keypoint.Descriptor, pairs []pair) {
	rng := rand.New(rand.NewPCG(seed, 2))
	picture := drawPicture(seed)
	zoom := math.Exp2(1.4*rng.Float64() - 0.6)
	angle := 2 * math.Pi * rng.Float64()
	squeeze := 1 + 0.35*rng.Float64()
	sin, cos := math.Sincos(angle)
	move := func(x, y, middle float64) (float64, float64) {
		x, y = (x-middle)*zoom*squeeze, (y-middle)*zoom/squeeze
		return middle + x*cos - y*sin, middle + x*sin + y*cos
	}
	squeeze = math.Sqrt(squeeze)
	x0, y0 := move(0, 0, drawnSide/2)
	x1, y1 := move(1, 0, drawnSide/2)
	x2, y2 := move(0, 1, drawnSide/2)
	edit := imagetest.Scene(^seed, drawnSide, drawnSide)
	draw.BiLinear.Transform(edit, f64.Aff3{x1 - x0, x2 - x0, x0, y1 - y0, y2 - y0, y0}, picture, picture.Rect, draw.Src, nil)

	points, descriptors := find(picture, 90)
	moved, movedDescriptors := find(edit, 30+rng.IntN(60))
	for i, p := range points {
		x, y := move(float64(p.X), float64(p.Y), (side-1)/2.0)
		for j, m := range moved {
			near := math.Hypot(float64(m.X)-x, float64(m.Y)-y) < keypoint.Ratio(int(m.Scale))
			octaves := (float64(m.Scale)-float64(p.Scale))/keypoint.Octave - math.Log2(zoom)
			turn := int8(m.Angle - p.Angle - uint8(angle*128/math.Pi))
			if near && math.Abs(octaves) < 0.35 && math.Abs(float64(turn)) < 16 {
				pairs = append(pairs, pair{descriptors[i], movedDescriptors[j]})
			}
		}
	}
	return descriptors, pairs
}

func find(picture image.Image, quality int) ([]keypoint.Point, []keypoint.Descriptor) {
	return keypoint.Find(measure.Must(raster.DecodeView(context.Background(), imagetest.JPEG(picture, quality), raster.View{Width: side, Height: side}, raster.Limits{})), wanted)
}
