// Package backdrop says what a background can do to a translucent picture, for
// comparing it with a copy in a format that has no alpha.
package backdrop

// KeepsAlpha reports whether a format can hold a translucent pixel.
func KeepsAlpha(format string) bool { return format != "jpeg" && format != "gif" }

// NearlyOpaque reports whether a fiftieth at most of the background shows through
// a plane of alpha.
func NearlyOpaque(alpha []uint8) bool {
	showing := 0
	for _, a := range alpha {
		showing += 255 - int(a)
	}
	return 50*showing <= 255*len(alpha)
}

// Behind returns the nearest to want that some background can make of a
// premultiplied sample of luminance, or of chroma.
func Behind(sample, want, alpha uint8, chroma bool) uint8 {
	least, gap := int(sample), 255-int(alpha)
	if chroma {
		least -= gap / 2
	}
	return uint8(min(max(int(want), least), least+gap))
}
