package derived

import (
	"context"
	"errors"
	"testing"
)

func TestPromptlyDoesNotWaitForAStep(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	step := make(chan error)
	defer close(step)
	err := promptly(ctx, func() error {
		cancel()
		return <-step
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPromptlyRaisesAPanicInTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "cause" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = promptly(t.Context(), func() error { panic("cause") })
}
