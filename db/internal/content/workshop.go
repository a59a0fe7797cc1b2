package content

import (
	"cmp"
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/axialdb/axialdb/codec/holdings"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// A Workshop decodes and confirms files. All that it does at once stays within the
// limit on memory: a call waits until there is room for it.
type Workshop struct {
	Limits raster.Limits
	budget int64 // the size of memory
	memory *semaphore.Weighted
}

// NewWorkshop takes limits that are not negative. A budget, if not 0, is shared in place of
// a greater MaxMemory.
func NewWorkshop(limits raster.Limits, budget int64) *Workshop {
	limits.MaxMemory = cmp.Or(limits.MaxMemory, raster.DefaultMaxMemory)
	budget = min(cmp.Or(budget, limits.MaxMemory), limits.MaxMemory)
	return &Workshop{limits, budget, semaphore.NewWeighted(budget)}
}

// Within runs work once there is room for some bytes.
func (w *Workshop) Within(ctx context.Context, bytes int64, work func() error) error {
	bytes = min(bytes, w.budget)
	if err := w.memory.Acquire(ctx, bytes); err != nil {
		return err
	}
	defer w.memory.Release(bytes)
	return work()
}

// Decode returns a file's image, without the file.
func (w *Workshop) Decode(ctx context.Context, file []byte) (*Image, error) {
	header, err := raster.Inspect(file, w.Limits)
	if err != nil {
		return nil, err
	}
	var r *raster.Raster
	err = w.Within(ctx, header.Memory, func() (err error) {
		r, err = raster.DecodeContext(ctx, file, w.Limits)
		return err
	})
	if err != nil {
		return nil, err
	}
	p := NewPicture(r, len(file))
	p.Holdings = holdings.Read(file).Append(nil)
	return &Image{Picture: p}, nil
}

// Refresh gives a stale image the picture that its file has now. One whose file is not
// kept, or cannot be decoded by this program, stays as it is.
func (w *Workshop) Refresh(ctx context.Context, img *Image) error {
	if !img.Stale() || img.File == nil {
		return nil
	}
	if fresh, err := w.Decode(ctx, img.File); err == nil {
		img.Picture = fresh.Picture
	}
	return ctx.Err()
}

// Confirm compares two files at full resolution.
func (w *Workshop) Confirm(ctx context.Context, a, b []byte) (result confirm.Result, err error) {
	memory, err := confirm.Memory(a, b, w.Limits)
	if err != nil {
		return result, err
	}
	err = w.Within(ctx, memory, func() (err error) {
		result, err = confirm.FilesContext(ctx, a, b, w.Limits)
		return err
	})
	return result, err
}
