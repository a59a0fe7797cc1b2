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

// progressiveDC reads the upper bits of a block's mean, or one more bit.
func (r *reader) progressiveDC(sc *scan, p *part, dc *int16) bool {
	if sc.refines {
		*dc |= r.bit() << sc.shift
		return true
	}
	ok := r.difference(p)
	*dc = p.predictor << sc.shift
	return ok
}

// firstAC reads the upper bits of a band. Bit k of nonzero marks coefficient k.
func (r *reader) firstAC(sc *scan, ac *table, b *block, nonzero *uint64) bool {
	if sc.emptyBlocks > 0 {
		sc.emptyBlocks--
		return true
	}
	for k := sc.from; k <= sc.to; k++ {
		s, window := r.symbol(ac)
		if s.run() == runEnd {
			sc.emptyBlocks = s.mask() + s.number(window)
			break
		}
		if k += s.run(); k > sc.to {
			return false
		}
		if s.mask() != 0 {
			b[zigzag[k&63]&63] = int16(s.value(window)) << (sc.shift & 15)
			*nonzero |= 1 << (k & 63)
		}
	}
	return true
}

// refineAC reads one more bit of a band. Runs count only coefficients that are
// still zero; each of the others that is passed takes a correction bit.
func (r *reader) refineAC(sc *scan, ac *table, b *block, nonzero *uint64) bool {
	band := uint64(2)<<sc.to - uint64(1)<<sc.from
	known, zeros := *nonzero&band, ^*nonzero&band
	if sc.emptyBlocks > 0 {
		sc.emptyBlocks--
		r.correct(b, known, sc.shift)
		return true
	}
	for known|zeros != 0 {
		s, window := r.symbol(ac)
		if s.run() == runEnd {
			sc.emptyBlocks = s.mask() + s.number(window)
			r.correct(b, known, sc.shift)
			break
		}
		for range s.run() {
			zeros &= zeros - 1
		}
		if zeros == 0 || s.mask() > 1 {
			return false
		}
		k := bits.TrailingZeros64(zeros) & 63
		if passed := known & (1<<k - 1); passed != 0 {
			r.correct(b, passed, sc.shift)
			known &^= passed
		}
		zeros &= zeros - 1
		b[zigzag[k]&63] = int16(s.value(window)) << (sc.shift & 15)
		*nonzero |= uint64(s.mask()) << k
	}
	return true
}

// correct adds one bit to the magnitude of each coefficient in the set.
func (r *reader) correct(b *block, set uint64, shift uint8) {
	c := r.cursor
	for ; set != 0; set &= set - 1 {
		if c.held == 0 {
			c = c.refill(r.data)
		}
		v := &b[zigzag[bits.TrailingZeros64(set)&63]&63]
		*v += int16(int64(c.window)>>63) & ((*v>>15 | 1) << (shift & 15))
		c = c.drop(1)
	}
	r.cursor = c
}
