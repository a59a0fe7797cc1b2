package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
)

// layouts uploads different pictures that have something in common, one by one, and
// counts those that match an earlier one.
func layouts(flags *flag.FlagSet, args []string) {
	n := flags.Int("n", 100, "how many pictures to draw on each layout")
	photos := flags.String("photos", "", "also draw one watermark, logo and so on over the photos in this `folder`")
	measure.Check(flags.Parse(args))
	fmt.Println("| | pictures | refused as copies | refused for a part | candidates a pair |")
	for _, layout := range imagetest.Layouts() {
		upload(layout.Name, *n, func(i int) []byte { return imagetest.JPEG(layout.Draw(uint64(7000+i)), 90) })
	}
	if *photos != "" {
		paths := shuffled(*photos)
		for _, overlay := range imagetest.Overlays() {
			upload(overlay.Name, min(*n, len(paths)), func(i int) []byte { return overlay.Apply(measure.Must(corpus.Read(paths[i])), 1) })
		}
	}
	for _, folder := range flags.Args() {
		paths := shuffled(folder)
		upload(folder, len(paths), func(i int) []byte { return measure.Must(os.ReadFile(paths[i])) })
	}
}

// upload stores the refused pictures too, which can only raise the count.
func upload(name string, n int, file func(i int) []byte) {
	dir := measure.Must(os.MkdirTemp("", "layouts"))
	defer func() { measure.Check(os.RemoveAll(dir)) }()
	store := measure.Must(db.Open(dir, &db.Options{IndexOnly: true, Partial: true}))
	defer func() { measure.Check(store.Close()) }()
	var copies, parts int
	for i := range n {
		img := measure.Must(store.Decode(file(i)))
		measure.Check(store.Update(context.Background(), func(tx *db.Txn) error {
			matches := measure.Must(tx.Similar(img, db.Edited, db.Partial()))
			if slices.ContainsFunc(matches, func(m db.Match) bool { return m.Part == nil }) {
				copies++
			} else if len(matches) > 0 {
				parts++
			}
			return tx.Put(strconv.Itoa(i), img)
		}))
	}
	fmt.Printf("| %s | %d | %d | %d | %.2f |\n", name, n, copies, parts, percent(int(store.Counters().Candidates), n*(n-1)/2)/100)
}
