// Package feature measures how far one picture is from being a copy of another.
package feature

// Version changes whenever a signature or a distance does, so that a store
// knows to derive them again from its rasters.
const Version = 1

// The calibrated thresholds of the distance.
const (
	// Same accepts one picture, re-encoded or resized.
	Same = 0.05
	// Edited also accepts crops, frames, overlays and changes of tone.
	Edited = 0.25
)
