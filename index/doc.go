// Package index searches images in memory, exactly.
//
// [Columns] find the images that have a signature close to a probe: a vectorised
// scan of quantised axial coefficients bounds every correlation, and only the
// few rows that pass are compared in full. A [Table] runs the layers of a query
// model over the values of features, and bounds a cosine distance in the same way.
//
// Both are immutable, so a search needs no lock and never waits. A change makes
// a new version, which shares all but the segments that it touches.
package index

import "github.com/axialdb/axialdb/index/internal/kernel"

// Kernel names the machine code that scans on this CPU.
func Kernel() string { return kernel.Name() }
