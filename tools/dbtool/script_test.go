package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"dbtool": main}) }

func TestScripts(t *testing.T) {
	samples, err := filepath.Abs(filepath.Join("..", "..", "docs", "samples"))
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("SAMPLES", samples)
			env.Setenv("FORMAT1", filepath.Join(samples, "..", "..", "db", "testdata", "format1"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": command(status), "picture": command(picture), "invoice": command(invoice), "write": command(write),
			"hardlink": command(hardlink), "touch": command(touch), "halve": command(halve), "put": command(put),
			"damage": command(damage), "shownul": command(showNUL), "copydir": command(copyDir),
		},
	})
}

func command(do func(ts *testscript.TestScript, args []string) error) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		ts.Check(do(ts, args))
	}
}

// unescape reads Go's escapes, so that a script can name any bytes.
func unescape(ts *testscript.TestScript, s string) string {
	s, err := strconv.Unquote(`"` + s + `"`)
	ts.Check(err)
	return s
}

func create(ts *testscript.TestScript, name string, data []byte) error {
	path := ts.MkAbs(unescape(ts, name))
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666))
}

// status N ARG... runs dbtool, which must exit with N.
func status(ts *testscript.TestScript, args []string) error {
	got, err := 0, ts.Exec("dbtool", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	if err == nil && strconv.Itoa(got) != args[0] {
		err = fmt.Errorf("the exit status is %d, want %s", got, args[0])
	}
	return err
}

// picture FILE SEED [half|cropped|mirrored]... draws a JPEG or PNG file.
func picture(ts *testscript.TestScript, args []string) error {
	seed, err := strconv.ParseUint(args[1], 10, 64)
	img := imagetest.Scene(seed, 320, 240)
	for _, edit := range args[2:] {
		img = map[string]func() *image.RGBA{
			"half":     func() *image.RGBA { return imagetest.Resize(img, 160, 120) },
			"cropped":  func() *image.RGBA { return imagetest.Crop(img, 0.05, 0.05, 0.95, 0.95) },
			"corner":   func() *image.RGBA { return imagetest.Crop(img, 0.4, 0.4, 1, 1) },
			"mirrored": func() *image.RGBA { return imagetest.Orient(img, true, 0) },
		}[edit]()
	}
	if strings.HasSuffix(args[0], ".png") {
		return cmp.Or(err, create(ts, args[0], imagetest.PNG(img)))
	}
	return cmp.Or(err, create(ts, args[0], imagetest.JPEG(img, 90)))
}

// invoice FILE DIGIT draws a PNG file of a page that differs in one digit.
func invoice(ts *testscript.TestScript, args []string) error {
	digit, err := strconv.Atoi(args[1])
	img, _ := imagetest.Document{Seed: 1, Size: 14, Digit: digit}.Invoice()
	return cmp.Or(err, create(ts, args[0], imagetest.PNG(img)))
}

// write FILE START [SIZE] writes a file, padded with zeros.
func write(ts *testscript.TestScript, args []string) error {
	data := []byte(unescape(ts, args[1]))
	size, err := strconv.Atoi(append(args, "0")[2])
	return cmp.Or(err, create(ts, args[0], append(data, make([]byte, max(size-len(data), 0))...)))
}

// copydir FROM TO
func copyDir(ts *testscript.TestScript, args []string) error {
	return os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0])))
}

// hardlink NEW OLD
func hardlink(ts *testscript.TestScript, args []string) error {
	return os.Link(ts.MkAbs(args[1]), ts.MkAbs(args[0]))
}

// touch FILE SECONDS sets the time of change.
func touch(ts *testscript.TestScript, args []string) error {
	seconds, err := strconv.ParseInt(args[1], 10, 64)
	return cmp.Or(err, os.Chtimes(ts.MkAbs(args[0]), time.Time{}, time.Unix(seconds, 0)))
}

// halve FILE cuts a file off.
func halve(ts *testscript.TestScript, args []string) error {
	return os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))/2))
}

// put STORE FILE KEY... stores a file under keys, as a program would.
func put(ts *testscript.TestScript, args []string) error {
	store, err := db.Open(ts.MkAbs(args[0]), nil)
	ts.Check(err)
	img, err := store.Decode([]byte(ts.ReadFile(args[1])))
	return errors.Join(err, store.Update(context.Background(), func(tx *db.Txn) (err error) {
		for _, key := range args[2:] {
			err = errors.Join(err, tx.Put(unescape(ts, key), img.WithMetadata([]byte("mine"))))
		}
		return err
	}), store.Close())
}

// damage PATH FILE flips a byte of the copy of FILE in a store or a backup.
func damage(ts *testscript.TestScript, args []string) error {
	file := []byte(ts.ReadFile(args[1]))
	paths, _ := filepath.Glob(filepath.Join(ts.MkAbs(args[0]), "*"))
	for _, path := range append(paths, ts.MkAbs(args[0])) {
		data, _ := os.ReadFile(path)
		if i := bytes.Index(data, file[len(file)/2:][:64]); i >= 0 {
			data[i] ^= 1
			return os.WriteFile(path, data, 0o600)
		}
	}
	return errors.New("the file is not there")
}

// shownul repeats the last output with <NUL> for that byte.
func showNUL(ts *testscript.TestScript, _ []string) error {
	shown := strings.ReplaceAll(ts.ReadFile("stdout"), "\x00", "<NUL>")
	_, err := fmt.Fprint(ts.Stdout(), shown)
	return err
}
