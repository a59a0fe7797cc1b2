package raster

import (
	"errors"
	"testing"
)

func TestPanicBecomesAnError(t *testing.T) {
	err := guard("webp", func() error { panic("index out of range") })
	if want := "WEBP: damaged image: the decoder panicked: index out of range"; !errors.Is(err, ErrDamaged) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
