package canvas

import "image"

// An Orientation says how to turn a stored picture upright: first transpose it
// or not, then mirror the result. The zero value leaves it as it is.
type Orientation struct{ Transpose, FlipX, FlipY bool }

// FromEXIF returns the orientation that EXIF numbers n. Viewers ignore numbers
// outside 1 to 8, and so does FromEXIF.
func FromEXIF(n int) Orientation {
	if n < 1 || n > 8 {
		return Orientation{}
	}
	return Orientation{
		Transpose: n >= 5,
		FlipX:     n == 2 || n == 3 || n == 6 || n == 7,
		FlipY:     n == 3 || n == 4 || n == 7 || n == 8,
	}
}

// Size turns a stored size into an upright one, or the reverse.
func (o Orientation) Size(width, height int) (int, int) {
	if o.Transpose {
		return height, width
	}
	return width, height
}

// stored returns where a part of an upright picture of the given size is stored.
func (o Orientation) stored(part image.Rectangle, width, height int) image.Rectangle {
	if o.FlipX {
		part.Min.X, part.Max.X = width-part.Max.X, width-part.Min.X
	}
	if o.FlipY {
		part.Min.Y, part.Max.Y = height-part.Max.Y, height-part.Min.Y
	}
	if o.Transpose {
		return image.Rect(part.Min.Y, part.Min.X, part.Max.Y, part.Max.X)
	}
	return part
}

// A Walk says where each stored pixel goes in an upright plane: stored pixel (x, y)
// is at Start + x*Across + y*Down.
type Walk struct{ Start, Across, Down int }

// Walk returns the stored pixels that make up a part of an upright picture of the given
// size, and where they go in a plane that holds just that part. The walk counts from
// the first of them.
func (o Orientation) Walk(part image.Rectangle, width, height int) (image.Rectangle, Walk) {
	w := Walk{Across: 1, Down: part.Dx()}
	if o.FlipX {
		w.Start, w.Across = part.Dx()-1, -w.Across
	}
	if o.FlipY {
		w.Start, w.Down = w.Start+(part.Dy()-1)*part.Dx(), -w.Down
	}
	if o.Transpose {
		w.Across, w.Down = w.Down, w.Across
	}
	return o.stored(part, width, height), w
}

// apply writes the stored plane src upright into dst, which is width by height.
func (o Orientation) apply(dst, src []uint8, width, height int) {
	if o == (Orientation{}) {
		copy(dst, src)
		return
	}
	start, dx, dy := 0, 1, width
	if o.Transpose {
		dx, dy = height, 1
	}
	if o.FlipX {
		start, dx = start+dx*(width-1), -dx
	}
	if o.FlipY {
		start, dy = start+dy*(height-1), -dy
	}
	for y := range height {
		row, at := dst[y*width:][:width], start+y*dy
		for x := range row {
			row[x] = src[at]
			at += dx
		}
	}
}
