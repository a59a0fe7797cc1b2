package feature

import "math"

// A pairing is a guess of one picture, laid on a sheet of another.
type pairing struct {
	guess *guess
	sheet int // its number among the other's rows

	// The highest correlation, and the lowest score, of any pairing that was tried.
	correlation, score float64
}

// closeCall is by how much a later view must beat an earlier one.
const closeCall = 0.02

// bestPairing returns a pairing with one of some signatures whose correlation is the
// best, or nearly so. Earlier views assume less, so they win close calls, as among the
// views that crop a flag along its stripes. Given the sheets of the signatures, it
// leaves out those that hide their picture.
func (p *picture) bestPairing(rows []Signature, sheets []*sheet) pairing {
	guesses := p.allGuesses()
	best := pairing{correlation: -2, score: math.Inf(1)}
	toBeat := best.correlation
	for sheet := range rows {
		if sheets != nil && sheets[sheet].ground.hides {
			continue
		}
		energy := rows[sheet].energy()
		for i := range guesses {
			g := &guesses[i]
			c := correlationOf(&g.signature, &rows[sheet], g.energy, energy)
			if c > toBeat {
				best.guess, best.sheet = g, sheet
				toBeat = c + closeCall
			}
			if c > best.correlation {
				best.correlation = c
			}
			score := (1 - c) / g.slack
			if score < best.score {
				best.score = score
			}
		}
	}
	return best
}
