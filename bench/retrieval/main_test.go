package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
)

// output runs the command and returns the rows of its table by their first word.
func output(t *testing.T, args ...string) map[string][]string {
	t.Helper()
	var out strings.Builder
	if err := run(&out, args); err != nil {
		t.Fatal(err)
	}
	rows := map[string][]string{}
	for line := range strings.Lines(out.String()) {
		fields := strings.Fields(line)
		rows[fields[0]] = fields[1:]
	}
	return rows
}

// number reads a cell, counting from the end of its row.
func number(t *testing.T, row []string, fromEnd int) float64 {
	t.Helper()
	v, err := strconv.ParseFloat(strings.TrimSuffix(row[len(row)-fromEnd], "%"), 64)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// crops writes six classes, each of four crops of a scene, numbered as Wang's are.
func crops(t *testing.T) string {
	folder := t.TempDir()
	for i := range 24 {
		cut := float64(i%4) / 50
		file := imagetest.JPEG(imagetest.Crop(imagetest.Scene(uint64(i/4), 128, 128), cut, cut, 1, 1), 90)
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(i/4*100+i%4, ".jpg")), file, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestAveragePrecision(t *testing.T) {
	ranking := []uint32{rank(0.3, true), rank(0.1, true), rank(0.3, false), rank(0.9, false)}
	if got, want := averagePrecision(ranking), (1+2.0/3)/2; math.Abs(got-want) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMeasureAndFit(t *testing.T) {
	rows := output(t, "-fit", crops(t))
	if number(t, rows["default"], 1) < 0.95 || number(t, rows["fitted"], 1) < 0.95 || number(t, rows["aspect"], 1) > 0.2 {
		t.Errorf("crops must be found by the models and not by aspect: %v", rows)
	}
}

func TestTrainWritesATable(t *testing.T) {
	folder, file := crops(t), filepath.Join(t.TempDir(), "table")
	output(t, "-train", file, "-tiles", folder, folder)
	table, err := os.ReadFile(file)
	if err != nil || len(table) != 33*tableRow || bytes.Count(table[tableRow:2*tableRow], []byte{128}) == tableRow {
		t.Errorf("got %d bytes, or an empty first axis: %v", len(table), err)
	}
}

func TestRefusesFoldersWithoutClasses(t *testing.T) {
	for _, args := range [][]string{nil, {t.TempDir()}, {filepath.Join(t.TempDir(), "missing")}} {
		if run(io.Discard, args) == nil {
			t.Errorf("no error for %q", args)
		}
	}
}

func corpus(t *testing.T, folder string) string {
	root := os.Getenv("AXIALDB_IMAGES")
	if root == "" || testing.Short() {
		t.Skip("needs AXIALDB_IMAGES, and is not short")
	}
	return filepath.Join(root, folder)
}

func TestPrecisionOnWang(t *testing.T) {
	if got := number(t, output(t, corpus(t, "photos/wang"))["default"], 1); got < 0.58 {
		t.Errorf("mean average precision is %.3f, want at least 0.58", got)
	}
}

func TestDistancesAreSpreadOnRealImages(t *testing.T) {
	for _, folder := range []string{"photos/coco", "graphics/arms"} {
		rows := output(t, "-spread", "-per-class", "150", corpus(t, folder))
		for _, f := range features {
			if f.Name() == "aspect" { // a collection has few
				continue
			}
			row := rows[f.Name()]
			classes, atOne, atZero, median := number(t, row, 1), number(t, row, 2), number(t, row, 3), number(t, row, 6)
			if classes < 8 || atOne > 5 || atZero > 5 || median < 0.05 || median > 0.75 {
				t.Errorf("%s, %s: %v are %v", folder, f.Name(), rows["feature"], row)
			}
		}
	}
}
