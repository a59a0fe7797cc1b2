package confirm_test

import (
	"context"
	"errors"
	"image"
	"image/color"
	"math/rand/v2"
	"runtime"
	"testing"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

func memory(t *testing.T, a, b []byte, limits raster.Limits) int64 {
	t.Helper()
	n, err := confirm.Memory(a, b, limits)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// tightest returns the least limits under which both files can be decoded.
func tightest(a, b []byte) raster.Limits {
	low, high := int64(1), int64(raster.DefaultMaxMemory)
	for low < high {
		limits := raster.Limits{MaxMemory: (low + high) / 2}
		_, errA := raster.Inspect(a, limits)
		_, errB := raster.Inspect(b, limits)
		if errA == nil && errB == nil {
			high = limits.MaxMemory
		} else {
			low = limits.MaxMemory + 1
		}
	}
	return raster.Limits{MaxMemory: low}
}

func TestTheResultDoesNotDependOnMemory(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for seed := range seeds(1) {
		w, h := 200+rng.IntN(150), 150+rng.IntN(100)
		scene := imagetest.Scene(seed, w, h)
		marked := imagetest.Flatten(scene, color.White)
		mark := image.Rect(0, 0, 6, 6).Add(image.Pt(rng.IntN(w-6), rng.IntN(h-6)))
		draw.Draw(marked, mark, image.NewUniform(color.RGBA{255, 0, 255, 255}), image.Point{}, draw.Src)
		seamed := paint(w, h, func(x, y int) color.Color {
			c := color.NRGBA(scene.RGBAAt(x, y))
			if x == 80 {
				c.A = 195
			}
			return c
		})
		original := imagetest.PNG(seamed)
		for name, other := range map[string][]byte{
			"flattened":     imagetest.JPEG(imagetest.Flatten(seamed, color.White), 60),
			"opaque":        imagetest.PNG(scene),
			"marked":        imagetest.JPEG(marked, 80),
			"another":       imagetest.JPEG(imagetest.Scene(seed+9, w, h), 80),
			"shrunk":        imagetest.PNG(imagetest.Resize(seamed, w*3/4, h*3/4)),
			"marked, half":  imagetest.JPEG(half(marked, draw.CatmullRom), 80),
			"pixels picked": imagetest.PNG(scale(seamed, draw.NearestNeighbor, w/9, h/9)),
		} {
			want := files(t, original, other)
			limits := tightest(original, other)
			if need := memory(t, original, other, limits); need > limits.MaxMemory {
				t.Errorf("%s: needs %d of %d bytes", name, need, limits.MaxMemory)
			}
			if whole := memory(t, original, other, raster.Limits{}); whole <= limits.MaxMemory {
				t.Errorf("%s: the whole fits in %d bytes, so no parts are tested", name, whole)
			}
			got, err := confirm.Files(original, other, limits)
			if err != nil || got != want {
				t.Errorf("%s, seed %d: %+v, %v in parts, and %+v whole", name, seed, got, err, want)
			}
		}
	}
}

// A watched context calls a function whenever it is asked whether it has ended.
type watched struct {
	context.Context
	asked func()
}

func (w watched) Err() error {
	w.asked()
	return w.Context.Err()
}

// checks returns how often a comparison asks its context.
func checks(t *testing.T, a, b []byte, limits raster.Limits) (n int) {
	t.Helper()
	if _, err := confirm.FilesContext(watched{t.Context(), func() { n++ }}, a, b, limits); err != nil {
		t.Fatal(err)
	}
	return n
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryIsAnUpperBound(t *testing.T) {
	scene := imagetest.Scene(1, 1200, 700)
	a := imagetest.JPEG(scene, 90)
	for _, b := range [][]byte{imagetest.JPEG(scene, 70), imagetest.JPEG(half(scene, draw.BiLinear), 90)} {
		for _, limits := range []raster.Limits{{}, {MaxMemory: 12 << 20}} {
			const looks = 12
			every := max(checks(t, a, b, limits)/looks, 1)
			before, peak, calls := liveBytes(), int64(0), 0
			ctx := watched{t.Context(), func() {
				calls++
				if calls%every == 0 {
					peak = max(peak, liveBytes()-before)
				}
			}}
			r, err := confirm.FilesContext(ctx, a, b, limits)
			if bound := memory(t, a, b, limits); err != nil || !r.Same || peak <= 0 || peak > bound {
				t.Errorf("%+v: %+v, %v; held %d bytes of %d", limits, r, err, peak, bound)
			}
		}
	}
}

func TestCancellingStopsAtAnyStage(t *testing.T) {
	scene := imagetest.Scene(1, 300, 200)
	a, b := imagetest.JPEG(scene, 90), imagetest.JPEG(half(scene, draw.BiLinear), 90)
	all := checks(t, a, b, raster.Limits{})
	for at := 1; at < all; at += 1 + all/20 {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		r, err := confirm.FilesContext(watched{ctx, func() {
			calls++
			if calls == at {
				cancel()
			}
		}}, a, b, raster.Limits{})
		cancel()
		const unwinding = 8
		if r.Same || !errors.Is(err, context.Canceled) || calls > at+unwinding {
			t.Errorf("cancelled at check %d of %d: %+v, %v, after %d checks", at, all, r, err, calls)
		}
	}
}

func TestAThinPictureIsComparedInParts(t *testing.T) {
	line := imagetest.Scene(1, 3000, 2)
	a, b := imagetest.PNG(line), imagetest.PNG(imagetest.Resize(line, 30, 1))
	if r, err := confirm.Files(a, b, tightest(a, b)); err != nil || !r.Same {
		t.Errorf("%+v, %v", r, err)
	}
}
