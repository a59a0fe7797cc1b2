package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/raster"
)

// natives gives the command that decodes each kind of file with its makers' library. The
// file's path is added. None of them compresses its output.
var natives = map[string][]string{
	"jpeg":          {"djpeg", "-outfile", os.DevNull},
	"png":           {"pngtopam"},
	"webp":          {"dwebp", "-quiet"},
	"lossless webp": {"dwebp", "-quiet"},
}

// printNative sets the CPU time of Decode beside that of native decoders, less what they
// take to start. The least of some rounds counts.
func printNative(files []file) error {
	const rounds = 5
	type totals struct {
		files, pixels int
		own, native   time.Duration
	}
	kinds := map[string]totals{}
	for _, f := range files {
		data := measure.Must(os.ReadFile(f.path))
		h, err := raster.Inspect(data, raster.Limits{})
		kind := h.Format
		if kind == "webp" && h.Lossless {
			kind = "lossless webp"
		}
		command := natives[kind]
		if err != nil || command == nil {
			continue
		}
		var own, native, idle []time.Duration
		for range rounds {
			before := cpuTime()
			measure.Must(raster.Decode(data, raster.Limits{}))
			own = append(own, cpuTime()-before)
			native = append(native, commandTime(command, f.path))
			idle = append(idle, commandTime(command, os.DevNull))
		}
		t := kinds[kind]
		kinds[kind] = totals{t.files + 1, t.pixels + h.Width*h.Height, t.own + slices.Min(own), t.native + slices.Min(native) - slices.Min(idle)}
	}
	lines := []string{"kind\tfiles\tmegapixels\tDecode ms\tdecoder\tits ms\tratio"}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		t := kinds[kind]
		lines = append(lines, fmt.Sprintf("%s\t%d\t%.1f\t%.1f\t%s\t%.1f\t%.2f", kind, t.files, float64(t.pixels)/1e6,
			1000*t.own.Seconds(), natives[kind][0], 1000*t.native.Seconds(), measure.Ratio(t.own, t.native)))
	}
	return printTable(lines)
}

// commandTime returns the CPU time of a command, which fails only if it is given no picture.
func commandTime(command []string, path string) time.Duration {
	cmd := exec.Command(command[0], append(command[1:len(command):len(command)], path)...)
	err := cmd.Run()
	if path != os.DevNull || cmd.ProcessState == nil {
		measure.Check(err)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
