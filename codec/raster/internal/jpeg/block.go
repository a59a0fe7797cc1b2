package jpeg

import "math/bits"

// A block holds quantised coefficients, row by row.
type block = [64]int16

// zigzag maps the order of coefficients in the file to their place in a block.
var zigzag = func() (order [64]uint8) {
	k := 0
	for diagonal := range 15 {
		for i := range diagonal + 1 {
			row, column := i, diagonal-i
			if diagonal%2 == 0 {
				row, column = column, row
			}
			if row < 8 && column < 8 {
				order[k] = uint8(8*row + column)
				k++
			}
		}
	}
	return order
}()

// Each function below reads one block's share of a scan, and reports whether the
// codes were valid.

// difference adds the next difference to the mean that p predicts.
func (r *reader) difference(p *part) bool {
	c := r.refill(r.data)
	s := p.dc.lookup(c.window)
	p.predictor += int16(s.value(c.window))
	r.cursor = c.drop(s.length())
	return s != invalid
}

// sequentialACGo reads the coefficients after the mean into b, which must be zero.
// It follows difference: one symbol after a refill leaves enough bits for the
// next lookup, which therefore need not wait for its own refill.
func sequentialACGo(r *reader, ac *table, b *block) bool {
	c, data := r.cursor, r.data
	for k := uint(1); k < 64; k++ {
		s := ac.lookup(c.window)
		c = c.refill(data)
		window := c.window
		c = c.drop(s.length())
		if k += uint(s.run()); k >= 64 {
			r.cursor = c
			return k >= runEnd
		}
		b[zigzag[k]&63] = int16(s.value(window))
	}
	r.cursor = c
	return true
}

// skipAC is sequentialACGo without the coefficients, several symbols at a time.
func skipAC(r *reader, ac *table) bool {
	c, data := r.cursor, r.data
	for k := 1; ; {
		skip := uint(ac.skip[c.window>>(64-skipBits)])
		c = c.refill(data)
		after := k + int(skip>>8)
		if after < 64 {
			k, c = after, c.drop(skip&255)
			continue
		}
		if after&runInvalid == 0 {
			r.cursor = c.drop(skip & 255)
			return true
		}
		// The code is long, or the block fills up part-way through these bits.
		s := ac.lookup(c.window)
		if k, c = k+s.run()+1, c.drop(s.length()); k >= 64 {
			r.cursor = c
			return k == 64 || k > runEnd
		}
	}
}

// firstAC reads the upper bits of a band. Bit k of nonzero marks coefficient k.
func (r *reader) firstAC(sc *scan, ac *table, b *block, nonzero *uint64) bool {
	c := r.cursor
	for k := sc.from; k <= sc.to; k++ {
		c = c.refill(r.data)
		window, s := c.window, ac.lookup(c.window)
		c = c.drop(s.length())
		if k += s.run(); k > sc.to {
			r.cursor, sc.emptyBlocks = c, s.mask()+s.number(window)
			return s.run() == runEnd
		}
		b[zigzag[k&63]&63] = int16(s.value(window)) << (sc.shift & 15)
		*nonzero |= uint64(s.mask()&1) << (k & 63)
	}
	r.cursor = c
	return true
}

// refineAC reads one more bit of a band. Runs count only coefficients that are
// still zero; each of the others that is passed takes a correction bit.
func (r *reader) refineAC(sc *scan, ac *table, b *block, nonzero *uint64) bool {
	known, zeros := *nonzero&sc.band, ^*nonzero&sc.band
	step := int16(1) << (sc.shift & 15)
	for known|zeros != 0 {
		c := r.refill(r.data)
		s := ac.lookup(c.window)
		r.cursor = c.drop(s.length())
		number := s.number(c.window)
		if s.run() == runEnd {
			sc.emptyBlocks = s.mask() + number
			r.correct(b, known, step)
			break
		}
		for range s.run() {
			zeros &= zeros - 1
		}
		if zeros == 0 || s.mask() > 1 {
			return false
		}
		next := zeros & -zeros
		zeros ^= next
		b[zigzag[bits.TrailingZeros64(next)&63]&63] = int16(2*number-s.mask()) * step
		*nonzero |= next * uint64(s.mask())
		if passed := known & (next - 1); passed != 0 {
			known ^= passed
			r.correct(b, passed, step)
		}
	}
	return true
}

// correct reads whether to add step to the magnitude of each coefficient in the set.
func (r *reader) correct(b *block, set uint64, step int16) {
	c := r.cursor
	for ; set != 0; set &= set - 1 {
		if c.held == 0 {
			c = c.refill(r.data)
		}
		v := &b[zigzag[bits.TrailingZeros64(set)&63]&63]
		*v += int16(int64(c.window)>>63) & ((*v>>15 | 1) * step)
		c = c.drop(1)
	}
	r.cursor = c
}
