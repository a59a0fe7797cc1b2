package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A console is all the output. It is safe for concurrent use.
type console struct {
	json, null bool
	skipped    atomic.Bool

	mu  sync.Mutex
	out *bufio.Writer // keeps its first error for flush
	bar *progressbar.ProgressBar
}

func newConsole() *console { return &console{out: bufio.NewWriter(os.Stdout)} }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// forPeople reports whether text results are going to a terminal.
func (c *console) forPeople() bool { return !c.json && !c.null && isTerminal(os.Stdout) }

// result prints row with --json, nothing with --null, and otherwise the text.
// Either may be empty. Users' text in args must go through plain.
func (c *console) result(row any, format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.json && row != nil {
		_ = json.NewEncoder(c.out).Encode(row)
	} else if !c.json && !c.null && format != "" {
		_, _ = fmt.Fprintf(c.out, format+"\n", args...)
	}
}

// keyed is result for a line that --null reduces to its key.
func (c *console) keyed(key string, row any, format string, args ...any) {
	c.result(row, format, args...)
	if c.null {
		c.mu.Lock()
		defer c.mu.Unlock()
		if strings.Contains(key, "\x00") { // it would come out as two other keys
			c.skipped.Store(true)
			c.note("%s holds a NUL; list it with --json", plain(key))
		} else {
			_, _ = c.out.WriteString(key + "\x00")
		}
	}
}

func (c *console) flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil && c.out.Buffered() > 0 && isTerminal(os.Stdout) {
		c.clearBar()
	}
	return c.out.Flush()
}

func (c *console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
	}
}

func (c *console) warn(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.note(format, args...)
}

// note is warn for a caller that has the lock.
func (c *console) note(format string, args ...any) {
	c.clearBar()
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		if line = strings.TrimSpace(line); line != "" {
			fmt.Fprintln(os.Stderr, "dbtool:", plain(line))
		}
	}
}

// skip reports something left undone, which makes the exit status 1.
func (c *console) skip(format string, args ...any) {
	c.skipped.Store(true)
	c.warn(format, args...)
}

func (c *console) skipFile(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	c.skip("%s: %v", plain(path), err)
}

// progress shows a bar on a terminal, from the first report until end is called.
func (c *console) progress(what string) (report func(done, total int), end func()) {
	if !isTerminal(os.Stderr) {
		return func(int, int) {}, func() {}
	}
	report = func(done, total int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.bar == nil {
			c.bar = progressbar.NewOptions(max(total, 1),
				progressbar.OptionSetDescription(what), progressbar.OptionSetWriter(os.Stderr),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionShowCount(),
				progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(24), progressbar.OptionSetRenderBlankState(true))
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
