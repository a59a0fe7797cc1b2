package feature

import (
	"image"
	"math"
	"sync"
)

// An atlas has the tile about every sample of a picture, with the cells as far apart
// as those of another picture would lie on it. So trying a tile of that picture in
// some place takes one comparison of words.
type atlas struct {
	scale image.Point // in steps of 1/scaleSteps
	tiles [side][side]tile
}

// The scales of atlases are so close that no cell of a tile is a sample out of place.
// Beyond the least and the most, the twists of two pictures are too unlike.
const (
	scaleSteps            = 15
	leastScale, mostScale = 0.65, 1.55
)

// atlasReach bounds how far a cell lies from the middle of its tile, in samples.
const atlasReach = 16

// atlases are those of one picture, each drawn when it is first needed.
type atlases struct {
	drawnMu sync.Mutex // guards drawn
	drawn   []*atlas   // beyond its length are spares from earlier use
}

// mostAtlases holds what a query keeps to under a megabyte, whatever it meets.
const mostAtlases = 12

var spareAtlases = sync.Pool{New: func() any { return new(atlas) }}

// placeNear places a grain on p, near a map from its samples to those of p.
func (p *picture) placeNear(g *grain, start affine) placement {
	scale := image.Pt(nearest(mul(start.xx, scaleSteps)), nearest(mul(start.yy, scaleSteps)))
	a := p.keptAtlas(scale)
	if a == nil {
		a = spareAtlases.Get().(*atlas)
		defer spareAtlases.Put(a)
		a.draw(p.grainGround(), p.mark, scale)
	}
	return a.place(g, start)
}

// keptAtlas returns the one for a scale, or nil if there is no room for it.
func (p *picture) keptAtlas(scale image.Point) *atlas {
	all := &p.atlases
	all.drawnMu.Lock()
	defer all.drawnMu.Unlock()
	for _, a := range all.drawn {
		if a.scale == scale {
			return a
		}
	}
	if len(all.drawn) == mostAtlases {
		return nil
	}
	var a *atlas
	all.drawn, a = extend(all.drawn)
	a.draw(p.grainGround(), p.mark, scale)
	return a
}

// nearest rounds a number that is above -1024.
func nearest(v float32) int { return int(v+1024.5) - 1024 }

func (a *atlas) draw(from *ground, mark int32, scale image.Point) {
	a.scale = scale
	offset := func(samples, scale int) int {
		return atlasReach + int(math.Round(float64(samples*scale)/scaleSteps))
	}
	var across [tileColumns]int
	for column := range across {
		across[column] = offset(column*cellPitch-middleX, a.scale.X)
	}
	w := borrowWorkspace()
	defer workspaces.Put(w)

	// First one row of a tile about each sample. The rows near the edges stay blank.
	var twists [side]int32
	var cells [side + 2*atlasReach]tile
	for y := twistRim; y < side-twistRim; y++ {
		from.twists(&twists, y)
		for x, twist := range &twists {
			cells[atlasReach+x] = cellOf(twist, mark)
		}
		at := func(column int) *[side]tile { return (*[side]tile)(cells[across[column]:]) }
		c0, c1, c2, c3, c4, c5 := at(0), at(1), at(2), at(3), at(4), at(5)
		out := &w.tileRows[atlasReach+y]
		for x := range out {
			out[x] = c0[x] | c1[x]<<1 | c2[x]<<2 | c3[x]<<3 | c4[x]<<4 | c5[x]<<5
		}
	}

	var down [tileRows]int
	for row := range down {
		down[row] = offset(row*cellPitch-middleY, a.scale.Y)
	}
	for y := range a.tiles {
		at := func(row int) *[side]tile { return &w.tileRows[y+down[row]] }
		r0, r1, r2, r3, r4 := at(0), at(1), at(2), at(3), at(4)
		out := &a.tiles[y]
		for x := range out {
			const n = tileColumns
			out[x] = r0[x] | r1[x]<<n | r2[x]<<(2*n) | r3[x]<<(3*n) | r4[x]<<(4*n)
		}
	}
}

// A tile is looked for this many samples each way from where it is expected, which is
// about as far as the nearest view can be from a crop.
const (
	searchReach = 6
	searchSide  = 2*searchReach + 1
)

// searchCosts orders the places of a search, so that the nearest to its middle wins a
// tie. The low byte of each is its place.
var searchCosts = func() (costs [searchSide][searchSide]int32) {
	for y := range costs {
		for x := range costs[y] {
			dx, dy := x-searchReach, y-searchReach
			costs[y][x] = int32((dx*dx+dy*dy)<<8 | y<<4 | x)
		}
	}
	return costs
}()

// find returns the sample near (x, y) about which the picture is most like a tile, and
// how many fewer marks differ there than on a blank.
func (a *atlas) find(t tile, x, y int) (at image.Point, gain int) {
	if min(x, y) < -searchReach || max(x, y) >= side+searchReach {
		return at, 0
	}
	left := min(max(x-searchReach, 0), side-searchSide)
	top := min(max(y-searchReach, 0), side-searchSide)
	cost := func(column, row int) int32 {
		return int32((t^a.tiles[top+row][left+column]).marks())<<16 | searchCosts[row][column]
	}

	// A twist changes little in one sample, so try the black squares of a chessboard, and
	// then the four around the best.
	best := a.leastOnBlack(t, left, top)
	column, row := int(best&15), int(best>>4&15)
	best = min(best,
		cost(max(column-1, 0), row), cost(min(column+1, searchSide-1), row),
		cost(column, max(row-1, 0)), cost(column, min(row+1, searchSide-1)))
	return image.Pt(left+int(best&15), top+int(best>>4&15)), t.marks() - int(best>>16)
}

// leastOnBlack returns the least cost of a tile on the black squares of a search. It is
// a function apart because Go compiles min to a branch if the result leads to a load.
func (a *atlas) leastOnBlack(t tile, left, top int) int32 {
	best := int32(math.MaxInt32)
	for row := 0; ; row += 2 {
		tiles, costs := (*[searchSide]tile)(a.tiles[top+row][left:]), &searchCosts[row]
		even := func(i int) int32 { return int32((t^tiles[i]).marks())<<16 | costs[i] }
		best = min(best, even(0), even(2), even(4), even(6), even(8), even(10), even(12))
		if row == searchSide-1 {
			return best
		}
		next, nextCosts := (*[searchSide]tile)(a.tiles[top+row+1][left:]), &searchCosts[row+1]
		odd := func(i int) int32 { return int32((t^next[i]).marks())<<16 | nextCosts[i] }
		best = min(best, odd(1), odd(3), odd(5), odd(7), odd(9), odd(11))
	}
}
