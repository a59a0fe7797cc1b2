package raster

// Version is raised whenever a file may give another Raster than it did before.
const Version = 2

// The sides of a Raster's planes, in samples.
const (
	Side       = 96
	ChromaSide = Side / 2
)

// A Raster is the canonical form of a picture: upright, and area-averaged to a
// square whatever its shape. Every built-in feature is computed from it, so it
// is all that a store needs to keep of an image.
//
// The planes are sRGB as full-range BT.601 (as in JPEG), row by row, and premultiplied
// by alpha: they show the picture flattened on black. Flattened on white, a
// sample's luminance is Y + 255 - Alpha and its chroma is unchanged.
//
// A Raster is not modified once it is built.
type Raster struct {
	Facts
	Y      [Side * Side]uint8
	Cb, Cr [ChromaSide * ChromaSide]uint8
	Alpha  *[Side * Side]uint8 // nil if the picture is opaque
}

// Facts are what averaging destroys.
type Facts struct {
	// Version is the Version of the code that made the raster. In a raster of
	// version 1, Coding is zero and Stretched is false.
	Version int

	Format        string   // "jpeg", "png", "gif", "webp", "bmp", "tiff", "heic", "avif" or "raw"
	Width, Height int      // of the upright picture, in pixels
	Hash          [32]byte // SHA-256 of the file
	Coding

	// Stretched says that the samples lie where a screen cannot show them, as in a
	// mask of 0 and 1 or a map of heights, and that the planes show them spread
	// from black to white.
	Stretched bool

	// Colours and Shades tell flat graphics (a handful) from photos (hundreds of
	// colours, over a hundred shades). They are counted on a 48x48 grid of points
	// taken before averaging and flattened on white: the fewest colours (Y, Cb
	// and Cr in steps of 8) and the fewest luminances (of 256) that account for
	// 95% of the points. Leaving out the rarest keeps smoothed edges and
	// compression noise from counting. Both are at least 1.
	Colours, Shades int

	// Frames is 1 for a still picture. LaterFrames is a digest of all frames, pages
	// or further pictures after the first, and zero for a still picture. It covers them as they
	// are coded, so it survives a change of metadata or speed but not re-encoding.
	Frames      int
	LaterFrames [16]byte
}

// A Coding says how a file holds its picture.
type Coding struct {
	Lossless bool // the file gives back exactly the samples that were saved
	Depth    int  // bits in a sample; 8 for a palette
	Raw      bool // the file is a camera's raw data, and the picture is its preview

	// Space identifies the colour space of the samples. It is zero for sRGB, which
	// a file without a usable profile is taken to be. Files with one Space show
	// equal samples as equal colours.
	Space uint64
	// WideGamut says that the colour space holds colours well outside sRGB.
	WideGamut bool
}
