package heif

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"sync"
	_ "unsafe" // for go:linkname

	_ "github.com/gen2brain/avif" // holds avifModule
	_ "github.com/gen2brain/heic" // holds heicModule
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

// Only the WebAssembly modules of these two packages are used, and they are not
// exported. The Go wrappers around them prefer a system library, whose version
// would then decide the raster; they have no bound on memory; they return pixels
// that they have freed, of which the first few are overwritten; and they miss
// AV1 errors and misjudge the strides of narrow pictures. Should a later version
// rename a module or change its function, files are refused rather than misread.

//go:linkname heicModule github.com/gen2brain/heic.heifWasm
var heicModule []byte

//go:linkname avifModule github.com/gen2brain/avif.decodeWasm
var avifModule []byte

// A library is a compiled module that exports malloc and decode.
type library struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

var (
	libheif = sync.OnceValues(func() (library, error) { return compile(heicModule) })
	libavif = sync.OnceValues(func() (library, error) { return compile(avifModule) })
)

// compilerMemory covers compiling a module, which the first file causes.
const compilerMemory = 96 << 20

func compile(zipped []byte) (l library, err error) {
	r, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return l, err
	}
	code, err := io.ReadAll(r)
	if err != nil {
		return l, err
	}
	ctx := context.Background()
	l.runtime = wazero.NewRuntime(ctx)
	if _, err = wasi_snapshot_preview1.Instantiate(ctx, l.runtime); err == nil {
		l.module, err = l.runtime.CompileModule(ctx, code)
	}
	return l, err
}

// A sandbox is the fixed memory in which one tile after another is decoded.
type sandbox struct{ memory []byte }

func newSandbox(size int64) *sandbox { return &sandbox{make([]byte, 0, size)} }

// Allocate, Reallocate and Free let wazero use the sandbox.

func (s *sandbox) Allocate(_, _ uint64) experimental.LinearMemory { return s }

func (s *sandbox) Reallocate(size uint64) []byte {
	if size > uint64(cap(s.memory)) {
		return nil
	}
	s.memory = s.memory[:size]
	return s.memory
}

func (s *sandbox) Free() {}

// resultWords is the room for what a decoder reports besides the pixels.
const resultWords = 6

// decode runs a fresh instance of a library on a file. Its function takes the
// file, some flags (all zero here), the addresses of five results, of which the
// last may be 8 bytes long, and the address for size bytes of pixels. What decode
// returns is valid until its next call.
func (s *sandbox) decode(load func() (library, error), flags int, file []byte, size int) (results, out []byte, err error) {
	l, err := load()
	if err != nil {
		return nil, nil, fault.Unsupported("the decoder does not load: %w", err)
	}
	s.memory = scale.Zeroed(s.memory, len(s.memory))[:0]
	ctx := experimental.WithMemoryAllocator(context.Background(), s)
	instance, err := l.runtime.InstantiateModule(ctx, l.module, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return nil, nil, fault.Unsupported("the decoder does not start: %w", err)
	}
	defer instance.Close(ctx) //nolint:errcheck // it holds nothing but the sandbox
	resultsAt := call(ctx, instance, "malloc", uint64(4*resultWords+size+len(file)))
	if resultsAt == 0 {
		return nil, nil, errCoding
	}
	outAt := resultsAt + 4*resultWords
	fileAt := outAt + uint64(size)
	clear(s.memory[resultsAt:outAt])
	copy(s.memory[fileAt:], file)
	args := append([]uint64{fileAt, uint64(len(file))}, make([]uint64, flags)...)
	args = append(args, resultsAt, resultsAt+4, resultsAt+8, resultsAt+12, resultsAt+16, outAt)
	if call(ctx, instance, "decode", args...) == 0 {
		return nil, nil, errCoding
	}
	return s.memory[resultsAt:outAt], s.memory[outAt:fileAt], nil
}

var errCoding = fault.Damaged("the coded picture does not decode")

// call returns 0 if the function traps, as it does on failing in an orderly way.
func call(ctx context.Context, instance api.Module, name string, args ...uint64) uint64 {
	results, err := instance.ExportedFunction(name).Call(ctx, args...)
	if err != nil {
		return 0
	}
	return uint64(api.DecodeU32(results[0]))
}
