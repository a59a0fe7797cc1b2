package heif

import (
	"bytes"
	"compress/gzip"
	"context"
	"image"
	"image/draw"
	"io"
	"sync"
	_ "unsafe" // for go:linkname

	"github.com/gen2brain/avif"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// The WebAssembly module of package avif is run here, not through its Go wrapper. That
// prefers a system library, whose version would then decide the raster; it has no bound on
// memory or time; it returns pixels that it has freed; and it misses errors.
//
// The module is not exported, and a program's go.mod may select any later version of the
// package. Each name below exists in some versions, and is empty in the others. Where both
// are empty, the wrapper is the last resort.
var (
	//go:linkname libaomModule github.com/gen2brain/avif.decodeWasm
	libaomModule []byte // as in v0.4.4

	//go:linkname dav1dModule github.com/gen2brain/avif.avifWasm
	dav1dModule []byte // as in v0.5.3
)

// decodeParameters is how many the module's decode has.
const decodeParameters = 10

var libavif = newLibrary(decodeParameters, libaomModule, dav1dModule)

// A library is a module that exports malloc and decode. It is compiled when first needed.
type library struct {
	// start begins to compile, and returns a channel that is closed at the end.
	start func() <-chan struct{}
	// These are then set, unless the module is missing or is not the one expected.
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

// compilerMemory covers compiling a module, which the first file causes.
const compilerMemory = 96 << 20

// newLibrary takes the first of the modules whose decode has so many parameters.
func newLibrary(parameters int, modules ...[]byte) *library {
	l := new(library)
	l.start = sync.OnceValue(func() <-chan struct{} {
		done := make(chan struct{})
		go func() {
			defer close(done)
			for _, zipped := range modules {
				if l.compile(zipped, parameters) {
					return
				}
			}
		}()
		return done
	})
	return l
}

// available waits until the library is compiled, and reports whether it can be used.
func (l *library) available(ctx context.Context) (bool, error) {
	select {
	case <-l.start():
		return l.module != nil, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

func (l *library) compile(zipped []byte, parameters int) bool {
	code, err := unzip(zipped)
	if err != nil {
		return false
	}
	code, err = metered(code)
	if err != nil {
		return false
	}
	ctx := context.Background()
	features := api.CoreFeaturesV2 | experimental.CoreFeaturesThreads
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCoreFeatures(features))
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, runtime); err != nil {
		return false
	}
	module, err := runtime.CompileModule(ctx, code)
	if err != nil {
		return false
	}
	exports := module.ExportedFunctions()
	if exports["malloc"] == nil || exports["decode"] == nil || len(exports["decode"].ParamTypes()) != parameters {
		return false
	}
	l.runtime = runtime
	l.module = module
	return true
}

func unzip(zipped []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

// decodeByWrapper fills dst from a file of one tile, outside the sandbox.
func decodeByWrapper(dst *image.RGBA, file []byte) error {
	img, err := avif.Decode(bytes.NewReader(file))
	if err != nil {
		return fault.Damaged("the coded picture does not decode: %v", err)
	}
	if img.Bounds().Size() != dst.Rect.Size() {
		return errCoding
	}
	draw.Draw(dst, dst.Rect, img, img.Bounds().Min, draw.Src)
	return nil
}
