//go:build amd64 || arm64

package db_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/axialdb/axialdb/db"
)

// An injector makes chosen system calls of its own process fail. Badger has no seam for
// that, so the kernel hands it each call to decide on.
type injector struct {
	planLock sync.Mutex // guards all
	kind     faultKind
	seen     int // calls of that kind since it was armed
	first    int // the one to fail, from 1; 0 fails none
	lifted   bool
}

// A faultKind is a way for calls to fail.
type faultKind struct {
	name    string
	strikes func(call int32) bool
	errno   unix.Errno
	lasts   bool // all fail from the first until it is lifted
}

var (
	fileCalls = []uint32{
		unix.SYS_OPENAT, unix.SYS_PWRITE64, unix.SYS_FSYNC, unix.SYS_FDATASYNC, unix.SYS_MSYNC,
		unix.SYS_FTRUNCATE, unix.SYS_RENAMEAT, unix.SYS_UNLINKAT,
	}
	faultKinds = []faultKind{
		{"one call fails", func(int32) bool { return true }, unix.EIO, false},
		{"descriptors run out", func(call int32) bool { return call == unix.SYS_OPENAT }, unix.EMFILE, true},
	}
)

// newInjector filters the calls of this process for the rest of its life.
func newInjector() (*injector, error) {
	const (
		load      = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual   = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		callAt    = 0  // in seccomp_data
		countAt   = 32 // the third argument
		wakeUpLen = 8  // the runtime's own writes, which must not wait for a goroutine
	)
	ask := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF}
	program := []unix.SockFilter{{Code: load, K: callAt}}
	for _, call := range fileCalls {
		program = append(program, unix.SockFilter{Code: ifEqual, K: call, Jf: 1}, ask)
	}
	program = append(program,
		unix.SockFilter{Code: ifEqual, K: unix.SYS_WRITE, Jf: 3},
		unix.SockFilter{Code: load, K: countAt},
		unix.SockFilter{Code: ifEqual, K: wakeUpLen, Jt: 1},
		ask,
		unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW})

	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return nil, err
	}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH |
		unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return nil, errno
	}
	in := new(injector)
	go in.serve(listener)
	return in, nil
}

func (in *injector) serve(listener uintptr) {
	for {
		var request struct { // seccomp_notif
			id   uint64
			_    [2]uint32
			call int32
			_    [15]uint32
		}
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&request)))
		if errno != 0 {
			continue // a signal has interrupted the call or us
		}
		response := struct { // seccomp_notif_resp
			id    uint64
			_     int64
			errno int32
			flags uint32
		}{id: request.id, errno: -int32(in.decide(request.call))}
		if response.errno == 0 {
			response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		}
		for errno = unix.EINTR; errno == unix.EINTR; {
			_, _, errno = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&response)))
		}
	}
}

func (in *injector) decide(call int32) unix.Errno {
	in.planLock.Lock()
	defer in.planLock.Unlock()
	if in.kind.strikes == nil || !in.kind.strikes(call) {
		return 0
	}
	in.seen++
	if in.first > 0 && (in.seen == in.first || in.seen > in.first && in.kind.lasts && !in.lifted) {
		return in.kind.errno
	}
	return 0
}

// arm starts a count, and returns the last one. The zero kind fails nothing.
func (in *injector) arm(kind faultKind, first int) (seen int) {
	in.planLock.Lock()
	defer in.planLock.Unlock()
	seen = in.seen
	in.kind = kind
	in.first = first
	in.seen = 0
	in.lifted = false
	return seen
}

// lift ends a fault that has begun, and reports whether there was one.
func (in *injector) lift() bool {
	in.planLock.Lock()
	defer in.planLock.Unlock()
	if in.lifted || in.first == 0 || in.seen < in.first {
		return false
	}
	in.lifted = true
	return true
}

// A faultRun is a store's short life, in which something fails.
type faultRun struct {
	start    string
	contents map[string][]byte
	last     int // the last transaction in those
	compacts bool
}

// live returns the last transaction that was acknowledged. Calls may fail while the fault
// lasts, but reads never.
func (r faultRun) live(t *testing.T, what, dir string, in *injector, kind faultKind) (last int) {
	last = r.last
	store, err := db.Open(dir, &db.Options{Witnesses: 8})
	struck := in.lift()
	if err != nil {
		if !struck {
			t.Fatalf("%s: open fails with no fault: %v", what, err)
		}
		return last
	}
	write := func() error {
		err := transact(store, last+1)
		if err == nil {
			last++
		}
		return err
	}
	steps := []func() error{write}
	if r.compacts {
		steps = append(steps, func() error { return store.Compact(t.Context()) }, write)
	}
	for i, step := range steps {
		err := step()
		if stored := lastTransaction(t, store); stored != last {
			t.Fatalf("%s: step %d: transaction %d is read, and %d was acknowledged", what, i, stored, last)
		}
		struck := in.lift()
		if errors.Is(err, db.ErrWriteFailed) && !kind.lasts {
			break // it has to be opened again
		}
		if err != nil && struck {
			err = step()
		}
		if err != nil {
			t.Fatalf("%s: step %d fails with no fault: %v", what, i, err)
		}
	}
	err = store.Close()
	if err != nil && !in.lift() {
		t.Fatalf("%s: close fails with no fault: %v", what, err)
	}
	return last
}

// failAt fails one call of a run, or none, and returns how many calls the run made.
func (r faultRun) failAt(t *testing.T, in *injector, kind faultKind, call int) (calls int) {
	what := fmt.Sprintf("%s, and %s at call %d", r.start, kind.name, call)
	dir := t.TempDir()
	writeFiles(t, dir, r.contents)
	in.arm(kind, call)
	defer in.arm(faultKind{}, 0) // so that a failure can be printed
	acknowledged := r.live(t, what, dir, in, kind)
	calls = in.arm(faultKind{}, 0)

	store, err := db.Open(dir, &db.Options{Witnesses: 8, LockWait: time.Minute})
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	last := wantTransactions(t, what, store, acknowledged)
	_, err = store.Verify(t.Context())
	if err := errors.Join(err, transact(store, last+1), store.Close(), os.RemoveAll(dir)); err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	return calls
}

// TestFaultVictim is the process whose calls TestFaults fails.
func TestFaultVictim(t *testing.T) {
	if os.Getenv("AXIALDB_FAULT_VICTIM") == "" {
		t.Skip("run by TestFaults")
	}
	in, err := newInjector()
	needs(t, "a seccomp listener", err)
	const transactions = 4
	dir := t.TempDir()
	store := open(t, dir, &db.Options{Witnesses: 8})
	for n := range transactions {
		check(t, transact(store, n+1))
	}
	runs := []faultRun{
		{"a killed store", crashed(t, dir), transactions, true},
		{"a new store", nil, 0, false},
		{"a store of format 1", files(t, masks+"store"), 0, false},
	}
	check(t, store.Close())

	step := scaled("AXIALDB_FAULT_STEP", 61)
	if testing.Short() {
		step = 241
	}
	for _, run := range runs {
		for _, kind := range faultKinds {
			calls := run.failAt(t, in, kind, 0)
			failed := 0
			for call := 1 + step/2; call <= calls; call += step {
				run.failAt(t, in, kind, call)
				failed++
			}
			fmt.Printf("%s, and %s: at %d of %d calls\n", run.start, kind.name, failed, calls)
		}
	}
}

// Each open, write, sync, cut, rename and removal fails in turn, and descriptors run out at
// each open. AXIALDB_FAULT_STEP=1 leaves none out.
func TestFaults(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestFaultVictim$", "-test.v", fmt.Sprint("-test.short=", testing.Short()))
	if deadline, ok := t.Deadline(); ok {
		cmd.Args = append(cmd.Args, fmt.Sprint("-test.timeout=", time.Until(deadline)*9/10))
	}
	cmd.Env = append(os.Environ(), "AXIALDB_FAULT_VICTIM=1")
	output, err := cmd.CombinedOutput()
	t.Log(string(output))
	check(t, err)
	if strings.Contains(string(output), "--- SKIP") {
		t.SkipNow()
	}
}
