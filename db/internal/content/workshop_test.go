package content

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

func TestAWorkshopWaitsForRoom(t *testing.T) {
	const memory = 64 << 20
	w := NewWorkshop(raster.Limits{MaxMemory: memory}, 0)
	scene := imagetest.Scene(1, 200, 150)
	a, b := imagetest.PNG(scene), imagetest.JPEG(scene, 90)
	both := func(ctx context.Context) (error, error) {
		_, decoded := w.Decode(ctx, a)
		_, confirmed := w.Confirm(ctx, a, b)
		return decoded, confirmed
	}
	_ = w.Within(t.Context(), memory-1, func() error {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if decoded, confirmed := both(ctx); !errors.Is(decoded, context.DeadlineExceeded) || !errors.Is(confirmed, context.DeadlineExceeded) {
			t.Errorf("with no room, got %v and %v", decoded, confirmed)
		}
		return nil
	})
	if err := errors.Join(both(t.Context())); err != nil {
		t.Error(err)
	}
}
