package main

import (
	"flag"
	"fmt"
	"image"
	"slices"
	"sync"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/local"
)

// A subject is one side of a pair, with all that is made of it.
type subject struct {
	file
	stored [2]*local.Features // from the file, and from the raster
	local  func(mirrors bool) *local.Query
}

func newSubject(data []byte) subject {
	f := measure.Must(newFile(data))
	queries := map[bool]*local.Query{}
	return subject{f, [2]*local.Features{f.features(), local.ExtractRaster(f.raster)}, func(mirrors bool) *local.Query {
		if queries[mirrors] == nil {
			queries[mirrors] = f.query(mirrors)
		}
		return queries[mirrors]
	}}
}

func (s subject) findsCopy(stored subject, mirrors bool) bool {
	_, ok := feature.NewQuery(s.raster, mirrors).Compare(stored.raster, feature.Edited)
	return ok
}

func (s subject) findsPart(stored subject, features *local.Features, mirrors bool) bool {
	candidate, _ := s.local(mirrors).Candidate(features)
	_, ok := candidate.Prove(stored.raster)
	return ok
}

// A score counts the pairs that are found: by Edited alone; with the edit as the query and
// with it stored; and those two again from the stored image's raster.
type score struct {
	mu    sync.Mutex
	pairs int
	found [5]int
}

func (s *score) try(original, edited subject, mirrors bool) {
	isCopy := edited.findsCopy(original, mirrors)
	found := []bool{isCopy}
	for source := range original.stored {
		found = append(found,
			isCopy || edited.findsPart(original, original.stored[source], mirrors),
			isCopy || original.findsPart(edited, edited.stored[source], mirrors))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pairs++
	for i, ok := range found {
		if ok {
			s.found[i]++
		}
	}
}

func printScores(name string, scores ...*score) {
	var total score
	for _, s := range scores {
		total.pairs += s.pairs
		for i, n := range s.found {
			total.found[i] += n
		}
	}
	fmt.Printf("| %s |", name)
	for _, n := range total.found {
		fmt.Printf(" %.1f |", percent(n, total.pairs))
	}
	fmt.Println()
}

func recall(flags *flag.FlagSet, args []string) {
	n := flags.Int("n", 400, "how many photos to edit")
	arms := flags.String("arms", "", "also paste the graphics in this `folder` into photos, and crop pages of text")
	measure.Check(flags.Parse(args))
	paths, backgrounds := splitBackgrounds(shuffled(flags.Args()...))
	paths = paths[:min(*n, len(paths))]
	twelve := imagetest.HeavyEdits(backgrounds)
	edits := slices.Concat(twelve, imagetest.OtherHeavyEdits(backgrounds))
	scores := make([]*score, len(edits))
	for i := range scores {
		scores[i] = new(score)
	}
	measure.Check(corpus.Each(len(paths), func(i int) error {
		photo, original := measure.Must(corpus.Read(paths[i])), newSubject(measure.Must(readFile(paths[i])).data)
		for e, edit := range edits {
			scores[e].try(original, newSubject(edit.Apply(photo, uint64(100*i+e))), isMirrored(edit))
		}
		return nil
	}))
	fmt.Printf("| %% of %d photos | `Edited` alone | edit is the query | edit is stored | query, from a raster | stored, as a raster |\n", len(paths))
	for e, edit := range edits {
		printScores(edit.Name, scores[e])
		if e == len(twelve)-1 {
			printScores("**the twelve**", scores[:len(twelve)]...)
		}
	}
	printScores("**the six others**", scores[len(twelve):]...)
	if *arms != "" {
		recallGraphics(shuffled(*arms), backgrounds, max(*n/4, 1))
	}
}

func recallGraphics(arms []string, backgrounds []image.Image, n int) {
	var pasted, cropped score
	measure.Check(corpus.Each(min(n, len(arms)), func(i int) error {
		edited := imagetest.PasteOn(backgrounds[i%len(backgrounds)], measure.Must(corpus.Read(arms[i])), 0.7, 15, uint64(i))
		pasted.try(newSubject(measure.Must(readFile(arms[i])).data), newSubject(imagetest.JPEG(edited, 90)), false)

		page, crop := imagetest.Page(uint64(9000+i)), imagetest.HeavyEdits(nil)[0]
		cropped.try(newSubject(imagetest.PNG(page)), newSubject(crop.Apply(page, uint64(i))), false)
		return nil
	}))
	printScores("a coat of arms on a photo, at 70% of its height", &pasted)
	printScores("a page of text, cropped to 60%", &cropped)
}
