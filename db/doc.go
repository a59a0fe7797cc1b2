// Package db is an embedded image database. It stores images under keys and
// finds their copies, resized, re-encoded, cropped or retouched, inside
// serializable transactions.
//
// Open a store, [DB.Decode] a file outside any transaction, and then search and
// write within [DB.View] or [DB.Update]. A search counts as a read, so of two
// simultaneous "put unless something similar is stored", only one puts.
//
// Every search is exact: it returns what comparing the query with each stored
// image would. A commit is on disk when Update returns, and damage to the files
// is reported as [ErrCorrupt], never as data or as "not found".
//
// JPEG, PNG, GIF, WebP, BMP and TIFF are read by default. For HEIC and AVIF too:
//
//	import _ "github.com/axialdb/axialdb/codec/raster/heif"
package db
