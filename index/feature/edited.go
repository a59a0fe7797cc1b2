package feature

// editedDistance puts a score on the scale that runs from just above Same,
// through Edited at a score of 1, to 1.
func editedDistance(score float64) float64 {
	return min(Same+float64((Edited-Same)*max(score, 0.01)), 1)
}

// editedScore is the highest score within a distance that is below 1.
func editedScore(distance float64) float64 { return (distance - Same) / (Edited - Same) }

// measureEdited finds where b lies on a, and scores them by the worst of its
// layers. The cheap layers come first, and it stops once past threshold.
func measureEdited(a, b *picture, threshold float64, t *trace) (Match, bool) {
	var m Match
	within := func(layer string, score float64) bool {
		t.note(layer, editedDistance(score))
		m.Distance = max(m.Distance, editedDistance(score))
		return m.Distance <= threshold
	}

	// Blank is no evidence, so a sheet whose background hides the picture does not count.
	sheets := b.allSheets()
	signatures, g := splitRows(b.allRows())
	paired := a.bestPairing(signatures, sheets)
	if !within("edited: views", paired.score) {
		return Match{}, false
	}
	from, to := paired.guess, sheets[paired.sheet]
	fit, firstLevel := from.fit(), 0

	// A Screen cannot know which sheets are hidden, and must come to the same score.
	screened := paired
	if b.onWhite.hides {
		screened = a.bestPairing(signatures, nil)
	}
	placed, hasGrains := a.placeGrain(g, screened)
	if hasGrains && !within("edited: grain", float64(placed.score(a, g, screened.correlation))) {
		return Match{}, false
	}
	if hasGrains && placed.sure() && placed.between(from.sheet, to).plausible() {
		fit, firstLevel = placed.between(from.sheet, to), len(levels)-1
	}

	w := borrowWorkspace()
	defer workspaces.Put(w)
	for i := firstLevel; i < len(levels); i++ {
		var score float32
		fit, score = w.align(i, from.sheet, to, fit)
		if !within("edited: alignment", float64(score)) {
			return Match{}, false
		}
	}

	shared := newOverlap(from.sheet, to, fit)
	shared.chooseGrounds(a, b)
	d := w.compareDetail(&shared)
	c := w.compareContent()
	detailScore := d.score()
	if hasGrains && bothDesigned(a.ownGrain(), g) {
		detailScore = min(detailScore, c.proofScore())
	}
	if !within("edited: detail", float64(detailScore)) ||
		!within("edited: layout", float64(c.layoutScore(&d))) ||
		!within("edited: colour", float64(shared.colourScore(&d))) {
		return Match{}, false
	}
	across := from.sheet.place().inverse().then(fit).then(to.place())
	m.Query, m.Stored = covered(across.inverse()), covered(across)
	return m, true
}

// covered returns the part of one raster on which m puts another, leaving out
// any slight turn.
func covered(m affine) Rect {
	x, y := m.apply(0.5, 0.5)
	edge := func(centre, length, way float32) float64 { return float64(clamp(centre+mul(length, way), 0, 1)) }
	return Rect{edge(x, m.xx, -0.5), edge(y, m.yy, -0.5), edge(x, m.xx, 0.5), edge(y, m.yy, 0.5)}
}
