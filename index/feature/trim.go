package feature

import "image"

const (
	borderNoise = 6         // how far a border's samples stray from its shade
	leastBorder = side / 12 // the views cover borders that add up to less
	leastInside = side / 4
)

// trim returns the part of a plane inside its border: on each side, the lines
// of one shade. It takes only the outermost shade, so that a picture with a
// border added is trimmed to the picture as it was.
func trim(luma *[side * side]uint8) image.Rectangle {
	// The outer stripes of a flag between bars are no border, so if nothing is
	// left inside all four sides, try two.
	for _, sides := range [...]struct{ rows, columns bool }{{true, true}, {true, false}, {false, true}} {
		in := wholeRaster
		for range 2 { // a border at the sides may stop short of one above and below
			if sides.rows && !in.Empty() {
				in.Min.Y, in.Max.Y = rowsOf(luma, in).inside(in.Min.Y, in.Max.Y)
			}
			if sides.columns && !in.Empty() {
				in.Min.X, in.Max.X = lines{luma[in.Min.Y*side:], 1, side, in.Dy()}.inside(in.Min.X, in.Max.X)
			}
		}
		switch least, middle := min(in.Dx(), in.Dy()), in.Inset(3); {
		case side-least < leastBorder:
			return wholeRaster
		case least >= leastInside && rowsOf(luma, middle).depth(middle.Min.Y, 1, middle.Dy()) < middle.Dy():
			return in // and it is not of one shade, as the middle stripe of a flag is
		}
	}
	return wholeRaster
}

// clearOfBorder leaves out one more line on each trimmed side, as softening has
// brought some of the border into it.
func clearOfBorder(frame image.Rectangle) image.Rectangle {
	for _, first := range [...]*int{&frame.Min.X, &frame.Min.Y} {
		if *first > 0 {
			*first++
		}
	}
	for _, end := range [...]*int{&frame.Max.X, &frame.Max.Y} {
		if *end < side {
			*end--
		}
	}
	return frame
}

// lines are the same part of each row of a plane, or of each column.
type lines struct {
	samples       []uint8
	across, along int // from line to line, and from sample to sample
	length        int
}

func rowsOf(luma *[side * side]uint8, part image.Rectangle) lines {
	return lines{luma[part.Min.X:], side, 1, part.Dx()}
}

func (l lines) shade(line int) int { return int(l.samples[line*l.across+l.length/2*l.along]) }

// strays counts, up to most, the samples of a line that are not of a shade.
func (l lines) strays(line, shade, most int) (n int) {
	for i := 0; i < l.length && n < most; i++ {
		if d := int(l.samples[line*l.across+i*l.along]) - shade; d < -borderNoise || d > borderNoise {
			n++
		}
	}
	return n
}

// depth counts the lines of one shade from the first on. It includes the line
// where they end, which is a blend.
func (l lines) depth(first, inwards, most int) int {
	shade := l.shade(first)
	for depth := range most {
		if l.strays(first+depth*inwards, shade, 1) > 0 {
			return depth + min(depth, 1)
		}
	}
	return most
}

// inside narrows a range of lines by the border at each end that is still at the edge.
func (l lines) inside(from, to int) (int, int) {
	if from == 0 {
		from = l.depth(0, 1, side)
	}
	if to == side {
		to -= l.depth(side-1, -1, side)
	}
	return l.withinWriting(from, to)
}

// withinWriting narrows a range of lines to a picture that blank lines set apart from
// writing, as in a screenshot or under a headline. The picture is the longest run
// without a blank line, and must begin all along a line, unlike an object on white.
func (l lines) withinWriting(from, to int) (int, int) {
	first, end, start := from, from, from // of the longest run, and of this one
	written := [2]int{to, from - 1}       // the first and last lines that are not blank
	for line := from; line < to; line++ {
		if l.strays(line, l.shade(line), 1) == 0 {
			continue
		}
		if written[1] < line-1 {
			start = line
		}
		if written[0], written[1] = min(written[0], line), line; line+1-start > end-first {
			first, end = start, line+1
		}
	}
	if end-first < leastInside+2 {
		return from, to
	}
	// More than half of the line, or the canton of a flag would count.
	edge := func(blank, inner int) bool { return l.strays(inner, l.shade(blank), l.length) >= l.length*3/5 }
	if written[0] < first && edge(first-1, first+1) {
		from = first + 1
	}
	if written[1] >= end && edge(end, end-2) {
		to = end - 1
	}
	return from, to
}
