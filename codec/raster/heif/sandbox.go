package heif

import (
	"context"
	"encoding/binary"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/scale"
)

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

// A run is one call of a library's decode, in a fresh instance.
type run struct {
	library *library
	file    []byte
	fuel    int64
	// pixelBytes is how much room to make for the pixels.
	pixelBytes int
	// arguments returns those that follow the file and its length, given the addresses of
	// the room for results and for pixels.
	arguments func(results, pixels uint64) []uint64
}

// resultBytes is the room for what a decoder reports besides the pixels.
const resultBytes = 24

// An outcome is what a run leaves. It is valid until the sandbox's next run.
type outcome struct {
	results, pixels []byte
}

var (
	errCoding = fault.Damaged("the coded picture does not decode")
	errFuel   = fault.TooLarge("the coded picture takes far more work than its size calls for")
)

func (s *sandbox) run(ctx context.Context, r run) (outcome, error) {
	s.memory = scale.Zeroed(s.memory, len(s.memory))[:0]
	inSandbox := experimental.WithMemoryAllocator(context.WithoutCancel(ctx), s)
	instance, err := r.library.runtime.InstantiateModule(inSandbox, r.library.module, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return outcome{}, fault.Unsupported("the decoder does not start: %w", err)
	}
	defer instance.Close(inSandbox) //nolint:errcheck // it holds nothing but the sandbox
	binary.LittleEndian.PutUint64(s.memory[fuelAt:], uint64(r.fuel))
	defer s.stopWith(ctx)()

	resultsAt := uint64(call(inSandbox, instance, "malloc", uint64(resultBytes+r.pixelBytes+len(r.file))))
	if resultsAt == 0 {
		return outcome{}, errCoding
	}
	pixelsAt := resultsAt + resultBytes
	fileAt := pixelsAt + uint64(r.pixelBytes)
	clear(s.memory[resultsAt:pixelsAt])
	copy(s.memory[fileAt:], r.file)
	arguments := append([]uint64{fileAt, uint64(len(r.file))}, r.arguments(resultsAt, pixelsAt)...)
	returned := call(inSandbox, instance, "decode", arguments...)
	switch {
	case returned != 0:
		return outcome{s.memory[resultsAt:pixelsAt], s.memory[pixelsAt:fileAt]}, nil
	case ctx.Err() != nil:
		return outcome{}, ctx.Err()
	case int64(binary.LittleEndian.Uint64(s.memory[fuelAt:])) <= 0:
		return outcome{}, errFuel
	}
	return outcome{}, errCoding
}

// stopWith has the meter stop the code when the context ends. After the function that it
// returns, nothing touches the sandbox.
func (s *sandbox) stopWith(ctx context.Context) (release func()) {
	flag, written := &s.memory[stopAt], make(chan struct{})
	unregister := context.AfterFunc(ctx, func() {
		*flag = 1
		close(written)
	})
	return func() {
		if !unregister() {
			<-written
		}
	}
}

// call returns 0 if the function traps, as it does on failing in an orderly way.
func call(ctx context.Context, instance api.Module, name string, args ...uint64) uint32 {
	results, err := instance.ExportedFunction(name).Call(ctx, args...)
	if err != nil {
		return 0
	}
	return api.DecodeU32(results[0])
}
