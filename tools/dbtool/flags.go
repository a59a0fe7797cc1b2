package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/index/plan"
)

// A threshold is a flag that takes a name or a number.
type threshold float64

var namedThresholds = map[string]threshold{"same": db.Same, "edited": db.Edited}

func (t *threshold) Type() string { return "DISTANCE" }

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
	cmd.Flags().Var(t, "threshold", "the largest distance accepted: same, edited or a number from 0 to 1")
	complete(cmd, "threshold", []string{"same", "edited"})
}

func complete(cmd *cobra.Command, flag string, values []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// A choice is a flag that takes one of some names.
type choice struct {
	value string
	among []string
}

func newChoice[S ~string](value S, among []S) choice {
	c := choice{value: string(value)}
	for _, s := range among {
		c.among = append(c.among, string(s))
	}
	return c
}

func (c *choice) Type() string { return "NAME" }

func (c *choice) String() string { return c.value }

func (c *choice) Set(s string) error {
	if !slices.Contains(c.among, s) {
		return fmt.Errorf("it must be %s", english.WordSeries(c.among, "or"))
	}
	c.value = s
	return nil
}

func (c *choice) register(cmd *cobra.Command, flag, usage string) {
	cmd.Flags().Var(c, flag, usage+": "+english.WordSeries(c.among, "or"))
	complete(cmd, flag, c.among)
}

// layers is a flag that takes one layer of a model each time that it is given.
type layers db.Model

func (l *layers) Type() string { return "LAYER" }

func (l *layers) String() string { return "" }

func (l *layers) Set(s string) error {
	parts := strings.Split(s, ":")
	if err := checkFeature(parts[0]); err != nil {
		return err
	}
	if len(parts) < 2 || len(parts) > 3 {
		return errors.New("it must be FEATURE:THRESHOLD or FEATURE:THRESHOLD:WEIGHT")
	}
	layer := db.Layer{Feature: parts[0]}
	number, isShare := strings.CutSuffix(parts[1], "%")
	within, err := strconv.ParseFloat(number, 64)
	switch {
	case err == nil && isShare && within > 0 && within <= 100:
		layer.Share = within / 100
	case err == nil && !isShare && within >= 0 && within <= 1:
		layer.Threshold = within
	default:
		return errors.New("the threshold must be a number from 0 to 1, or a share of the store such as 5%")
	}
	weight, err := strconv.ParseFloat(append(parts, "1")[2], 64)
	if err != nil || !(weight >= 0 && weight <= math.MaxFloat32) {
		return errors.New("the weight must be a finite number, 0 or more")
	}
	if len(*l) == plan.MaxLayers {
		return fmt.Errorf("a model can have %d layers", plan.MaxLayers)
	}
	layer.Weight = weight
	*l = append(*l, layer)
	return nil
}

func (l *layers) register(cmd *cobra.Command) {
	cmd.Flags().Var(l, "layer", "a layer of the model, as FEATURE:THRESHOLD[:WEIGHT], where 5% is the nearest 5% of the store; repeat it for more")
	starts := featureNames()
	for i := range starts {
		starts[i] += ":"
	}
	_ = cmd.RegisterFlagCompletionFunc("layer", cobra.FixedCompletions(starts, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
}

func (a *app) nullFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVarP(&a.Null, "null", "0", false, usage)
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
	cmd.Flags().Int64Var(&a.options.MaxPixels, "max-pixels", raster.DefaultMaxPixels, "refuse pictures of more than `N` pixels")
	cmd.Flags().Var((*byteSize)(&a.options.MaxFileSize), "max-file-size", "refuse larger files")
}

func (a *app) htmlFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.html, "html", "", "also write a page that shows the pictures to `FILE`")
	_ = cmd.MarkFlagFilename("html", "html")
}

func (a *app) excludeFlag(cmd *cobra.Command) {
	cmd.Flags().Var(&a.exclude, "exclude", "pass over files and folders that match, such as '*.png' or 'scans/old'; repeat it for more")
}
