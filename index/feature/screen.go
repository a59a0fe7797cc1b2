package feature

// A Screen applies, to a stored picture that a probe has found, the further layers of
// the distance that need only its rows. It spares reading and aligning the rasters of
// pictures that merely share the query's layout. It is safe for concurrent use.
type Screen struct {
	query     *picture
	threshold float64
}

// Admits is false only if [Query.Compare] would refuse the picture whose [Signatures]
// are given, in the orientation and at the threshold of the probe. A nil Screen admits
// every picture.
func (s *Screen) Admits(rows []Signature) bool {
	signatures, g := splitRows(rows)
	if s == nil || g == nil {
		return true
	}
	p := s.query
	if Same*sameGrainScore(p.ownGrain(), g) <= min(s.threshold, Same) && Correlation(&p.plain.row, &signatures[0]) >= p.sameFloor(s.threshold) {
		return true
	}
	if s.threshold <= Same {
		return false
	}
	paired := p.bestPairing(signatures, nil)
	if editedDistance(paired.score) > s.threshold {
		return false
	}
	placed, ok := p.placeGrain(g, paired)
	return !ok || editedDistance(float64(placed.score(p, g, paired.correlation))) <= s.threshold
}
