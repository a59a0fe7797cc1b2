// Package console prints results, messages and progress.
package console

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"
	"golang.org/x/term"
)

// A Console is all the output. It is safe for concurrent use.
type Console struct {
	JSON, Null bool
	Skipped    atomic.Bool

	// Censor, if not nil, takes out of each message what must not be shown.
	Censor func(message string) string

	mu  sync.Mutex
	out *bufio.Writer // keeps its first error for flush
	bar *progressbar.ProgressBar

	loading     *progressbar.ProgressBar
	loadingSaid time.Time
}

// New prints to standard output and standard error.
func New() *Console { return &Console{out: bufio.NewWriter(os.Stdout)} }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// ForPeople reports whether text results are going to a terminal.
func (c *Console) ForPeople() bool { return !c.JSON && !c.Null && isTerminal(os.Stdout) }

// Result prints row with --json, nothing with --null, and otherwise the text.
// Either may be empty. Users' text in args must go through plain.
func (c *Console) Result(row any, format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.JSON && row != nil {
		_ = json.NewEncoder(c.out).Encode(row)
	} else if !c.JSON && !c.Null && format != "" {
		_, _ = fmt.Fprintf(c.out, format+"\n", args...)
	}
}

// Keyed is result for a line that --null reduces to its key.
func (c *Console) Keyed(key string, row any, format string, args ...any) {
	c.Result(row, format, args...)
	if c.Null {
		c.mu.Lock()
		defer c.mu.Unlock()
		if strings.Contains(key, "\x00") { // it would come out as two other keys
			c.Skipped.Store(true)
			c.note("%s holds a NUL; list it with --json", Plain(key))
		} else {
			_, _ = c.out.WriteString(key + "\x00")
		}
	}
}

// Flush writes what is buffered.
func (c *Console) Flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil && c.out.Buffered() > 0 && isTerminal(os.Stdout) {
		c.clearBar()
	}
	return c.out.Flush()
}

func (c *Console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
	}
}

// Warn prints to standard error.
func (c *Console) Warn(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.note(format, args...)
}

// note is warn for a caller that has the lock.
func (c *Console) note(format string, args ...any) {
	c.clearBar()
	message := fmt.Sprintf(format, args...)
	if c.Censor != nil {
		message = c.Censor(message)
	}
	for line := range strings.Lines(message) {
		if line = strings.TrimSpace(line); line != "" {
			fmt.Fprintln(os.Stderr, "dbtool:", Plain(line))
		}
	}
}

// Skip reports something left undone, which makes the exit status 1.
func (c *Console) Skip(format string, args ...any) {
	c.Skipped.Store(true)
	c.Warn(format, args...)
}

// SkipFile is Skip for one file.
func (c *Console) SkipFile(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	c.Skip("%s: %v", Plain(path), err)
}

// Progress shows a bar on a terminal, from the first report until end is called.
func (c *Console) Progress(what string) (report func(done, total int), end func()) {
	if !isTerminal(os.Stderr) {
		return func(int, int) {}, func() {}
	}
	report = func(done, total int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.bar == nil {
			c.bar = newBar(what, total)
		}
		_ = c.bar.Set(done)
	}
	return report, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.clearBar()
		c.bar = nil
	}
}

func newBar(what string, total int) *progressbar.ProgressBar {
	return progressbar.NewOptions(max(total, 1),
		progressbar.OptionSetDescription(what), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(24), progressbar.OptionSetRenderBlankState(true))
}

// Loading shows how far the load of an index has come, which any command may wait for.
// Without a terminal it prints a line for each second that the load takes.
func (c *Console) Loading(done, total int) {
	const what = "loading the index"
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case isTerminal(os.Stderr):
		if c.loading == nil || c.loading.GetMax() != total || c.loading.IsFinished() {
			c.loading = newBar(what, total)
		}
		_ = c.loading.Set(done)
	case done == total:
		c.loadingSaid = time.Time{}
	case c.loadingSaid.IsZero():
		c.loadingSaid = time.Now()
	case time.Since(c.loadingSaid) > time.Second:
		c.loadingSaid = time.Now()
		c.note("%s: %d of %d images", what, done, total)
	}
}

// InParallel runs do(i) for every i below n on all cores, starting them in
// order, and shows the progress. It stops at the first error.
func (c *Console) InParallel(ctx context.Context, what string, n int, do func(ctx context.Context, i int) error) error {
	report, end := c.Progress(what)
	defer end()
	if n > 1 {
		report(0, n)
	}
	group, ctx := errgroup.WithContext(ctx)
	var next, done atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(ctx, i); err != nil {
					return err
				}
				report(int(done.Add(1)), n)
			}
			return nil
		})
	}
	return group.Wait()
}

// BinaryOutput returns standard output, unless it is a terminal.
func BinaryOutput() (*os.File, error) {
	if isTerminal(os.Stdout) {
		return nil, errors.New("the output is binary; redirect it to a file")
	}
	return os.Stdout, nil
}
