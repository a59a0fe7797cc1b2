package derived

import "context"

// promptly returns as soon as ctx ends. Work that is in a step which cannot be stopped,
// such as a commit, goes on to the end of that step. Its panic is raised in the caller.
func promptly(ctx context.Context, work func() error) error {
	ended := make(chan error, 1)
	panicked := make(chan any, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				panicked <- cause
			}
		}()
		ended <- work()
	}()
	select {
	case err := <-ended:
		return err
	case cause := <-panicked:
		panic(cause)
	case <-ctx.Done():
		return ctx.Err()
	}
}
