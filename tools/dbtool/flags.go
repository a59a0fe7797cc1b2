package main

import (
	"errors"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db"
)

// A threshold is a flag that takes a name or a number.
type threshold float64

var namedThresholds = map[string]threshold{"same": db.Same, "edited": db.Edited}

func (t *threshold) Type() string { return "same|edited|NUMBER" }

func (t *threshold) String() string {
	for name, value := range namedThresholds {
		if *t == value {
			return name
		}
	}
	return strconv.FormatFloat(float64(*t), 'g', -1, 64)
}

func (t *threshold) Set(s string) error {
	if named, ok := namedThresholds[s]; ok {
		*t = named
		return nil
	}
	v, err := strconv.ParseFloat(s, 64)
	if err != nil || !(v >= 0 && v <= 1) {
		return errors.New("it must be same, edited or a number from 0 to 1")
	}
	*t = threshold(v)
	return nil
}

func (t *threshold) register(cmd *cobra.Command) {
	cmd.Flags().Var(t, "threshold", "the largest distance accepted, from 0 to 1")
}

// A byteSize is a flag that takes "512MiB" and the like.
type byteSize int64

func (b *byteSize) Type() string { return "SIZE" }

func (b *byteSize) String() string { return humanize.IBytes(uint64(*b)) }

func (b *byteSize) Set(s string) error {
	v, err := humanize.ParseBytes(s)
	if err != nil || v == 0 || v > math.MaxInt64 {
		return errors.New("it must be a size such as 512MiB")
	}
	*b = byteSize(v)
	return nil
}

// decodeFlags adds the flags of a command that reads image files.
func (a *app) decodeFlags(cmd *cobra.Command) {
	a.options.MaxFileSize = raster.DefaultMaxFileSize
	cmd.Flags().Var(&a.memory, "memory", "the most memory for the files being read; a larger one is read alone")
	cmd.Flags().Int64Var(&a.options.MaxPixels, "max-pixels", raster.DefaultMaxPixels, "refuse pictures with more pixels")
	cmd.Flags().Var((*byteSize)(&a.options.MaxFileSize), "max-file-size", "refuse larger files")
}
