// Package raster turns an image file into its canonical [Raster].
//
// It reads JPEG, PNG, GIF, WebP, BMP and TIFF, and HEIC and AVIF in programs that
// import [github.com/axialdb/axialdb/codec/raster/heif]. The content decides the
// format, and decoders registered with package image play no part. A file gives
// the same raster on every processor. All functions are safe for concurrent use.
package raster
