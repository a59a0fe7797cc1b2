package main

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/db"
)

type statsRow struct {
	Images        int    `json:"images"`
	FileBytes     int64  `json:"file_bytes"`
	RasterBytes   int64  `json:"raster_bytes"`
	MetadataBytes int64  `json:"metadata_bytes"`
	DiskBytes     int64  `json:"disk_bytes"`
	MemoryBytes   int64  `json:"memory_bytes"`
	Basis         string `json:"basis"`
	BasisSize     int    `json:"basis_size"`
	Format        int    `json:"format"`
	Kernel        string `json:"kernel"`
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func (a *app) statsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "stats --db DIR", Short: "Count the images and their bytes", Args: cobra.NoArgs}
	return a.action(cmd, func([]string) error {
		return a.reading(func(store *db.DB) error {
			s, err := store.Stats(a.ctx)
			if err != nil {
				return err
			}
			a.result(statsRow(s), `images    %d
disk      %s
files     %s
rasters   %s
metadata  %s
basis     %s, %d coefficients
format    %d
kernel    %s`, s.Images, size(s.DiskBytes), size(s.FileBytes), size(s.RasterBytes), size(s.MetadataBytes),
				plain(s.Basis), s.BasisSize, s.Format, s.Kernel)
			return nil
		})
	})
}
