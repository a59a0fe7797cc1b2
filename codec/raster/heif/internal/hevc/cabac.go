package hevc

import (
	"encoding/binary"
	"math/bits"
)

// A model is the state of one adaptive probability: twice its index, plus its likelier bit.
type model uint8

// models holds those of an intra slice.
type models [modelCount]model

// Where the models of each syntax element start.
const (
	offsetsMergeModel = 0
	offsetsKindModel  = offsetsMergeModel + 1
	splitCodingModel  = offsetsKindModel + 1
	losslessModel     = splitCodingModel + 3
	partitionModel    = losslessModel + 1
	likelyModeModel   = partitionModel + 1
	chromaModeModel   = likelyModeModel + 1
	splitBlockModel   = chromaModeModel + 1
	lumaCodedModel    = splitBlockModel + 3
	chromaCodedModel  = lumaCodedModel + 2
	qpDeltaModel      = chromaCodedModel + 5
	skipModel         = qpDeltaModel + 2
	lastXModel        = skipModel + 2
	lastYModel        = lastXModel + 18
	groupModel        = lastYModel + 18
	nonZeroModel      = groupModel + 4
	aboveOneModel     = nonZeroModel + 42
	aboveTwoModel     = aboveOneModel + 24
	modelCount        = aboveTwoModel + 6
)

// initialModels is tables 9-5 to 9-31 for initType 0, in the order above.
var initialModels = [modelCount]uint8{
	153, 200, 139, 141, 157, 154, 184, 184, 63, 153, 138, 138, 111, 141, 94, 138, 182, 154, 154, 154, 154, 139, 139,
	110, 110, 124, 125, 140, 153, 125, 127, 140, 109, 111, 143, 127, 111, 79, 108, 123, 63,
	110, 110, 124, 125, 140, 153, 125, 127, 140, 109, 111, 143, 127, 111, 79, 108, 123, 63,
	91, 171, 134, 141,
	111, 111, 125, 110, 110, 94, 124, 108, 124, 107, 125, 141, 179, 153, 125, 107, 125, 141, 179, 153, 125,
	107, 125, 141, 179, 153, 125, 140, 139, 182, 182, 152, 136, 152, 136, 153, 136, 139, 111, 136, 139, 111,
	140, 92, 137, 138, 140, 152, 138, 139, 153, 74, 149, 92, 139, 107, 122, 152, 140, 179, 166, 182, 140, 227, 122, 197,
	138, 153, 136, 167, 152, 152,
}

// reset follows section 9.3.2.2.
func (m *models) reset(qp int) {
	for i, v := range initialModels {
		slope, offset := int(v>>4)*5-45, int(v&15)<<3-16
		state := clamp(slope*clamp(qp, 0, maxQP)>>4+offset, 1, 126)
		if state > 63 {
			m[i] = model(2*(state-64) + 1)
		} else {
			m[i] = model(2 * (63 - state))
		}
	}
}

// unlikelyRanges is table 9-46: four ranges for each index.
var unlikelyRanges = [256]uint8{
	128, 176, 208, 240, 128, 167, 197, 227, 128, 158, 187, 216, 123, 150, 178, 205, 116, 142, 169, 195, 111, 135, 160, 185,
	105, 128, 152, 175, 100, 122, 144, 166, 95, 116, 137, 158, 90, 110, 130, 150, 85, 104, 123, 142, 81, 99, 117, 135,
	77, 94, 111, 128, 73, 89, 105, 122, 69, 85, 100, 116, 66, 80, 95, 110, 62, 76, 90, 104, 59, 72, 86, 99,
	56, 69, 81, 94, 53, 65, 77, 89, 51, 62, 73, 85, 48, 59, 69, 80, 46, 56, 66, 76, 43, 53, 63, 72,
	41, 50, 59, 69, 39, 48, 56, 65, 37, 45, 54, 62, 35, 43, 51, 59, 33, 41, 48, 56, 32, 39, 46, 53,
	30, 37, 43, 50, 29, 35, 41, 48, 27, 33, 39, 45, 26, 31, 37, 43, 24, 30, 35, 41, 23, 28, 33, 39,
	22, 27, 32, 37, 21, 26, 30, 35, 20, 24, 29, 33, 19, 23, 27, 31, 18, 22, 26, 30, 17, 21, 25, 28,
	16, 20, 23, 27, 15, 19, 22, 25, 14, 18, 21, 24, 14, 17, 20, 23, 13, 16, 19, 22, 12, 15, 18, 21,
	12, 14, 17, 20, 11, 14, 16, 19, 11, 13, 15, 18, 10, 12, 15, 17, 10, 12, 14, 16, 9, 11, 13, 15,
	9, 11, 12, 14, 8, 10, 12, 14, 8, 9, 11, 13, 7, 9, 11, 12, 7, 9, 10, 12, 7, 8, 10, 11,
	6, 8, 9, 11, 6, 7, 9, 10, 6, 7, 8, 9, 2, 2, 2, 2,
}

// nextModel gives the model after its likelier bit, and 128 places on after the other
// (table 9-47).
var nextModel = func() (next [256]model) {
	afterUnlikely := [64]model{
		0, 0, 1, 2, 2, 4, 4, 5, 6, 7, 8, 9, 9, 11, 11, 12, 13, 13, 15, 15, 16, 16, 18, 18, 19, 19, 21, 21, 22, 22, 23, 24,
		24, 25, 26, 26, 27, 27, 28, 29, 29, 30, 30, 30, 31, 32, 32, 33, 33, 33, 34, 34, 35, 35, 35, 36, 36, 36, 37, 37, 37, 38, 38, 63,
	}
	for m := range model(128) {
		next[m] = 2*min(m/2+1, 62) + m%2
		next[128+m] = 2*afterUnlikely[m/2] + m%2
	}
	next[128], next[129] = 1, 0 // the likelier bit changes
	return next
}()

// doublings says how often a width of 6 or more must be doubled to reach 256, by its eighth.
// On some CPUs, that is far quicker than counting its leading zeros.
var doublings = func() (all [64]uint8) {
	for eighth := range all {
		all[eighth] = uint8(6 - bits.Len(uint(eighth)))
	}
	return all
}()

// An arithmetic is the decoder of section 9.3.4.3. Past the end of its data it reads zeros.
type arithmetic struct {
	// offset is the standard's, followed by so many bits that have been read ahead.
	offset uint64
	ahead  uint64
	width  uint64 // of the range
	models models
	data   []byte
	at     int
}

// leastAhead is how many bits are always at hand.
const leastAhead = 16

// start begins at the first byte of data. It reports whether a coder can have written that.
func (a *arithmetic) start(data []byte) bool {
	a.data = data
	a.at = 0
	a.offset = 0
	a.refill()
	a.ahead = 32 - 9
	a.width = 510
	return a.offset>>a.ahead < a.width
}

func (a *arithmetic) refill() {
	var word [4]byte
	if a.at < len(a.data) {
		copy(word[:], a.data[a.at:])
	}
	a.offset = a.offset<<32 | uint64(binary.BigEndian.Uint32(word[:]))
	a.at += len(word)
	a.ahead += 32
}

// used returns the bytes that have been decoded, which may be more than there are.
func (a *arithmetic) used() int { return a.at - int(a.ahead/8) }

// rest returns what follows the data that ends has closed.
func (a *arithmetic) rest() []byte { return a.data[min(a.used(), len(a.data)):] }

// bit decodes a bit by a model. It does not branch on the bit, which cannot be foreseen.
func (a *arithmetic) bit(index int) int {
	m := uint64(a.models[index])
	unlikely := uint64(unlikelyRanges[uint8(m>>1<<2|a.width>>6&3)])
	likely := a.width - unlikely
	scaled := likely << (a.ahead & 63)
	isUnlikely := uint64(int64(scaled-1-a.offset) >> 63) // all ones or none
	a.offset -= scaled & isUnlikely
	width := likely ^ (likely^unlikely)&isUnlikely
	a.models[index] = nextModel[uint8(m|isUnlikely&128)]
	shift := uint64(doublings[width>>3&63])
	a.width = width << (shift & 63)
	a.ahead -= shift
	if a.ahead < leastAhead {
		a.refill()
	}
	return int((m ^ isUnlikely) & 1)
}

func (a *arithmetic) flag(index int) bool { return a.bit(index) == 1 }

// plain decodes up to leastAhead bits that have no model.
func (a *arithmetic) plain(n int) int {
	a.ahead -= uint64(n)
	v := uint64(uint32(a.offset>>(a.ahead&63)) / uint32(a.width))
	a.offset -= v * a.width << (a.ahead & 63)
	if a.ahead < leastAhead {
		a.refill()
	}
	return int(v)
}

// unary decodes plain ones until a zero, or until there are so many, at most leastAhead.
func (a *arithmetic) unary(most int) int {
	next := uint32(a.offset>>((a.ahead-leastAhead)&63)) / uint32(a.width)
	ones := min(bits.LeadingZeros16(^uint16(next)), most)
	n := uint64(min(ones+1, most))
	a.ahead -= n
	a.offset -= uint64(next) >> ((leastAhead - n) & 63) * a.width << (a.ahead & 63)
	if a.ahead < leastAhead {
		a.refill()
	}
	return ones
}

// ends decodes the bit that says whether the coded data ends here.
func (a *arithmetic) ends() bool {
	a.width -= 2
	if a.offset >= a.width<<a.ahead {
		return true
	}
	if a.width < 256 {
		a.width *= 2
		a.ahead--
	}
	if a.ahead < leastAhead {
		a.refill()
	}
	return false
}

func clamp[T int | int32 | int64](v, low, high T) T { return min(max(v, low), high) }
