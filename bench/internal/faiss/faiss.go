// Package faiss runs FAISS, which the benchmarks of searches take as their peer.
package faiss

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/axialdb/axialdb/bench/internal/measure"
)

const install = `FAISS is not installed for %s. Install it with

	micromamba create -p ./faiss -c conda-forge 'faiss=1.7.4=*cpu*' 'numpy<2'

and pass -python ./faiss/bin/python`

// Need ends the benchmark unless a Python can import faiss.
func Need(python string) {
	if exec.Command(python, "-c", "import faiss").Run() != nil {
		log.Fatalf(install, python)
	}
}

// A Result is what a script prints, as JSON.
type Result struct {
	Build   string
	Seconds []float64
	Found   [][]uint64
	Pairs   int
}

// Times are those of the searches.
func (r Result) Times() (times measure.Times) {
	for _, s := range r.Seconds {
		times = append(times, time.Duration(s*float64(time.Second)))
	}
	slices.Sort(times)
	return times
}

// Run runs a script on some threads.
func Run(python, script string, threads int, args ...any) (result Result) {
	cmd := exec.Command(python, "-c", script)
	for _, arg := range args {
		cmd.Args = append(cmd.Args, fmt.Sprint(arg))
	}
	cmd.Stderr = os.Stderr
	cmd.Env = append(os.Environ(), fmt.Sprint("OPENBLAS_NUM_THREADS=", threads))
	measure.Check(json.Unmarshal(measure.Must(cmd.Output()), &result))
	if !strings.Contains(result.Build, "AVX2") && !strings.Contains(result.Build, "NEON") {
		log.Printf("FAISS %s has no vector code, so it is slower than it could be", result.Build)
	}
	return result
}
