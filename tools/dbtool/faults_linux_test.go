package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

var kills = flag.Int("kills", 12, "how many times to kill clean")

// mount puts a new file system at a folder, until the test ends or unmount is called.
func mount(t *testing.T, dir, options string) (unmount func()) {
	must(t, os.MkdirAll(dir, 0o777))
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, options); err != nil {
		lacks(t, "the right to mount a tmpfs")
	}
	unmount = func() { _ = unix.Unmount(dir, unix.MNT_DETACH) }
	t.Cleanup(unmount)
	return unmount
}

// failing runs dbtool to exit status 1, and returns its standard error.
func failing(t *testing.T, args ...string) string {
	t.Helper()
	_, err := exec.Command("dbtool", args...).Output()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.ExitCode() != 1 {
		t.Fatalf("dbtool %q ended with %v", args, err)
	}
	return string(exit.Stderr)
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want it to say %q", got, want)
	}
}

// twinLibrary writes pictures into a, and their copies into b. Half have films.
func twinLibrary(t *testing.T, pictures, padding int) (root string) {
	root = t.TempDir()
	for i := range pictures {
		data := append(imagetest.JPEG(imagetest.Scene(uint64(i), 64, 48), 80), make([]byte, padding)...)
		for _, folder := range []string{"a", "b"} {
			stem := filepath.Join(root, folder, fmt.Sprint(i))
			writeFile(t, stem+".jpg", data, time.Unix(1e9, int64(i)))
			if i%2 == 0 {
				writeFile(t, stem+".mov", fmt.Append(make([]byte, padding), i), time.Unix(1e9, 0))
			}
		}
	}
	return root
}

// killOnceStarted runs dbtool, and kills it soon after some files have come or gone in a
// folder. It reports whether that was before its end.
func killOnceStarted(t *testing.T, rng *rand.Rand, folder string, args ...string) bool {
	count := func() int {
		entries, _ := os.ReadDir(folder)
		return len(entries)
	}
	before, wanted := count(), 1+rng.IntN(12)
	cmd := exec.Command("dbtool", args...)
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	for changed := 0; changed < wanted; changed = max(count()-before, before-count()) {
		select {
		case <-ended:
			return false
		case <-time.After(100 * time.Microsecond):
		}
	}
	time.Sleep(time.Duration(rng.IntN(1500)) * time.Microsecond)
	_ = cmd.Process.Kill()
	<-ended
	return !cmd.ProcessState.Exited()
}

func TestKillsLoseNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(*firstSeed, 0))
	root, store := twinLibrary(t, 30, 200_000), t.TempDir()
	before := fingerprints(t, root)
	elsewhere := t.TempDir()
	mount(t, elsewhere, "size=64m")
	disks := []string{t.TempDir(), elsewhere}
	copies := filepath.Join(root, "b")
	for killed, round := 0, 0; killed < *kills; round++ {
		if round > 10**kills {
			t.Fatal("clean keeps ending before it is killed")
		}
		into := filepath.Join(disks[round%2], "copies")
		for range 2 { // the second goes on from what the first left
			if killOnceStarted(t, rng, copies, "clean", "--db", store, "--index-only", "--into", into, root) {
				killed++
			}
			checkSomewhere(t, before, root, into)
		}
		killOnceStarted(t, rng, copies, "clean", "--undo", into)
		checkSomewhere(t, before, root, into)
		if exists(filepath.Join(into, walk.Manifest)) {
			dbtool(t, "clean", "--undo", into)
		}
		checkRestored(t, root, before)
		if exists(filepath.Join(into, walk.Manifest)) || t.Failed() {
			t.Fatalf("round %d did not leave all as it was", round)
		}
	}
}

// checkSomewhere fails unless every file is whole in its place or set aside, and no film
// is left without its picture.
func checkSomewhere(t *testing.T, before map[string]fingerprint, root, into string) {
	t.Helper()
	now, aside := fingerprints(t, root), map[string]fingerprint{}
	if exists(into) {
		aside = fingerprints(t, into)
	}
	for path, want := range before {
		_, stays := now[path]
		if now[path] != want && aside[into+path] != want {
			t.Errorf("%s is lost", path)
		}
		if stays && !exists(strings.TrimSuffix(path, filepath.Ext(path))+".jpg") {
			t.Errorf("%s is an orphan", path)
		}
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	root := twinLibrary(t, 8, 100_000)
	before := fingerprints(t, root)
	for _, limit := range []string{"size=4k", "size=160k", "size=500k", "nr_inodes=14"} {
		disk := t.TempDir()
		mount(t, disk, limit)
		into := filepath.Join(disk, "copies")
		wantText(t, failing(t, "clean", "--into", into, root), "is full")
		checkSomewhere(t, before, root, into)
		if exists(into) {
			dbtool(t, "clean", "--undo", into)
		}
		checkRestored(t, root, before)
	}
}

func TestAReadOnlyFolderKeepsItsFiles(t *testing.T) {
	disk, into := t.TempDir(), filepath.Join(t.TempDir(), "copies")
	mount(t, disk, "size=1m")
	must(t, os.CopyFS(disk, os.DirFS(twinLibrary(t, 2, 0))))
	before := fingerprints(t, disk)
	must(t, unix.Mount("", disk, "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	wantText(t, failing(t, "clean", "--into", into, disk), "read-only file system")
	wantText(t, failing(t, "clean", "--into", filepath.Join(disk, "copies"), disk), "read-only file system")
	checkRestored(t, disk, before)
	if exists(into) {
		t.Error("copies were left of files that did not move")
	}
}

func TestAnUnmountedDiskKeepsItsKeys(t *testing.T) {
	root, store := t.TempDir(), t.TempDir()
	disk := filepath.Join(root, "deep", "disk")
	picture := imagetest.JPEG(imagetest.Scene(1, 64, 48), 80)
	writeFile(t, filepath.Join(disk, "not-mounted.txt"), nil, time.Now())
	unmount := mount(t, disk, "size=1m")
	writeFile(t, filepath.Join(disk, "2020", "a.jpg"), picture, time.Now())
	dbtool(t, "add", "--db", store, root)
	unmount()
	writeFile(t, filepath.Join(root, "copy.jpg"), picture, time.Now()) // which is no move
	for range 2 {
		wantText(t, failing(t, "add", "--db", store, "--prune", root), "disk: not pruned, as it is not on the disk")
	}
	wantText(t, string(dbtool(t, "ls", "--db", store)), "2020/a.jpg")
}

func TestAKeeperThatGoesDuringARunKeepsNothing(t *testing.T) {
	root := twinLibrary(t, 40, 0)
	// The long names fill the pipe, so that dbtool waits there with most copies unprinted.
	copies := filepath.Join(root, "b", strings.Repeat("x", 250))
	must(t, os.Rename(filepath.Join(root, "b"), filepath.Join(root, "c")))
	must(t, os.Mkdir(filepath.Dir(copies), 0o777))
	must(t, os.Rename(filepath.Join(root, "c"), copies))
	reader, writer, err := os.Pipe()
	must(t, err)
	_, err = unix.FcntlInt(writer.Fd(), unix.F_SETPIPE_SZ, os.Getpagesize())
	must(t, err)
	cmd := exec.Command("dbtool", "dupes", "-0", root)
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = writer, &stderr
	must(t, cmd.Start())
	must(t, writer.Close())
	_, err = reader.Read(make([]byte, 1))
	must(t, err)
	must(t, os.Remove(filepath.Join(root, "a", "9.jpg"))) // the last in order
	listed, err := io.ReadAll(reader)
	must(t, errors.Join(err, reader.Close()))
	if cmd.Wait() == nil || bytes.Contains(listed, []byte("/9.jpg")) || !bytes.Contains(listed, []byte("/8.jpg")) {
		t.Errorf("it ended with %v, and listed %q", cmd.ProcessState, listed)
	}
	wantText(t, stderr.String(), "a/9.jpg has gone")
}

func TestCtrlCStopsAReadThatWaits(t *testing.T) {
	cmd := exec.Command("dbtool", "restore", "--db", filepath.Join(t.TempDir(), "store"), "-")
	stdin, err := cmd.StdinPipe()
	must(t, err)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	must(t, cmd.Start())
	_, err = stdin.Write([]byte{'A'})
	must(t, err)
	for waiting := 1; waiting > 0; time.Sleep(time.Millisecond) { // until it has read that
		waiting, err = unix.IoctlGetInt(int(stdin.(*os.File).Fd()), unix.TIOCINQ)
		must(t, err)
	}
	must(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("it ended with %v", err)
	}
	wantText(t, stderr.String(), "interrupted")
}
