// Package feature measures how far one picture is from being a copy of another,
// and defines the features that a query model can use.
//
// The copy distance runs from 0 to 1. It is symmetric, depends on two rasters
// alone, and is the same on every CPU. It is the worst of several layers, of
// which the first is the correlation of two signatures. So an index that keeps
// each picture's [Signatures] and searches them with [Query.Probes] finds every
// picture that [Query.Compare] accepts. docs/distance.md describes the layers.
//
// Callers may rely on the names that package db and its docs show: [Same], [Edited],
// [Orientation], [Rect] and [Feature]. The rest serves the index and the tools, and may
// change in any release, as may the distance between two given pictures.
package feature

// Version changes whenever a signature or a distance does, so that a store
// knows to derive them again from its rasters.
const Version = 2

// The calibrated thresholds of the distance.
const (
	// Same accepts one picture, re-encoded or resized.
	Same = 0.05
	// Edited also accepts crops, frames, overlays and changes of tone.
	Edited = 0.25
)
