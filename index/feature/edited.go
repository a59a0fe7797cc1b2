package feature

// editedSlack is how far below 1 the correlation of the best view may fall at
// Edited.
const editedSlack = 0.4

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

	from, to, correlation := bestGuess(a, b)
	if !within("edited: views", (1-correlation)/editedSlack) {
		return Match{}, false
	}
	fit := onto(from.view.x.centre, from.view.y.centre, from.view.x.length, from.view.y.length).inverse()
	w := borrowWorkspace()
	defer workspaces.Put(w)
	for i := range levels {
		var score float32
		if fit, score = w.align(i, from.sheet, to, fit); !within("edited: alignment", float64(score)) {
			return Match{}, false
		}
	}
	shared := newOverlap(from.sheet, to, fit)
	d := w.compareDetail(&shared)
	if !within("edited: detail", float64(d.score())) || !within("edited: colour", float64(shared.colourScore(&d))) {
		return Match{}, false
	}
	across := from.sheet.place().inverse().then(fit).then(to.place())
	m.Query, m.Stored = covered(across.inverse()), covered(across)
	return m, true
}

// bestGuess returns the best correlation of a view of a with a sheet of b, and
// a pair that has it or nearly so. Earlier views assume less, so they win close
// calls, as among the views that crop a flag along its stripes.
func bestGuess(a, b *picture) (from *guess, to *sheet, correlation float64) {
	guesses := a.allGuesses()
	correlation = -2
	toBeat := correlation
	for _, s := range b.allSheets() {
		for i := range guesses {
			c := Correlation(&guesses[i].signature, &s.row)
			if c > toBeat {
				from, to, toBeat = &guesses[i], s, c+0.02
			}
			correlation = max(correlation, c)
		}
	}
	return from, to, correlation
}

// covered returns the part of one raster on which m puts another, leaving out
// any slight turn.
func covered(m affine) Rect {
	x, y := m.apply(0.5, 0.5)
	edge := func(centre, length, way float32) float64 { return float64(clamp(centre+mul(length, way), 0, 1)) }
	return Rect{edge(x, m.xx, -0.5), edge(y, m.yy, -0.5), edge(x, m.xx, 0.5), edge(y, m.yy, 0.5)}
}
