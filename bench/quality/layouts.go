package main

import (
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// layoutQuality is that of the JPEG files that the layouts are saved as.
const layoutQuality = 85

// chosenLayouts returns the layouts with some names, or else all.
func chosenLayouts(names []string) ([]imagetest.Layout, error) {
	if len(names) == 0 {
		return imagetest.Layouts(), nil
	}
	byName := map[string]imagetest.Layout{}
	for _, layout := range imagetest.Layouts() {
		byName[layout.Name] = layout
	}
	var chosen []imagetest.Layout
	for _, name := range names {
		layout, ok := byName[name]
		if !ok {
			return nil, fmt.Errorf("no layout is called %q", name)
		}
		chosen = append(chosen, layout)
	}
	return chosen, nil
}

// saveLayouts draws n pictures on each layout, into a folder of its name.
func saveLayouts(layouts []imagetest.Layout, n int, dir string) error {
	for _, layout := range layouts {
		folder := filepath.Join(dir, layout.Name)
		err := os.MkdirAll(folder, 0o750)
		if err != nil {
			return err
		}
		err = corpus.Each(n, func(i int) error {
			data := imagetest.JPEG(layout.Draw(uint64(i)), layoutQuality)
			return os.WriteFile(filepath.Join(folder, fmt.Sprintf("%06d.jpg", i)), data, 0o600)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// measureLayouts prints what search-then-put at Edited makes of n different pictures on
// each layout, and how many of their reposts are found.
func measureLayouts(layouts []imagetest.Layout, n int) error {
	text := fmt.Sprintf("%d pictures on\trefused\treposts found\tpairs past the index\t", n)
	for _, layout := range layouts {
		line, err := measureLayout(layout, n)
		if err != nil {
			return fmt.Errorf("%s: %w", layout.Name, err)
		}
		text += "\n" + line
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, err := fmt.Fprintln(table, text)
	if err != nil {
		return err
	}
	return table.Flush()
}

func measureLayout(layout imagetest.Layout, n int) (string, error) {
	files, found := make([]*file, n), make([]bool, n)
	err := corpus.Each(n, func(i int) error {
		img := layout.Draw(uint64(i))
		original, err := raster.Decode(imagetest.JPEG(img, layoutQuality), raster.Limits{})
		if err != nil {
			return err
		}
		repost, err := raster.Decode(imagetest.Repost().Apply(img, uint64(i)), raster.Limits{})
		if err != nil {
			return err
		}
		files[i] = &file{raster: original, rows: feature.Signatures(original)}
		found[i] = files[i].search(feature.NewQuery(repost, false)) <= feature.Edited
		return nil
	})
	if err != nil {
		return "", err
	}

	var kept []*file
	pairs, candidates := 0, 0
	for _, f := range files {
		query := feature.NewQuery(f.raster, false)
		probes := query.Probes(feature.Edited)
		refused := false
		for _, earlier := range kept {
			pairs++
			if index.Passes(probes, earlier.rows) {
				candidates++
				_, matches := query.Compare(earlier.raster, feature.Edited)
				refused = refused || matches
			}
		}
		if !refused {
			kept = append(kept, f)
		}
	}
	share := func(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
	reposts := count(found, func(ok bool) bool { return ok })
	return fmt.Sprintf("%s\t%.1f%%\t%.1f%%\t%.1f%%\t", layout.Name, share(n-len(kept), n), share(reposts, n), share(candidates, pairs)), nil
}
