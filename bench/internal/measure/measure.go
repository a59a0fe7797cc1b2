// Package measure times calls and commands for the benchmarks.
package measure

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"time"
)

// Check ends the benchmark at an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must is Check for a call that returns a value too.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Time times one call.
func Time(do func()) time.Duration {
	start := time.Now()
	do()
	return time.Since(start)
}

// Times are sorted.
type Times []time.Duration

// Repeat times do(i) for each i below n.
func Repeat(n int, do func(i int)) Times {
	times := make(Times, n)
	for i := range times {
		times[i] = Time(func() { do(i) })
	}
	slices.Sort(times)
	return times
}

// Median is the middle time.
func (t Times) Median() time.Duration { return t[len(t)/2] }

// P99 is the 99th percentile.
func (t Times) P99() time.Duration { return t[len(t)*99/100] }

// Show rounds a time to three digits.
func Show(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}

// Ratio is a over b.
func Ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

// OnThreads runs do with that many threads of Go code.
func OnThreads(n int, do func()) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(n))
	do()
}

// Heap is the bytes that are live.
func Heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools empty at the second
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// A Tool is a dbtool that was built for the benchmark.
type Tool string

// BuildTool builds dbtool into a folder.
func BuildTool(dir string) Tool {
	path := filepath.Join(dir, "dbtool.exe")
	cmd := exec.Command("go", "build", "-o", path, "github.com/axialdb/axialdb/tools/dbtool")
	cmd.Stderr = os.Stderr
	Check(cmd.Run())
	return Tool(path)
}

// A Run is the cost of a process or a call.
type Run struct {
	Time time.Duration
	Peak int64 // bytes resident, mapped files included
}

func (r Run) String() string { return fmt.Sprintf("%s, %d MiB", Show(r.Time), r.Peak>>20) }

// Call measures a call in this process, on Linux. Its peak is what it adds to the
// memory that was resident.
func Call(do func()) Run {
	resident := func(field string) int64 {
		_, after, _ := bytes.Cut(Must(os.ReadFile("/proc/self/status")), []byte(field))
		return Must(strconv.ParseInt(string(bytes.Fields(after)[0]), 10, 64)) << 10
	}
	debug.FreeOSMemory()
	Check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o200)) // forgets the peak so far
	before := resident("VmRSS:")
	return Run{Time(do), resident("VmHWM:") - before}
}

// Run runs the tool under GNU time, without output. Status 1 passes, as real folders have
// the odd damaged file, but its first message is shown.
func (t Tool) Run(args ...string) Run {
	// A child's peak, as the system counts it, starts at its parent's. GNU time is
	// a small parent.
	report := string(t) + ".peak"
	cmd := exec.Command("time", append([]string{"--quiet", "--format=%M", "--output=" + report, string(t)}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	var err error
	took := Time(func() { err = cmd.Run() })
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		log.Fatalf("dbtool %s: %v\n%s", args[0], err, &stderr)
	} else if err != nil {
		first, _, _ := bytes.Cut(stderr.Bytes(), []byte("\n"))
		log.Printf("%s", first)
	}
	return Run{took, Must(strconv.ParseInt(string(bytes.TrimSpace(Must(os.ReadFile(report)))), 10, 64)) << 10}
}

// Best is the fastest of three runs.
func (t Tool) Best(args ...string) Run {
	return Fastest([]Run{t.Run(args...), t.Run(args...), t.Run(args...)})
}

// Fastest picks the run that the machine disturbed least.
func Fastest(runs []Run) Run {
	return slices.MinFunc(runs, func(a, b Run) int { return int(a.Time - b.Time) })
}
