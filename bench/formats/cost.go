package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/axialdb/axialdb/codec/raster"
)

// printCosts measures each file in a process of its own, so that the peak is its own.
func printCosts(files []file) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	lines := []string{"file\tpixels\tfile KB\tfirst ms\tmedian ms\tpeak MB\testimate MB"}
	for _, f := range files {
		out, err := run(self, "-cost-here", f.path)
		if err != nil {
			return err
		}
		lines = append(lines, f.name+"\t"+strings.TrimSpace(string(out)))
	}
	return printTable(lines)
}

// printCost prints a row of the table. The peak is how much the first Decode adds
// to the largest resident size, and the estimate is Header.Memory.
func printCost(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	h, err := raster.Inspect(data, raster.Limits{})
	if err != nil {
		return err
	}
	var times []float64
	before, peak := peakMB(), 0.0
	for start := time.Now(); len(times) < 3 || time.Since(start) < time.Second/2; {
		began := time.Now()
		if _, err := raster.Decode(data, raster.Limits{}); err != nil {
			return err
		}
		if times = append(times, 1000*time.Since(began).Seconds()); len(times) == 1 {
			peak = peakMB() - before
		}
	}
	first := times[0]
	slices.Sort(times)
	fmt.Printf("%dx%d\t%d\t%.2f\t%.2f\t%.1f\t%.1f\n",
		h.Width, h.Height, len(data)/1000, first, times[len(times)/2], peak, float64(h.Memory)/1e6)
	return nil
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMB returns the largest resident size so far, or NaN outside Linux.
func peakMB() float64 {
	status, _ := os.ReadFile("/proc/self/status")
	m := highWaterMark.FindSubmatch(status)
	if m == nil {
		return math.NaN()
	}
	kilobytes, _ := strconv.Atoi(string(m[1])) // the pattern admits only digits
	return float64(kilobytes) * 1024 / 1e6
}
