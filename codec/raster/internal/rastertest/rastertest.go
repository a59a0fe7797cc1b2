// Package rastertest holds the checks that the tests of packages raster and heif share.
package rastertest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"image/color"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/codec/raster"
)

// Read returns a file's contents.
func Read(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Files lists the files below the folders, of which there must be some.
func Files(t testing.TB, root string, folders ...string) (paths []string) {
	t.Helper()
	for _, folder := range folders {
		err := filepath.WalkDir(filepath.Join(root, folder), func(path string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				paths = append(paths, path)
			}
			return err
		})
		if err != nil || len(paths) == 0 {
			t.Fatalf("no files in %s: %v", folder, err)
		}
	}
	return paths
}

// Corpus returns the folder of real images, or skips the test. In CI it fails instead.
func Corpus(t testing.TB) string {
	t.Helper()
	root := os.Getenv("AXIALDB_IMAGES")
	if root == "" && os.Getenv("AXIALDB_CI") != "" {
		t.Fatal("needs AXIALDB_IMAGES")
	}
	if root == "" || testing.Short() {
		t.Skip("needs AXIALDB_IMAGES, and not -short")
	}
	return root
}

// Decode returns the raster of a file that must be readable.
func Decode(t testing.TB, data []byte) *raster.Raster {
	t.Helper()
	r, err := raster.Decode(data, raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// Planes are Y, Cb, Cr and alpha, which is nil if opaque.
type Planes [4][]uint8

// Of returns a raster's planes.
func Of(r *raster.Raster) Planes {
	p := Planes{r.Y[:], r.Cb[:], r.Cr[:]}
	if r.Alpha != nil {
		p[3] = r.Alpha[:]
	}
	return p
}

// Pixels returns the planes of a file at its own size.
func Pixels(t testing.TB, data []byte) Planes {
	t.Helper()
	h, err := raster.Inspect(data, raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	p, err := raster.DecodeView(t.Context(), data, raster.View{Width: h.Width, Height: h.Height}, raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return Planes{p.Y, p.Cb, p.Cr, p.Alpha}
}

// StandardPixels returns the planes of a PNG file as the standard library sees them.
func StandardPixels(t testing.TB, data []byte) (p Planes) {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	opaque := true
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			c := color.RGBAModel.Convert(img.At(x, y)).(color.RGBA)
			luma, cb, cr := color.RGBToYCbCr(c.R, c.G, c.B)
			p[0], p[1], p[2], p[3] = append(p[0], luma), append(p[1], cb), append(p[2], cr), append(p[3], c.A)
			opaque = opaque && c.A == 255
		}
	}
	if opaque {
		p[3] = nil
	}
	return p
}

// Near fails the test if any plane differs by more than the tolerance on average.
func Near(t testing.TB, what string, got, want Planes, tolerance float64) {
	t.Helper()
	for k, name := range []string{"Y", "Cb", "Cr", "alpha"} {
		if len(got[k]) != len(want[k]) {
			t.Errorf("%s: %s has %d samples, want %d", what, name, len(got[k]), len(want[k]))
			continue
		}
		sum := 0
		for i, v := range got[k] {
			sum += int(max(v, want[k][i]) - min(v, want[k][i]))
		}
		if float64(sum) > tolerance*float64(len(got[k])) {
			t.Errorf("%s: %s differs by %.2f on average, want at most %g", what, name, float64(sum)/float64(len(got[k])), tolerance)
		}
	}
}

// Variants checks that each file shows the want.png beside it, and returns a
// digest of their rasters.
func Variants(t *testing.T, paths []string) string {
	t.Helper()
	digest := sha256.New()
	for _, path := range paths {
		data, want := Read(t, path), Read(t, filepath.Dir(path), "want.png")
		r, err := raster.Decode(data, raster.Limits{})
		if err != nil {
			t.Errorf("%s: %v", path, err)
			continue
		}
		tolerance := 0.0
		if strings.HasPrefix(filepath.Base(path), "lossy") {
			tolerance = 4
		}
		Near(t, path, Pixels(t, data), Pixels(t, want), tolerance)
		Near(t, path+" as a raster", Of(r), Of(Decode(t, want)), tolerance)
		if format := strings.Replace(filepath.Ext(path)[1:], "jpg", "jpeg", 1); r.Format != format || r.Hash != sha256.Sum256(data) {
			t.Errorf("%s: format %q, hash %x", path, r.Format, r.Hash)
		}
		for _, plane := range Of(r) {
			digest.Write(plane)
		}
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

// Animations checks three files of three frames that start alike: b ends
// differently from a, and slow differs from a only in speed.
func Animations(t *testing.T, a, b, slow []byte) {
	t.Helper()
	ra, rb, rs := Decode(t, a), Decode(t, b), Decode(t, slow)
	Near(t, ra.Format+" first frames", Of(ra), Of(rb), 0)
	if ra.Frames != 3 || ra.LaterFrames == [16]byte{} || ra.LaterFrames == rb.LaterFrames || ra.LaterFrames != rs.LaterFrames {
		t.Errorf("%s: %d frames, digests %x, %x and %x", ra.Format, ra.Frames, ra.LaterFrames, rb.LaterFrames, rs.LaterFrames)
	}
}

// CutOff checks that a file cut at every step bytes is refused as damaged, unless
// nothing that matters is lost. A JPEG may lose the last of its picture.
func CutOff(t *testing.T, path string, step int) {
	t.Helper()
	data := Read(t, path)
	whole := Decode(t, data)
	const signature = 32
	for n := len(data) - 1; n >= signature; n -= step {
		r, err := raster.Decode(data[:n:n], raster.Limits{})
		switch {
		case err == nil && r.Format == "jpeg" && 20*(len(data)-n) < len(data):
			const upper = raster.Side * raster.Side * 3 / 4
			Near(t, path+" a little short", Planes{r.Y[:upper]}, Planes{whole.Y[:upper]}, 0.25)
		case err == nil:
			Near(t, fmt.Sprintf("%s cut to %d bytes", path, n), Of(r), Of(whole), 0)
		case !errors.Is(err, raster.ErrDamaged) || Panicked(err):
			t.Errorf("%s cut to %d bytes: %v", path, n, err)
		}
	}
}

// Panicked reports whether an error comes from a recovered panic.
func Panicked(err error) bool { return err != nil && strings.Contains(err.Error(), "panicked") }

// Allocated returns the bytes that run allocates, starting with empty pools.
func Allocated(run func()) int64 {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

// Survives checks what must hold for any input.
func Survives(t *testing.T, data []byte) {
	t.Helper()
	limits := raster.Limits{MaxPixels: 1 << 18, MaxMemory: 256 << 20}
	original := bytes.Clone(data)
	h, inspectErr := raster.Inspect(data, limits)
	r, err := raster.Decode(data, limits)
	switch {
	case !bytes.Equal(data, original):
		t.Fatal("Decode changed the file")
	case Panicked(err) || Panicked(inspectErr) || inspectErr != nil && err == nil:
		t.Fatalf("Inspect: %v; Decode: %v", inspectErr, err)
	case err != nil:
		for _, kind := range []error{raster.ErrNotImage, raster.ErrUnsupported, raster.ErrDamaged, raster.ErrTooLarge} {
			if errors.Is(err, kind) {
				return
			}
		}
		t.Fatalf("an error of no kind: %v", err)
	case r.Width != h.Width || r.Height != h.Height || r.Colours < 1 || r.Shades < 1 || r.Frames < 1:
		t.Fatalf("header %+v, facts %+v", h, r.Facts)
	}
	// Pooled buffers must leave no trace.
	Near(t, "decoded again", Of(Decode(t, data)), Of(r), 0)
}
