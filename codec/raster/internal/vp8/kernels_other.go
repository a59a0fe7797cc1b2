//go:build (!amd64 && !arm64) || purego

package vp8

func transform(s *strip)                                 { transformGo(s) }
func addStrip(dst *rows, s *strip)                       { addStripGo(dst, s) }
func subblock(w *surround, residuals *block, mode uint8) { subblockGo(w, residuals, mode) }
