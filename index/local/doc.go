// Package local finds pictures that share only a part: a heavy crop, one cell of a
// collage, a copy at any angle. docs/partial.md describes the method and its figures.
//
// Whether a [Query] matches a stored picture is decided in three steps, and depends
// on the two pictures alone. It is the same on every CPU.
//
//  1. A feature of each is a pair if they have one word and near codes.
//  2. The stored picture is a [Candidate] if enough pairs agree on one transform.
//  3. It is a [Match] if its raster agrees with the query, laid over it by that transform.
//
// [Lists] take the first two steps for many stored pictures at once, with exactly the
// result of [Query.Candidate] for each.
//
// The package serves package db and the benchmarks. Other callers may not rely on it.
package local
