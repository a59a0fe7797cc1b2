package codec_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

type record interface {
	Append(b []byte) []byte
	Decode(b []byte) error
}

// fuzz checks that the seeds come back equal, and that whatever decodes encodes
// to something that decodes to the same bytes again.
func fuzz[T any](f *testing.F, encode func([]byte, T) []byte, decode func([]byte) (T, error), seeds ...T) {
	for i, seed := range seeds {
		data := encode(nil, seed)
		if got, err := decode(data); err != nil || !reflect.DeepEqual(got, seed) {
			f.Errorf("seed %d came back changed: %v", i, err)
		}
		if _, err := decode(data[:len(data)-1]); !errors.Is(err, codec.ErrMalformed) {
			f.Errorf("seed %d cut short: %v", i, err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := decode(data)
		if err != nil {
			return
		}
		if again, err := decode(encode(nil, v)); err != nil || !bytes.Equal(encode(nil, again), encode(nil, v)) {
			t.Errorf("it came back changed: %v", err)
		}
	})
}

func fuzzRecord[T any, R interface {
	*T
	record
}](f *testing.F, seeds ...R) {
	fuzz(f, func(b []byte, r R) []byte { return r.Append(b) }, func(b []byte) (R, error) {
		r := R(new(T))
		return r, r.Decode(b)
	}, seeds...)
}

func FuzzRaster(f *testing.F) {
	photo, err := raster.Decode(imagetest.PNG(imagetest.Scene(1, 200, 150)), raster.Limits{})
	if err != nil {
		f.Fatal(err)
	}
	if size := len(codec.AppendRaster(nil, photo)); size > 10_000 {
		f.Errorf("a photo takes %d bytes", size)
	}
	noise := &raster.Raster{Facts: photo.Facts, Alpha: &photo.Y}
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Y[:])
	fuzz(f, codec.AppendRaster, codec.DecodeRaster, photo, noise, &raster.Raster{Facts: photo.Facts},
		&raster.Raster{Facts: raster.Facts{Version: 1, Format: "png", Width: 1, Height: 1}},
		&raster.Raster{Facts: raster.Facts{Version: raster.Version, Width: 1, Height: 1, Stretched: true, Coding: raster.Coding{Raw: true, Depth: 16, Space: 1 << 63, WideGamut: true}}})
}

func FuzzVector(f *testing.F) {
	rng, noise := rand.New(rand.NewPCG(1, 1)), make([]int8, 328)
	for i := range noise {
		noise[i] = int8(rng.Int())
	}
	plain := &codec.Vector{Version: 1, Basis: 7, Signatures: noise[:256], Coefficients: noise[256:]}
	flat := &codec.Vector{Signatures: slices.Repeat([]int8{1, 2}, 128), Coefficients: make([]int8, 72)}
	if a, b := len(plain.Append(nil)), len(flat.Append(nil)); a != 328+6 || b != a {
		f.Errorf("noise takes %d bytes, and a pattern %d", a, b)
	}
	fuzzRecord(f, plain, flat)
}

func FuzzEntry(f *testing.F) {
	fuzzRecord(f, &codec.Entry{
		ID: 1 << 40, Stamp: 9, Format: "png", Width: 3, Height: 4, Size: 5, ModTime: -6,
		Parts:         []codec.Part{{Kind: 'f', ID: 12, Size: 5}, {Kind: 'r', ID: 1 << 40, Size: 7}},
		RasterVersion: 2, Hash: [32]byte{1, 31: 2}, Coding: raster.Coding{Lossless: true, WideGamut: true, Depth: 16, Space: 8},
	})
}

func FuzzPlain(f *testing.F) {
	fuzzRecord(f, &codec.Plain{Inline: []byte{}}, &codec.Plain{Inline: []byte{0, 1}}, &codec.Plain{ID: 1 << 63, Size: 200})
}

var mark = codec.Mark{Commit: 1, NextID: 2, Images: 3, Digest: 1 << 63}

func FuzzHead(f *testing.F) {
	fuzzRecord(f, &codec.Head{
		Mark: mark, FileBytes: 4, RasterBytes: 5, MetadataBytes: 6, LargeBytes: 7, LargestRecord: 20, Swept: 8, Forgotten: 9,
		Training: codec.Training{Basis: 10, Scheme: "pca", Rebase: 11, Review: 12},
	}, &codec.Head{Mark: mark, Tail: codec.Tail{Stamp: 1, Outdated: 2, RasterVersion: 3, Stale: 4, Values: 5, ValueBytes: 6}})
}

var named = []codec.Named{{Name: "a", Version: 2, Floats: []float32{1, -2.5}}, {Name: "b", Floats: []float32{3}}}

func FuzzFeatures(f *testing.F) {
	fuzzRecord(f, &codec.Features{Key: "a", Seed: codec.Seed("a"), Builtin: []byte{}}, &codec.Features{Seed: 7, Attached: true, Version: 1, Builtin: []byte{1, 2, 3}, Custom: named})
}

func FuzzNamed(f *testing.F) { fuzz(f, codec.AppendNamed, codec.DecodeNamed, named) }

func FuzzIDs(f *testing.F) { fuzz(f, codec.AppendIDs, codec.DecodeIDs, []uint64{1, 1 << 60}) }

func FuzzBasis(f *testing.F) {
	fuzz(f, codec.AppendBasis, codec.DecodeBasis, [][]float64{{1, 0.1}, {-3, 1e-300}})
}

func FuzzTally(f *testing.F) {
	counts := append(make([]uint64, 2000), 5, 1<<40)
	fuzzRecord(f, &codec.Tally{Mark: mark, Limit: 512, Witnesses: []uint64{4, 2}, Arrays: []codec.Array{{Name: "a", Version: 1, Counts: counts}}})
}

func appendBackup(b []byte, items []*codec.BackupItem) []byte {
	buf := bytes.NewBuffer(b)
	w := codec.NewBackupWriter(buf)
	for _, item := range items {
		_ = w.Write(item) // a buffer cannot fail
	}
	_ = w.Close()
	return buf.Bytes()
}

func decodeBackup(b []byte) (items []*codec.BackupItem, err error) {
	r, err := codec.NewBackupReader(bytes.NewReader(b))
	if err != nil {
		return nil, err
	}
	for item, err := range r.All() {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

var backup = []*codec.BackupItem{
	{Key: "a", Size: 3, ModTime: 4, Metadata: []byte{5}, Attached: []byte{6}, Raster: []byte{7}, Holdings: []byte{1}, Local: []byte{2}, Body: []byte{8, 9, 10}},
	{Key: "b", Size: 3, Metadata: []byte{}, Attached: []byte{}, Raster: []byte{7}, Holdings: []byte{}, Local: []byte{}, Body: []byte{}},
	{Space: 1, Key: "a", Body: []byte{11}},
}

func FuzzBackup(f *testing.F) { fuzz(f, appendBackup, decodeBackup, backup) }

func TestABackupShowsEveryFlipAndCut(t *testing.T) {
	whole := appendBackup(nil, backup)
	for at := range whole {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 4
		for _, data := range [][]byte{flipped, whole[:at]} {
			if _, err := decodeBackup(data); !errors.Is(err, codec.ErrMalformed) {
				t.Errorf("at %d: %v", at, err)
			}
		}
	}
}
