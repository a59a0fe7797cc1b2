package main

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/flags"
)

// A factsRow is an image's record without what is computed from its raster.
type factsRow struct {
	infoRow
	SHA256      string               `json:"sha256"`
	Colours     int                  `json:"colours"`
	Shades      int                  `json:"shades"`
	Frames      int                  `json:"frames"`
	Transparent bool                 `json:"transparent"`
	Vectors     map[string][]float32 `json:"vectors,omitempty"`
}

func factsOf(info db.Info, an db.Analysis) factsRow {
	return factsRow{infoRowOf(info), hex.EncodeToString(an.SHA256[:]), an.Colours, an.Shades, an.Frames, an.Transparent, an.Vectors}
}

type showRow struct {
	factsRow
	OnDisk       disk.Presence        `json:"on_disk"`
	Signatures   [][]int8             `json:"signatures"`
	Coefficients [][]float64          `json:"coefficients"`
	Features     map[string][]float64 `json:"features"`
}

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show --db DIR KEY",
		Short:   "Print one image's record, with its coefficients and features",
		Example: "  dbtool show --db photos.db ~/Pictures/cat.jpg",
		Args:    cobra.ExactArgs(1),
	}
	return a.action(cmd, func(args []string) error {
		return a.viewing(func(store *db.DB, tx *db.Txn) error {
			info, img, err := fetch(tx, args[0])
			if err != nil {
				return err
			}
			analysis, err := store.Analyse(img)
			if err != nil {
				return err
			}
			where, _ := disk.Locate(a.ctx, info)
			a.show(showRow{factsOf(info, analysis), where, analysis.Signatures, analysis.Coefficients, analysis.Features})
			return nil
		})
	})
}

func (a *app) show(r showRow) {
	a.Result(r, "")
	field := func(label, format string, args ...any) {
		a.Result(nil, "%-17s %s", label, fmt.Sprintf(format, args...))
	}
	field("key", "%s", console.Plain(string(r.Key)))
	field("picture", "%s, %dx%d, %s", r.Format, r.Width, r.Height, console.Count(r.Frames, "frame"))
	field("file", "%s, %s", console.Size(r.Size), map[bool]string{false: "stored", true: "not stored"}[r.IndexOnly])
	if !r.Modified.IsZero() {
		field("modified", "%s", r.Modified.Format(time.RFC3339))
	}
	field("on disk", "%s", r.OnDisk)
	field("sha256", "%s", r.SHA256)
	field("tones", "%s, %s, %s", console.Count(r.Colours, "colour"), console.Count(r.Shades, "shade"), map[bool]string{false: "opaque", true: "transparent"}[r.Transparent])
	if r.Metadata != nil {
		field("metadata", "%s", console.Plain(string(r.Metadata)))
	}
	for i, coefficients := range r.Coefficients {
		field(fmt.Sprint("coefficients ", i+1), "%s", numbers(coefficients, "%6.3f", 8))
	}
	for _, feature := range flags.FeatureNames() {
		field(feature, "%s", numbers(r.Features[feature], "%6.3g", 8))
	}
	for _, feature := range slices.Sorted(maps.Keys(r.Vectors)) {
		field(console.Plain(feature), "%s", numbers(r.Vectors[feature], "%6.3g", 8))
	}
}

// numbers sets values in lines under the first, beside a label.
func numbers[T any](values []T, format string, perLine int) string {
	var lines []string
	for line := range slices.Chunk(values, perLine) {
		lines = append(lines, strings.Trim(fmt.Sprintf(format, line), "[]"))
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", 18))
}
