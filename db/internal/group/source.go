package group

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/axialdb/axialdb/codec/holdings"
	"github.com/axialdb/axialdb/codec/raster"
	stored "github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/records"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// errNoFile is for a file that nobody was meant to have. Its matches stand, unconfirmed.
var errNoFile = errors.New("the file is not stored")

// A source reads the images of a snapshot. It is safe for concurrent use.
type source struct {
	Options
	ctx      context.Context
	reader   stored.Reader
	basis    *stored.Basis
	decoders sync.Pool // of *stored.VectorDecoder

	mu      sync.Mutex // guards what follows
	damage  fault.Damage
	damaged map[string]bool // the keys that damage names
	fatal   error
}

// note takes an error from the store, and returns it.
func (s *source) note(key string, err error) error {
	if err == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.damaged[key] && s.fatal == nil {
		s.damaged[key] = true
		s.fatal = s.damage.Survive(fault.OfKey(key, err))
	}
	return err
}

// entries returns those that are sound, each with its hash.
func (s *source) entries() (all []*records.Entry, err error) {
	listed := s.reader.Entries(s.Prefix)
	if s.Keys != nil {
		listed = s.namedEntries
	}
	for e, err := range listed {
		if err == nil {
			e, err = s.withHash(e)
		}
		if err == nil {
			all = append(all, e)
		} else if err := s.damage.Survive(err); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s *source) namedEntries(yield func(*records.Entry, error) bool) {
	for _, key := range slices.Compact(slices.Sorted(slices.Values(s.Keys))) {
		if !strings.HasPrefix(key, s.Prefix) {
			continue
		}
		e, err := s.reader.Entry(key)
		if (e != nil || err != nil) && !yield(e, fault.OfKey(key, err)) {
			return
		}
	}
}

// withHash completes an entry of format 1.
func (s *source) withHash(e *records.Entry) (*records.Entry, error) {
	if e.Hash != ([sha256.Size]byte{}) {
		return e, nil
	}
	p, err := s.reader.Picture(e)
	if err != nil {
		return nil, fault.OfKey(e.Key, err)
	}
	completed := *e
	completed.Hash = p.Raster.Hash
	return &completed, nil
}

func (s *source) raster(e *records.Entry) (*raster.Raster, error) {
	p, err := s.reader.Picture(e)
	if err != nil {
		return nil, s.note(e.Key, err)
	}
	return p.Raster, nil
}

// rows returns an image's rows in the store's basis.
func (s *source) rows(e *records.Entry) (index.Image, error) {
	decoder, _ := s.decoders.Get().(*stored.VectorDecoder)
	if decoder == nil {
		decoder = s.reader.Vectors(s.basis)
	}
	defer s.decoders.Put(decoder)
	rows, err := stored.Decode(s.reader, decoder, e.ID)
	if err != nil || rows.Basis != s.basis.Basis {
		rows, err = decoder.Derive(e)
	}
	rows.Signatures = slices.Clone(rows.Signatures)
	rows.Coefficients = slices.Clone(rows.Coefficients)
	return rows, s.note(e.Key, err)
}

// holdings returns the zero value if they were not stored, or are damaged.
func (s *source) holdings(e *records.Entry) holdings.Holdings {
	data, _ := s.reader.Part(e, records.Holdings)
	held, _ := holdings.Decode(data)
	return held
}

// file returns an image's file, from the store or else from the caller.
func (s *source) file(e *records.Entry) ([]byte, error) {
	if e.Has(records.File) {
		data, err := s.reader.Part(e, records.File)
		return data, s.note(e.Key, err)
	}
	if s.File == nil {
		return nil, errNoFile
	}
	data, err := s.File(e.Key)
	if err == nil && sha256.Sum256(data) != e.Hash {
		err = errors.New("the file is not the one that was stored")
	}
	if err != nil {
		s.unconfirmed(e.Key, err)
	}
	return data, err
}

func (s *source) unconfirmed(key string, err error) {
	if s.Unconfirmed != nil && s.ctx.Err() == nil {
		s.Unconfirmed(key, err)
	}
}

func (s *source) compare(a, b []byte, anyOrientation bool) (c confirm.Comparison, err error) {
	workshop := s.reader.Workshop
	memory, err := confirm.Memory(a, b, workshop.Limits)
	if err != nil {
		return c, err
	}
	err = workshop.Within(s.ctx, memory, func() (err error) {
		c, err = confirm.Compare(s.ctx, a, b, confirm.Options{Limits: workshop.Limits, AnyOrientation: anyOrientation})
		return err
	})
	return c, err
}

func (s *source) sketch(file []byte) (sketch *confirm.Sketch, err error) {
	workshop := s.reader.Workshop
	memory, err := confirm.SketchMemory(file, workshop.Limits)
	if err != nil {
		return nil, err
	}
	err = workshop.Within(s.ctx, memory, func() (err error) {
		sketch, err = confirm.NewSketch(s.ctx, file, workshop.Limits)
		return err
	})
	return sketch, err
}
