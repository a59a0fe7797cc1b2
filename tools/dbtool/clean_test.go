package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// checkNothingLost fails unless what is left holds all that the library held.
func checkNothingLost(t *testing.T, files []*descendant) {
	t.Helper()
	left := slices.DeleteFunc(slices.Clone(files), func(d *descendant) bool { return d.hidden || !exists(d.path) })
	for _, d := range files {
		stays := exists(d.path)
		keeps := func(k *descendant) bool { return k.holdsFactsOf(d) && (k.original || !d.original) }
		if !stays && (d.hidden || !slices.ContainsFunc(left, keeps)) {
			t.Errorf("%s has gone, and nothing that is left holds all of it: %+v", d.path, *d)
		}
		for extension := range d.companions {
			if exists(strings.TrimSuffix(d.path, filepath.Ext(d.path))+extension) != stays {
				t.Errorf("%s has been parted from its %s", d.path, extension)
			}
		}
	}
}

// plainCopies counts the files that add nothing to their originals, and how many of them are left.
func plainCopies(t *testing.T, files []*descendant) (all, left int) {
	var original *descendant
	var staying []string
	for _, d := range files {
		switch {
		case d.kind == "original":
			original = d
			staying = nil
		case d.hidden || !original.holdsFactsOf(d):
			continue
		default:
			all++
		}
		if exists(d.path) {
			staying = append(staying, d.path)
		}
		if exists(d.path) && len(staying) > 1 { // one of them must stay
			left++
			var row struct {
				Distance float64
				Reason   string
			}
			must(t, json.Unmarshal(dbtool(t, "compare", "--json", staying[0], d.path), &row))
			t.Logf("%s is left beside %s, at %.3f: %s", filepath.Base(d.path), filepath.Base(staying[0]), row.Distance, cmp.Or(row.Reason, "confirmed"))
		}
	}
	return all, left
}

func TestCleaningLosesNothing(t *testing.T) {
	const pictures = 12
	var all, left int
	for seed := *firstSeed; seed < *firstSeed+uint64(*libraries); seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			root, into := t.TempDir(), t.TempDir()
			files := drawLibrary(t, root, seed, pictures)
			before := fingerprints(t, root)
			dbtool(t, "clean", "--into", into, root)
			checkNothingLost(t, files)
			plain, stayed := plainCopies(t, files)
			all += plain
			left += stayed
			dbtool(t, "clean", "--undo", into)
			checkRestored(t, root, before)
		})
	}
	t.Logf("%d of %d plain copies are gone", all-left, all)
	if all == 0 || 100*left > 5*all {
		t.Error("at least 95% must be")
	}
}
