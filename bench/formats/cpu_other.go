//go:build !unix

package main

import "time"

var started = time.Now()

// cpuTime stands in for what this process has used so far.
func cpuTime() time.Duration { return time.Since(started) }
