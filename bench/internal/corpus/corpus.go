// Package corpus finds real photos for the benchmarks, and makes more from them.
package corpus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"sync"

	"golang.org/x/image/bmp"
	"golang.org/x/image/draw"
	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

var imageName = regexp.MustCompile(`(?i)\.(jpe?g|png)$`)

// Files lists the JPEG and PNG files in some folders, in the order of their names.
func Files(folders ...string) (paths []string, err error) {
	for _, folder := range folders {
		err = errors.Join(err, filepath.WalkDir(folder, func(path string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() && imageName.MatchString(path) {
				paths = append(paths, path)
			}
			return err
		}))
	}
	if err == nil && len(paths) == 0 {
		err = errors.New("name at least one folder of JPEG or PNG files")
	}
	return paths, err
}

// Each runs do(i) for every i below n, on all cores.
func Each(n int, do func(i int) error) error {
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// Read decodes a file with the standard library.
func Read(path string) (image.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	return img, err
}

// Photos are shuffled files, of which some are held back to query by.
type Photos struct{ stored, held []string }

// Open holds back 400 photos, or a tenth.
func Open(folders ...string) (*Photos, error) {
	paths, err := Files(folders...)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	held := min(400, (len(paths)+9)/10)
	return &Photos{paths[held:], paths[:held]}, err
}

// Images calls visit, on all cores, with n different image files. If the photos
// are too few, the rest are their other seven orientations, and then those of
// their quarters, ninths and so on. A photo that cannot be read is passed over.
func (p *Photos) Images(n int, visit func(i int, file []byte) error) error {
	each := (n + n/1000 + len(p.stored) - 1) / len(p.stored)
	var mu sync.Mutex
	next := 0
	done := errors.New("done")
	err := Each(len(p.stored), func(i int) error {
		photo, err := Read(p.stored[i])
		if err != nil {
			return nil
		}
		var tile image.Image
		for v := range each {
			mu.Lock()
			number := next
			next++
			mu.Unlock()
			if number >= n {
				return done
			}
			if v%8 == 0 {
				tile = tileOf(photo, v/8)
			}
			var file bytes.Buffer
			if err := errors.Join(bmp.Encode(&file, imagetest.Orient(tile, v%8 >= 4, v%4)), visit(number, file.Bytes())); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && next < n {
		return fmt.Errorf("the photos gave only %d images", next)
	} else if errors.Is(err, done) {
		return nil
	}
	return err
}

// tileOf counts through the whole, the quarters, the ninths and so on. A tile is
// at most 192 pixels across, which is ample for the raster.
func tileOf(photo image.Image, number int) image.Image {
	grid := 1
	for ; number >= grid*grid; grid++ {
		number -= grid * grid
	}
	size := photo.Bounds().Size().Div(grid)
	from := image.Rectangle{Max: size}.Add(image.Pt(number%grid*size.X, number/grid*size.Y))
	if long := max(size.X, size.Y); long > 192 {
		size = size.Mul(192).Div(long)
	}
	tile := image.NewRGBA(image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)))
	draw.ApproxBiLinear.Scale(tile, tile.Rect, photo, from, draw.Src, nil)
	return tile
}

// Queries returns n files. Every second is a re-encoded copy of one of the first
// photos that Images gives, and the others are photos that it never gives.
func (p *Photos) Queries(n int) (files [][]byte) {
	for i := 0; len(files) < n && i < 4*n; i++ {
		from := [][]string{p.held, p.stored}[len(files)%2]
		if photo, err := Read(from[i/2%len(from)]); err == nil {
			files = append(files, imagetest.JPEG(photo, 70))
		}
	}
	return files
}

// Key is that of image i in a store made by Fill.
func Key(i int) string { return fmt.Sprintf("/photos/%04d/%08d.bmp", i/1000, i) }

// Fill makes an index-only store of n images, unless dir holds one already.
func (p *Photos) Fill(ctx context.Context, dir string, n int) error {
	store, err := db.Open(dir, &db.Options{IndexOnly: true})
	if err != nil {
		return err
	}
	if stats, err := store.Stats(ctx); err != nil || stats.Images == n {
		return errors.Join(err, store.Close())
	}
	var mu sync.Mutex
	group := map[string]*db.Image{}
	commit := func(images map[string]*db.Image) error {
		return store.Update(ctx, func(tx *db.Txn) (err error) {
			for key, img := range images {
				err = errors.Join(err, tx.Put(key, img))
			}
			return err
		})
	}
	err = p.Images(n, func(i int, file []byte) error {
		img, err := store.Decode(file)
		if err != nil {
			return err
		}
		mu.Lock()
		full := group
		if group[Key(i)] = img; len(group) < 256 {
			mu.Unlock()
			return nil
		}
		group = map[string]*db.Image{}
		mu.Unlock()
		return commit(full)
	})
	return errors.Join(err, commit(group), store.Close())
}
