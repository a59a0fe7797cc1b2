package db_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// A loopDisk is an ext4 file system in a file of the test's own.
type loopDisk struct {
	image, dir string
	root       *os.File // while it is mounted
}

func runProgram(name string, args ...string) error {
	output, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w: %s", name, err, output)
	}
	return nil
}

func newLoopDisk(t *testing.T) *loopDisk {
	d := &loopDisk{image: filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "disk"), dir: t.TempDir()}
	needs(t, "mkfs.ext4", runProgram("mkfs.ext4", "-q", "-b", "4096", d.image, "128M"))
	needs(t, "the right to mount a loop device", d.mount())
	t.Cleanup(func() { check(t, d.unmount()) })
	return d
}

// mount also makes sure that the folder is on the image, so that no other file system
// can be shut down.
func (d *loopDisk) mount() error {
	if err := runProgram("mount", "-t", "ext4", "-o", "loop", d.image, d.dir); err != nil {
		return err
	}
	root := must(os.Open(d.dir))
	var info unix.Stat_t
	if err := unix.Fstat(int(root.Fd()), &info); err != nil {
		return err
	}
	backing, err := os.ReadFile(fmt.Sprintf("/sys/dev/block/%d:%d/loop/backing_file", unix.Major(info.Dev), unix.Minor(info.Dev)))
	if err != nil {
		return err
	}
	if strings.TrimSpace(string(backing)) != d.image {
		return fmt.Errorf("%s is on %q, and not on the test's image", d.dir, backing)
	}
	d.root = root
	return nil
}

func (d *loopDisk) unmount() error {
	if d.root == nil {
		return nil
	}
	_ = d.root.Close()
	d.root = nil
	if err := unix.Unmount(d.dir, 0); err != nil {
		_ = unix.Unmount(d.dir, unix.MNT_DETACH) // a failed test has left a store open
		return err
	}
	return nil
}

// cutPower stops the file system at once. All that was not synced is lost.
func (d *loopDisk) cutPower() error {
	const (
		shutdown   = 0x8004587d // EXT4_IOC_SHUTDOWN
		noLogFlush = 2          // EXT4_GOING_FLAGS_NOLOGFLUSH
	)
	return unix.IoctlSetPointerInt(int(d.root.Fd()), shutdown, noLogFlush)
}

func TestPowerCuts(t *testing.T) {
	disk := newLoopDisk(t)
	cut := disaster{
		strike: func() {
			if err := disk.cutPower(); err != nil {
				t.Error(err)
			}
		},
		aftermath: func() {
			check(t, disk.unmount())
			check(t, disk.mount())
		},
	}

	unsynced := filepath.Join(disk.dir, "unsynced")
	check(t, os.WriteFile(unsynced, []byte("lost"), 0o600))
	cut.strike()
	cut.aftermath()
	if data, _ := os.ReadFile(unsynced); len(data) > 0 {
		t.Fatal("a cut loses nothing here, so it would prove nothing")
	}

	cut.strikeOften(t, filepath.Join(disk.dir, "store"), scaled("AXIALDB_CUTS", 10))
}
