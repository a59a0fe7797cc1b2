//go:build unix

package main

import (
	"syscall"
	"time"

	"github.com/axialdb/axialdb/bench/internal/measure"
)

// cpuTime returns what this process has used so far.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	measure.Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
