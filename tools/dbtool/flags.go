package main

import (
	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/tools/dbtool/internal/flags"
)

func (a *app) nullFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVarP(&a.Null, "null", "0", false, usage)
}

// decodeFlags adds the flags of a command that reads image files.
func (a *app) decodeFlags(cmd *cobra.Command) {
	a.options.MaxFileSize = raster.DefaultMaxFileSize
	cmd.Flags().Var(&a.memory, "memory", "the most memory for the files being read; a larger one is read alone")
	cmd.Flags().Int64Var(&a.options.MaxPixels, "max-pixels", raster.DefaultMaxPixels, "refuse pictures of more than `N` pixels")
	cmd.Flags().Var((*flags.Size)(&a.options.MaxFileSize), "max-file-size", "refuse larger files")
}

func (a *app) htmlFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.html, "html", "", "also write a page that shows the pictures to `FILE`")
	_ = cmd.MarkFlagFilename("html", "html")
}

func (a *app) excludeFlag(cmd *cobra.Command) {
	cmd.Flags().Var(&a.exclude, "exclude", "pass over files and folders that match, such as '*.png' or 'scans/old'; repeat it for more")
}
