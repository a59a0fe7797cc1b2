package feature

// An affine map takes a point of one plane to a point of another.
type affine struct{ xx, xy, x, yx, yy, y float32 }

func (m affine) apply(x, y float32) (float32, float32) {
	return dot(m.xx, x, m.xy, y) + m.x, dot(m.yx, x, m.yy, y) + m.y
}

// then returns the map that applies m and then n.
func (m affine) then(n affine) affine {
	x, y := n.apply(m.x, m.y)
	return affine{
		dot(n.xx, m.xx, n.xy, m.yx), dot(n.xx, m.xy, n.xy, m.yy), x,
		dot(n.yx, m.xx, n.yy, m.yx), dot(n.yx, m.xy, n.yy, m.yy), y,
	}
}

// plus returns the map that moves a point as m does, and then by n of that point.
func (m affine) plus(n affine) affine {
	return affine{m.xx + n.xx, m.xy + n.xy, m.x + n.x, m.yx + n.yx, m.yy + n.yy, m.y + n.y}
}

// inverse needs a map that flattens nothing.
func (m affine) inverse() affine {
	det := dot(m.xx, m.yy, -m.xy, m.yx)
	inv := affine{xx: m.yy / det, xy: -m.xy / det, yx: -m.yx / det, yy: m.xx / det}
	inv.x, inv.y = inv.apply(-m.x, -m.y)
	return inv
}

// onto maps a sheet, which spans -0.5 to 0.5, to the given place.
func onto(centreX, centreY, width, height float32) affine {
	return affine{xx: width, x: centreX, yy: height, y: centreY}
}

// plausible reports whether an edit could move a sheet as m does. Such a map
// has an inverse.
func (m affine) plausible() bool {
	return min(m.xx, m.yy) > 0.4 && max(m.xx, m.yy) < 2.5 && max(abs(m.xy), abs(m.yx)) < 0.35 && max(abs(m.x), abs(m.y)) < 0.5
}
