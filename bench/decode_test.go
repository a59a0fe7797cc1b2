package bench

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/corona10/goimagehash"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

// BenchmarkDecode sets raster.Decode beside the standard decoder and a pHash, on
// drawn pictures. They have less detail than photos, and so decode faster.
func BenchmarkDecode(b *testing.B) {
	b.Run("jpeg-500px", func(b *testing.B) { benchDecode(b, jpeg.Decode, imagetest.JPEG(imagetest.Scene(1, 500, 375), 85)) })
	b.Run("jpeg-12MP", func(b *testing.B) { benchDecode(b, jpeg.Decode, imagetest.JPEG(imagetest.Scene(1, 4000, 3000), 95)) })
	b.Run("png-1440p", func(b *testing.B) { benchDecode(b, png.Decode, imagetest.PNG(imagetest.Scene(1, 2560, 1440))) })
}

// BenchmarkDecodeCorpus does the same on real files. One operation is one file.
func BenchmarkDecodeCorpus(b *testing.B) {
	root := os.Getenv("AXIALDB_IMAGES")
	if root == "" {
		b.Skip("needs AXIALDB_IMAGES")
	}
	for folder, decode := range map[string]func(io.Reader) (image.Image, error){
		"photos/coco": jpeg.Decode, "large": jpeg.Decode, "graphics/arms": png.Decode,
	} {
		b.Run(filepath.Base(folder), func(b *testing.B) {
			var files [][]byte
			for _, path := range measure.Must(corpus.Files(filepath.Join(root, folder))) {
				files = append(files, measure.Must(os.ReadFile(path)))
			}
			benchDecode(b, decode, files...)
		})
	}
}

func benchDecode(b *testing.B, standard func(io.Reader) (image.Image, error), files ...[]byte) {
	run := func(name string, decode func([]byte) error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if err := decode(files[i%len(files)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("raster", func(data []byte) error {
		_, err := raster.Decode(data, raster.Limits{})
		return err
	})
	run("standard+pHash", func(data []byte) error {
		img, err := standard(bytes.NewReader(data))
		if err == nil {
			_, err = goimagehash.PerceptionHash(img)
		}
		return err
	})
}
