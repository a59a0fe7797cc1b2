package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
)

// dbtool runs the command, which TestMain has put on the path, to exit status 0.
func dbtool(t *testing.T, args ...string) []byte {
	t.Helper()
	cmd := exec.Command("dbtool", args...)
	cmd.Stderr, cmd.Env = t.Output(), append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("dbtool %q: %v", args, err)
	}
	return out
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lacks skips a test for want of something, which CI must have.
func lacks(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("AXIALDB_CI") != "" {
		t.Fatal("this needs", what)
	}
	t.Skip("this needs", what)
}

func folderFrom(t *testing.T, variable string) string {
	if os.Getenv(variable) == "" {
		lacks(t, variable)
	}
	return os.Getenv(variable)
}

func corpus(t *testing.T, folder string) string {
	return filepath.Join(folderFrom(t, "AXIALDB_IMAGES"), filepath.FromSlash(folder))
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range (&app{Console: console.New()}).rootCommand().Commands() {
		if !strings.Contains(cmd.Example, "dbtool "+cmd.Name()) {
			t.Errorf("%s has none", cmd.Name())
		}
	}
}

func FuzzName(f *testing.F) {
	for _, s := range []string{"", `a"\`, "\x1b\n\u009b\u202e", "\xff\xed\xb3\xa9", "\ufffd", "猫\U000e0001"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		encoded, err := json.Marshal(console.Name(s))
		must(t, err)
		var decoded string
		must(t, json.Unmarshal(encoded, &decoded))
		var name console.Name
		must(t, json.Unmarshal(encoded, &name))
		if utf8.ValidString(s) && decoded != s || string(name) != s || console.Plain(string(encoded)) != string(encoded) || console.Plain(console.Plain(s)) != console.Plain(s) {
			t.Errorf("%q is %q in JSON and %q as text", s, encoded, console.Plain(s))
		}
	})
}

func TestAnInterruptedAddGoesOn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot send Ctrl-C")
	}
	// With so little memory, each image is committed alone.
	const images = 60
	folder, store, file := t.TempDir(), t.TempDir(), imagetest.JPEG(imagetest.Scene(1, 64, 64), 80)
	for i := range images {
		must(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".jpg")), file, 0o600))
	}
	cmd := exec.Command("dbtool", "add", "--json", "--memory", "1KiB", "--db", store, folder)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	lines := bufio.NewReader(stdout)
	_, err = lines.ReadString('\n')
	must(t, err)
	_ = cmd.Process.Signal(os.Interrupt)
	rest, _ := io.ReadAll(lines)
	first := 1 + bytes.Count(rest, []byte("\n"))
	if err := cmd.Wait(); first < images && (cmd.ProcessState.ExitCode() != 1 || stderr.String() != "dbtool: interrupted\n") {
		t.Errorf("it ended with %v and %q", err, &stderr)
	}
	if second := bytes.Count(dbtool(t, "add", "--json", "--db", store, folder), []byte("\n")); first+second != images {
		t.Errorf("the runs added %d and %d of %d images", first, second, images)
	}
	dbtool(t, "verify", "--db", store)
}

func TestPhotosComeBackByteForByte(t *testing.T) {
	photos, store, out := corpus(t, "photos/coco"), t.TempDir(), t.TempDir()
	files := 0
	must(t, filepath.WalkDir(photos, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files++
		}
		return err
	}))
	dbtool(t, "add", "--db", store, photos)
	dbtool(t, "export", "--db", store, out)
	manifest, err := os.ReadFile(filepath.Join(out, "manifest.jsonl"))
	must(t, err)
	rows := 0
	for line := range bytes.Lines(manifest) {
		var row struct{ Key, File string }
		must(t, json.Unmarshal(line, &row))
		want, err := os.ReadFile(row.Key)
		must(t, err)
		exported, err := os.ReadFile(filepath.Join(out, row.File))
		must(t, err)
		if rows++; !bytes.Equal(exported, want) || !testing.Short() && !bytes.Equal(dbtool(t, "get", "--db", store, row.Key), want) {
			t.Errorf("%s came back changed", row.Key)
		}
	}
	if rows != files || rows == 0 {
		t.Errorf("%d of %d photos came back", rows, files)
	}
}

func TestHEICHasThumbnails(t *testing.T) {
	folder, page := t.TempDir(), filepath.Join(t.TempDir(), "page.html")
	file, err := os.ReadFile(corpus(t, "formats/heic/samplefilehub.heif"))
	must(t, err)
	must(t, os.WriteFile(filepath.Join(folder, "a.heic"), file, 0o600))
	must(t, os.WriteFile(filepath.Join(folder, "b.heic"), file, 0o600))
	dbtool(t, "dupes", "--html", page, folder)
	if html, _ := os.ReadFile(page); bytes.Count(html, []byte("data:image/jpeg")) != 2 {
		t.Errorf("the page lacks a picture:\n%.5000s", html)
	}
}
