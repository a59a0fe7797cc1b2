package main

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// scores say how near one copy is to its original, by each method.
type scores struct {
	byCopy, byOriginal float64 // the distance, with each as the query
	confirmed          bool
	bits               [len(hashNames)]int
}

// findCopies prints the share of copies found for each edit, and returns all
// their scores.
func findCopies(title string, originals []*file, edits []imagetest.Edit, confirming bool) ([]scores, error) {
	byEdit := make([][]scores, len(edits))
	for e := range byEdit {
		byEdit[e] = make([]scores, len(originals))
	}
	err := corpus.Each(len(originals), func(i int) error {
		data, err := os.ReadFile(originals[i].path)
		if err != nil {
			return err
		}
		img, _, err := image.Decode(bytes.NewReader(data))
		if err != nil {
			return err
		}
		for e, edit := range edits {
			edited := edit.Apply(img, uint64(i*len(edits)+e))
			if byEdit[e][i], err = score(originals[i], data, edited, confirming); err != nil {
				return fmt.Errorf("%s: %s: %w", originals[i].path, edit.Name, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	fmt.Println()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	text := fmt.Sprintf("%s\tEdited, copy as query\toriginal as query\t%s\t%s\t", title, hashNames[0], hashNames[1])
	if confirming {
		text += "Same\tand confirmed\t"
	}
	all := slices.Concat(byEdit...)
	for e, edit := range edits {
		text += "\n" + row(edit.Name, byEdit[e], confirming)
	}
	if _, err := fmt.Fprintln(table, text+"\n"+row("all", all, confirming)); err != nil {
		return nil, err
	}
	return all, table.Flush()
}

func score(original *file, originalData, edited []byte, confirming bool) (s scores, err error) {
	copied, err := decode("", edited)
	if err != nil {
		return s, err
	}
	s.byCopy = original.search(feature.NewQuery(copied.raster, false))
	s.byOriginal = copied.search(feature.NewQuery(original.raster, false))
	for hash := range s.bits {
		s.bits[hash] = original.bitsApart(copied, hash)
	}
	if confirming && s.byCopy <= feature.Same {
		result, err := confirm.Files(originalData, edited, raster.Limits{})
		s.confirmed = result.Same
		return s, err
	}
	return s, nil
}

func row(name string, copies []scores, confirming bool) string {
	columns := []func(scores) bool{
		func(s scores) bool { return s.byCopy <= feature.Edited },
		func(s scores) bool { return s.byOriginal <= feature.Edited },
		func(s scores) bool { return s.bits[0] <= hashBits },
		func(s scores) bool { return s.bits[1] <= hashBits },
	}
	if confirming {
		columns = append(columns,
			func(s scores) bool { return s.byCopy <= feature.Same },
			func(s scores) bool { return s.confirmed })
	}
	text := name + "\t"
	for _, found := range columns {
		text += fmt.Sprintf("%.1f%%\t", percent(copies, found))
	}
	return text
}

func percent(copies []scores, found func(scores) bool) float64 {
	return 100 * float64(count(copies, found)) / float64(len(copies))
}

func count[T any](all []T, counts func(T) bool) (n int) {
	for _, v := range all {
		if counts(v) {
			n++
		}
	}
	return n
}
