package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
)

type statsRow struct {
	Images        int    `json:"images"`
	DiskBytes     int64  `json:"disk_bytes"`
	FileBytes     int64  `json:"file_bytes"`
	RasterBytes   int64  `json:"raster_bytes"`
	MetadataBytes int64  `json:"metadata_bytes"`
	OtherBytes    int64  `json:"other_bytes"`
	MemoryBytes   int64  `json:"memory_bytes"`
	SimilarBytes  int64  `json:"similar_memory_bytes"`
	Basis         string `json:"basis"`
	BasisSize     int    `json:"basis_size"`
	Format        int    `json:"format"`
	Kernel        string `json:"kernel"`
	Stale         int    `json:"stale"`
	Upgrading     int    `json:"upgrading"`
	Values        int    `json:"values"`
	ValueBytes    int64  `json:"value_bytes"`
}

func (a *app) statsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stats --db DIR",
		Short: "Count the images, and the disk and memory that they take",
		Long: `Count the images and their bytes on disk, and load the indexes to measure the memory
that searching takes. "Other" is the catalogue, the vectors and features, and what
'dbtool compact' would free.

An image is stale if an earlier release decoded it: 'dbtool add' reads its file again.
One is upgrading until it is written in today's format: 'dbtool compact' does that.`,
		Example: "  dbtool stats --db photos.db",
		Args:    cobra.NoArgs,
	}
	return a.action(cmd, func([]string) error {
		return a.reading(func(store *db.DB) error {
			similar, err := a.loadIndexes(store)
			if errors.Is(err, db.ErrCorrupt) {
				a.Skip("the memory may be understated: %v", err)
			} else if err != nil {
				return err
			}
			s, err := store.Stats(a.ctx)
			if err != nil {
				return err
			}
			a.printStats(s, similar)
			return nil
		})
	})
}

func (a *app) printStats(s db.Stats, similar int64) {
	other := max(s.DiskBytes-s.FileBytes-s.RasterBytes-s.MetadataBytes-s.ValueBytes, 0)
	a.Result(statsRow{
		s.Images, s.DiskBytes, s.FileBytes, s.RasterBytes, s.MetadataBytes, other,
		s.MemoryBytes, similar, s.Basis, s.BasisSize, s.Format, s.Kernel, s.Stale, s.Upgrading, s.Values, s.ValueBytes,
	}, "")
	line := func(label string, value any) { a.Result(nil, "%-11s %v", label, value) }
	line("images", s.Images)
	line("  stale", s.Stale)
	line("  upgrading", s.Upgrading)
	line("values", s.Values)
	line("disk", console.Size(s.DiskBytes))
	line("  files", console.Size(s.FileBytes))
	line("  rasters", console.Size(s.RasterBytes))
	line("  metadata", console.Size(s.MetadataBytes))
	line("  values", console.Size(s.ValueBytes))
	line("  other", console.Size(other))
	line("memory", console.Size(s.MemoryBytes))
	line("  similar", console.Size(similar))
	line("  features", console.Size(s.MemoryBytes-similar))
	line("basis", fmt.Sprintf("%s, %d coefficients", console.Plain(s.Basis), s.BasisSize))
	line("format", s.Format)
	line("kernel", s.Kernel)
}

// loadIndexes returns the memory of the index of copies, which it loads first.
func (a *app) loadIndexes(store *db.DB) (similar int64, err error) {
	errSimilar := store.Warm(a.ctx)
	stats, errStats := store.Stats(a.ctx)
	var all db.Model
	for _, f := range store.Features() {
		all = append(all, db.Layer{Feature: f.Name})
	}
	return stats.MemoryBytes, errors.Join(errSimilar, errStats, store.Warm(a.ctx, all))
}
