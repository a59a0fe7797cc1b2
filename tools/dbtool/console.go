package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A console is all the output. It is safe for concurrent use.
type console struct {
	json    bool
	skipped atomic.Bool

	mu  sync.Mutex
	out *bufio.Writer // keeps its first error for flush
	bar *progressbar.ProgressBar
}

func newConsole() *console { return &console{out: bufio.NewWriter(os.Stdout)} }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// result prints row with --json, and otherwise the text. Either may be empty.
// Users' text in args must go through plain.
func (c *console) result(row any, format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.json && row != nil {
		_ = json.NewEncoder(c.out).Encode(row)
	} else if !c.json && format != "" {
		_, _ = fmt.Fprintf(c.out, format+"\n", args...)
	}
}

func (c *console) flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearBar()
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

// progress shows a bar on a terminal, until end is called.
func (c *console) progress(what string, total int) (bar *progressbar.ProgressBar, end func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	bar = progressbar.NewOptions(max(total, 1),
		progressbar.OptionSetDescription(what), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(isTerminal(os.Stderr)), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(30))
	if isTerminal(os.Stderr) {
		c.bar = bar
	}
	return bar, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.clearBar()
		c.bar = nil
	}
}

// plain quotes text that a terminal would act on rather than show.
func plain(s string) string {
	if !utf8.ValidString(s) || strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(s)
	}
	return s
}

// count is "1 image" or "2 images".
func count(n int, noun string) string { return english.Plural(n, noun, "") }
