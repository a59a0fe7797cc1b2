package review

import (
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
	"net/http"
	"path/filepath"
	"strconv"

	"golang.org/x/image/bmp"

	"github.com/axialdb/axialdb/codec/holdings"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/companion"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/library"
	"github.com/axialdb/axialdb/tools/dbtool/internal/page"
)

const (
	thumbnailSide = 480 // twice what the page shows, for dense screens

	// A browser shows no larger picture than these allow.
	mostPixels  = 1 << 27
	longestSide = 1<<15 - 1
)

// named returns the file whose number is a part of a request's path.
func (s *Session) named(r *http.Request, part string) (*library.File, error) {
	id, err := strconv.Atoi(r.PathValue(part))
	if err != nil || id < 0 || id >= len(s.files) {
		return nil, errNoFile
	}
	return s.files[id].record, nil
}

// read returns a file that a request names, and its bytes.
func (s *Session) read(r *http.Request, part string) (f *library.File, data []byte, err error) {
	f, err = s.named(r, part)
	if err != nil {
		return nil, nil, err
	}
	err = s.library.Store.View(r.Context(), func(tx *db.Txn) (err error) {
		where, _ := disk.Locate(r.Context(), f.Info)
		data, err = s.library.Contents(tx, f.Info, where)
		return err
	})
	return f, data, err
}

func (s *Session) thumbnail(w http.ResponseWriter, r *http.Request) {
	f, err := s.named(r, "file")
	if err == nil {
		err = s.library.Store.View(r.Context(), func(tx *db.Txn) error {
			img, err := page.DrawStored(r.Context(), s.library.Decoder, tx, f.Info, thumbnailSide)
			if err != nil {
				return err
			}
			return jpeg.Encode(w, img, &jpeg.Options{Quality: 80})
		})
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
	}
}

// picture serves every pixel of any format, as a BMP file, which costs nothing to encode.
func (s *Session) picture(w http.ResponseWriter, r *http.Request) {
	f, data, err := s.read(r, "file")
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	long := float64(max(f.Width, f.Height))
	side := min(long, longestSide, long*math.Sqrt(mostPixels/float64(f.Width)/float64(f.Height)))
	img, err := page.Draw(r.Context(), s.library.Decoder, data, f.Info, int(side))
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "image/bmp")
	rgba := image.NewRGBA(img.Bounds())
	draw.Draw(rgba, rgba.Rect, img, image.Point{}, draw.Src)
	_ = bmp.Encode(w, rgba) // the browser has gone
}

// holdings lists what a file holds besides its picture, and what lies beside it.
func (s *Session) holdings(r *http.Request) ([]string, error) {
	const usualDepth = 8
	f, data, err := s.read(r, "file")
	if err != nil {
		return nil, err
	}
	header, err := raster.Inspect(data, s.library.Limits())
	if err != nil {
		return nil, err
	}
	held := []string{}
	if header.Raw {
		held = append(held, "a camera's raw data")
	}
	if header.Depth > usualDepth {
		held = append(held, fmt.Sprint(header.Depth, " bits of colour"))
	}
	if header.WideGamut {
		held = append(held, "a wide gamut")
	}
	for _, kind := range holdings.Read(data).Kinds() {
		held = append(held, kind.String())
	}
	for _, path := range s.library.Companions(f) {
		held = append(held, companion.Kind(path)+": "+console.Plain(filepath.Base(path)))
	}
	return held, nil
}
