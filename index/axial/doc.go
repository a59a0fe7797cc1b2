// Package axial implements axial projection (K. A. Kaabneh, "Indexing &
// Searching of Image Data in Multimedia Databases Using Axial Projection"): an
// image is indexed by its correlations with a few basis images.
//
// The paper ranks images by these coefficients alone. [Basis.Project] turns
// them into an upper bound on the correlation of two images, so that a search
// can skip most images and still be exact under any basis.
package axial
