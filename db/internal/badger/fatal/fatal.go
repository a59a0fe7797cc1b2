// Package fatal keeps a call to log.Fatal from ending the process. Badger's Open
// makes one if it cannot list its folder or open its DISCARD file. No check of the
// free descriptors can rule that out, as other goroutines take them too.
//
// log.Fatal writes its message before it exits. So, for the length of a call, the
// standard logger's output passes through a writer that panics on that one message,
// and hands on all others.
package fatal

import (
	"fmt"
	"io"
	"log"
	"reflect"
	"runtime"
	"strings"
	"sync"
)

var (
	outputLock sync.Mutex // guards calls, and our changes to the logger's output
	calls      int        // of Catch, in progress
)

// Catch returns the error of do. If do panics or calls log.Fatal on its own
// goroutine, it returns that as an error.
func Catch(do func() error) (err error) {
	setTrap()
	defer clearTrap()
	defer func() {
		cause := recover()
		if cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return do()
}

func setTrap() {
	outputLock.Lock()
	defer outputLock.Unlock()
	calls++
	output := log.Writer()
	if _, isSet := output.(trap); !isSet {
		log.SetOutput(trap{output})
	}
}

func clearTrap() {
	outputLock.Lock()
	defer outputLock.Unlock()
	calls--
	set, isSet := log.Writer().(trap) // the program may have chosen another output meanwhile
	if calls == 0 && isSet {
		log.SetOutput(set.output)
	}
}

// A trap stands before the logger's real output.
type trap struct{ output io.Writer }

func (t trap) Write(message []byte) (int, error) {
	if isFatalWithinCatch() {
		firstLine, _, _ := strings.Cut(string(message), "\n")
		panic(firstLine)
	}
	return t.output.Write(message)
}

func isFatalWithinCatch() bool {
	const deepest = 64 // Badger's calls are under 10 deep
	var callers [deepest]uintptr
	count := runtime.Callers(0, callers[:])
	frames := runtime.CallersFrames(callers[:count])
	catch := reflect.TypeFor[trap]().PkgPath() + ".Catch"
	isFatal := false
	for range deepest {
		caller, more := frames.Next()
		if caller.Function == catch {
			return isFatal
		}
		isFatal = isFatal || strings.HasPrefix(caller.Function, "log.Fatal")
		if !more {
			break
		}
	}
	return false
}
