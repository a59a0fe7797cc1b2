package axial

import "image"

func (t *trainer) blocking() ([]vector, error) {
	var rows []vector
	for _, block := range divide(image.Rect(0, 0, t.side, t.side), t.Size) {
		row := make(vector, t.side*t.side)
		for y := block.Min.Y; y < block.Max.Y; y++ {
			for x := block.Min.X; x < block.Max.X; x++ {
				row[y*t.side+x] = 1
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// divide tiles r, which has at least n pixels, with n blocks of similar shape
// and area, by halving its longer side.
func divide(r image.Rectangle, n int) []image.Rectangle {
	if n == 1 {
		return []image.Rectangle{r}
	}
	first, second := r, r
	if r.Dx() > r.Dy() {
		first.Max.X = r.Min.X + r.Dx()/2
		second.Min.X = first.Max.X
	} else {
		first.Max.Y = r.Min.Y + r.Dy()/2
		second.Min.Y = first.Max.Y
	}
	whole := r.Dx() * r.Dy()
	share := (n*first.Dx()*first.Dy() + whole/2) / whole
	return append(divide(first, share), divide(second, n-share)...)
}
