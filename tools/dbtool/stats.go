package main

import (
	"errors"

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
}

func (a *app) statsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stats --db DIR",
		Short: "Count the images, and the disk and memory that they take",
		Long: `Count the images and their bytes on disk, and load the indexes to measure the memory
that searching takes. "Other" is the catalogue, the vectors and features, and what
'dbtool compact' would free.`,
		Example: "  dbtool stats --db photos.db",
		Args:    cobra.NoArgs,
	}
	return a.action(cmd, func([]string) error {
		return a.viewing(func(store *db.DB, tx *db.Txn) error {
			similar, err := a.loadIndexes(store, tx)
			if errors.Is(err, db.ErrCorrupt) {
				a.Skip("the memory may be understated: %v", err)
			} else if err != nil {
				return err
			}
			s, err := store.Stats(a.ctx)
			if err != nil {
				return err
			}
			other := max(s.DiskBytes-s.FileBytes-s.RasterBytes-s.MetadataBytes, 0)
			a.Result(statsRow{
				s.Images, s.DiskBytes, s.FileBytes, s.RasterBytes, s.MetadataBytes, other,
				s.MemoryBytes, similar, s.Basis, s.BasisSize, s.Format, s.Kernel,
			}, `images      %d
disk        %s
  files     %s
  rasters   %s
  metadata  %s
  other     %s
memory      %s
  similar   %s
  features  %s
basis       %s, %d coefficients
format      %d
kernel      %s`, s.Images, console.Size(s.DiskBytes), console.Size(s.FileBytes), console.Size(s.RasterBytes), console.Size(s.MetadataBytes), console.Size(other),
				console.Size(s.MemoryBytes), console.Size(similar), console.Size(s.MemoryBytes-similar), console.Plain(s.Basis), s.BasisSize, s.Format, s.Kernel)
			return nil
		})
	})
}

// loadIndexes searches in both ways, as only that loads them. It returns the
// memory of the first, which is the index of copies.
func (a *app) loadIndexes(store *db.DB, tx *db.Txn) (similar int64, err error) {
	for key := range tx.Keys("") {
		img, err := tx.Get(key)
		if err != nil {
			continue // any sound image will do
		}
		_, errSimilar := tx.Similar(img, 0, db.Limit(1))
		stats, errStats := store.Stats(a.ctx)
		var all db.Model
		for _, f := range store.Features() {
			all = append(all, db.Layer{Feature: f.Name})
		}
		_, errQuery := tx.Query(img, all, db.Limit(1), db.PlanBy("prob"))
		return stats.MemoryBytes, errors.Join(errSimilar, errStats, errQuery)
	}
	return 0, nil
}
