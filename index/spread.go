package index

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// working counts the goroutines within Spread, in the whole process.
var working atomic.Int64

// Spread shares the tasks 0 to n-1 among this goroutine and one more for each
// core that no other Spread is using, so one search alone uses every core and
// many at once do not compete. Each goroutine gets at least least tasks on
// average, and calls work once with the sequence of those that fall to it, in
// rising order. A panic in any is raised again in the caller.
func Spread(n, least int, work func(tasks func(yield func(int) bool))) {
	var next atomic.Int64
	tasks := func(yield func(int) bool) {
		for i := int(next.Add(1) - 1); i < n && yield(i); {
			i = int(next.Add(1) - 1)
		}
	}
	var helpers sync.WaitGroup
	var panicked atomic.Pointer[any]
	idle := int64(runtime.GOMAXPROCS(0)) - working.Add(1)
	for range min(idle, int64(n/least-1)) {
		working.Add(1)
		helpers.Go(func() {
			defer working.Add(-1)
			defer func() {
				if r := recover(); r != nil {
					panicked.Store(&r)
				}
			}()
			work(tasks)
		})
	}
	defer func() {
		helpers.Wait()
		working.Add(-1)
		if r := panicked.Load(); r != nil {
			panic(*r)
		}
	}()
	work(tasks)
}
