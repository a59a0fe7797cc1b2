package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/raster"
)

// A hostile file may cost costFactor times what an ordinary one does, and costSlack more
// CPU. Decoding it must look at its context at least every longestWait.
const (
	costFactor  = 5
	costSlack   = 100 * time.Millisecond
	longestWait = 100 * time.Millisecond
)

// A cost is what a process takes to decode one file.
type cost struct {
	CPU, Wait time.Duration
	PeakMB    float64
	Refused   bool
}

// printWorst sets each hostile file whose name has the given part beside an ordinary one.
func printWorst(side int, only, scratch string) error {
	lines := []string{"file\tKB\tresult\tCPU ms\tordinary\tof bound\tpeak MB\tordinary\tof bound\tlongest wait ms"}
	var failed error
	for _, h := range hostiles {
		name := h.format + ", " + h.name
		if !strings.Contains(name, only) {
			continue
		}
		data := h.build(side)
		got := costOf(data, scratch)
		usual := costOf(ordinary(h.format, side, len(data), scratch), scratch)
		cpu, memory := measure.Ratio(got.CPU, costFactor*usual.CPU+costSlack), got.PeakMB/(costFactor*usual.PeakMB)
		result := map[bool]string{false: "read", true: "refused"}[got.Refused]
		lines = append(lines, fmt.Sprintf("%s\t%.1f\t%s\t%d\t%d\t%.2f\t%.0f\t%.0f\t%.2f\t%d", name, float64(len(data))/1000, result,
			got.CPU.Milliseconds(), usual.CPU.Milliseconds(), cpu, got.PeakMB, usual.PeakMB, memory, got.Wait.Milliseconds()))
		if cpu > 1 || memory > 1 || got.Wait > longestWait || usual.Refused {
			failed = errors.Join(failed, fmt.Errorf("%s is past a bound", name))
		}
	}
	return errors.Join(printTable(lines), failed)
}

// ordinary returns a square file from a usual encoder. It is blank, but for as much noise as
// brings it to about the given size.
func ordinary(format string, side, size int, scratch string) []byte {
	switch format {
	case "gif":
		return noisyGIF(side, size*8/11)
	case "bmp": // in long runs, or the file would be far larger
		return bmpFile(side, 8, 1, []byte("\x01\x02\x03\x00"), bytes.Repeat(join(repeat("\xff\x00", side/255+1), []byte{0, 0}), side))
	case "jpeg":
		img := image.NewYCbCr(image.Rect(0, 0, side, side), image.YCbCrSubsampleRatio420)
		copy(img.Cb, repeat("\x80", len(img.Cb)))
		copy(img.Cr, img.Cb)
		noise(img.Y[:min(max(size-side*side/64, 0), len(img.Y))])
		var file bytes.Buffer
		measure.Check(jpeg.Encode(&file, img, &jpeg.Options{Quality: 95}))
		return file.Bytes()
	}
	shape := pngShape{side, side, 8, 2, 0}
	if format == "16-bit png" {
		shape.depth = 16
	}
	blank := repeat("abc", 2*side)
	png := shape.file(shape.stream(0, func(row []byte, y int) {
		copy(row, blank)
		noisy := row[:min(max(2*(size-side*len(row)/900)-y*len(row), 0), len(row))]
		if format == "webp" {
			noisy = row[:min(max(2*size-y*len(row), 0), len(row))]
		}
		noise(noisy)
		for i := range noisy {
			noisy[i] = noisy[i] * byte(2*y+1) >> 4 // half a byte each, and no two rows alike
		}
	}))
	if format != "webp" {
		return png
	}
	input := filepath.Join(scratch, "ordinary.png")
	measure.Check(os.WriteFile(input, png, 0o666))
	return measure.Must(run("cwebp", "-z", "0", input, "-o", "-"))
}

// costOf decodes a file in a process of its own.
func costOf(data []byte, scratch string) (c cost) {
	path := filepath.Join(scratch, "file")
	measure.Check(os.WriteFile(path, data, 0o666))
	cmd := exec.Command(measure.Must(os.Executable()), "-worst-here", path)
	measure.Check(json.Unmarshal(measure.Must(cmd.Output()), &c))
	return c
}

// A watch is a context that notes the longest time between two looks at it.
type watch struct {
	context.Context
	start         time.Time
	last, longest time.Duration
}

func (w *watch) Err() error {
	now := time.Since(w.start)
	w.last, w.longest = now, max(w.longest, now-w.last)
	return nil
}

// decodeHere prints the cost of a file.
func decodeHere(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before := cpuTime()
	_, err = raster.Decode(data, raster.Limits{})
	c := cost{CPU: cpuTime() - before, PeakMB: peakMB(), Refused: err != nil}
	if math.IsNaN(c.PeakMB) {
		return errors.New("peak memory is measured only on Linux")
	}
	w := &watch{Context: context.Background(), start: time.Now()}
	_, _ = raster.DecodeContext(w, data, raster.Limits{}) // as before
	c.Wait = w.longest
	return json.NewEncoder(os.Stdout).Encode(c)
}
