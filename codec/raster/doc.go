// Package raster turns an image file into its canonical [Raster].
//
// It reads JPEG, PNG, GIF, WebP, BMP, TIFF and camera raw, and HEIC and AVIF in programs that
// import [github.com/axialdb/axialdb/codec/raster/heif]. The content decides the
// format, and decoders registered with package image play no part. A file gives
// the same raster on every processor. All functions are safe for concurrent use.
//
// Callers may rely on [Inspect], [Decode], [DecodeContext], [Limits], the errors and the
// fields of a [Raster]. Its samples may change when [Version] does. Views and the comparison
// of samples serve confirmation and thumbnails, and may change between releases.
package raster
