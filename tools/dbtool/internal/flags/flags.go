// Package flags has the types of flags that take more than a plain value.
package flags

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

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/index/feature/builtin"
	"github.com/axialdb/axialdb/index/plan"
)

// A Threshold is a flag that takes a name or a number.
type Threshold float64

var namedThresholds = map[string]Threshold{"same": db.Same, "edited": db.Edited}

// Type names the value in help.
func (t *Threshold) Type() string { return "DISTANCE" }

func (t *Threshold) String() string {
	for name, value := range namedThresholds {
		if *t == value {
			return name
		}
	}
	return strconv.FormatFloat(float64(*t), 'g', -1, 64)
}

// Set parses the value.
func (t *Threshold) Set(s string) error {
	if named, ok := namedThresholds[s]; ok {
		*t = named
		return nil
	}
	v, err := strconv.ParseFloat(s, 64)
	if err != nil || !(v >= 0 && v <= 1) {
		return errors.New("it must be same, edited or a number from 0 to 1")
	}
	*t = Threshold(v)
	return nil
}

// Register adds the flag to a command.
func (t *Threshold) Register(cmd *cobra.Command) {
	cmd.Flags().Var(t, "threshold", "the largest distance accepted: same, edited or a number from 0 to 1")
	Complete(cmd, "threshold", []string{"same", "edited"})
}

// Complete gives a flag's values to the shell.
func Complete(cmd *cobra.Command, flag string, values []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// A Choice is a flag that takes one of some names.
type Choice struct {
	Value string
	among []string
}

// NewChoice starts at one of the names.
func NewChoice[S ~string](value S, among []S) Choice {
	c := Choice{Value: string(value)}
	for _, s := range among {
		c.among = append(c.among, string(s))
	}
	return c
}

// Type names the value in help.
func (c *Choice) Type() string { return "NAME" }

func (c *Choice) String() string { return c.Value }

// Set parses the value.
func (c *Choice) Set(s string) error {
	if !slices.Contains(c.among, s) {
		return fmt.Errorf("it must be %s", english.WordSeries(c.among, "or"))
	}
	c.Value = s
	return nil
}

// Register adds the flag to a command.
func (c *Choice) Register(cmd *cobra.Command, flag, usage string) {
	cmd.Flags().Var(c, flag, usage+": "+english.WordSeries(c.among, "or"))
	Complete(cmd, flag, c.among)
}

// Layers is a flag that takes one layer of a model each time that it is given.
type Layers db.Model

// Type names the value in help.
func (l *Layers) Type() string { return "LAYER" }

func (l *Layers) String() string { return "" }

// Set parses the value.
func (l *Layers) Set(s string) error {
	parts := strings.Split(s, ":")
	if err := CheckFeature(parts[0]); err != nil {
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

// Register adds the flag to a command.
func (l *Layers) Register(cmd *cobra.Command) {
	cmd.Flags().Var(l, "layer", "a layer of the model, as FEATURE:THRESHOLD[:WEIGHT], where 5% is the nearest 5% of the store; repeat it for more")
	starts := FeatureNames()
	for i := range starts {
		starts[i] += ":"
	}
	_ = cmd.RegisterFlagCompletionFunc("layer", cobra.FixedCompletions(starts, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
}

// A Size is a flag that takes "512MiB" and the like.
type Size int64

// Type names the value in help.
func (b *Size) Type() string { return "SIZE" }

func (b *Size) String() string { return humanize.IBytes(uint64(*b)) }

// Set parses the value.
func (b *Size) Set(s string) error {
	v, err := humanize.ParseBytes(s)
	if err != nil || v == 0 || v > math.MaxInt64 {
		return errors.New("it must be a size such as 512MiB")
	}
	*b = Size(v)
	return nil
}

// FeatureNames returns those of the built-in features.
func FeatureNames() (names []string) {
	for _, f := range builtin.All() {
		names = append(names, f.Name())
	}
	return names
}

// CheckFeature fails unless a name is one of them.
func CheckFeature(feature string) error {
	if !slices.Contains(FeatureNames(), feature) {
		return fmt.Errorf("unknown feature %q; there are %s", feature, strings.Join(FeatureNames(), ", "))
	}
	return nil
}
