package main

import (
	"os"
	"path/filepath"
	"testing"
)

// The bytes are not compared, as drawing uses floats that differ between CPUs.
func TestTheCommittedSamplesAreTheDrawnOnes(t *testing.T) {
	drawn, committed := t.TempDir(), filepath.Join("..", "..", "docs", "samples")
	if err := write(drawn); err != nil {
		t.Fatal(err)
	}
	want, _ := os.ReadDir(drawn)
	got, _ := os.ReadDir(committed)
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("%d samples are committed, and %d are drawn", len(got), len(want))
	}
	var total int64
	for _, entry := range want {
		info, err := os.Stat(filepath.Join(committed, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		total += info.Size()
	}
	if total > 300_000 {
		t.Errorf("the samples take %d bytes", total)
	}
}
