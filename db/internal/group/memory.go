package group

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
)

// A memory is what one run leaves for the next. It is little-endian:
//
//	header
//	the numbers of contents, matches and findings (4 bytes each)
//	contents: the first 16 bytes of SHA-256, family (4), flags (1), orientation (1)
//	matches:  rememberedMatch
//	findings: rememberedFinding
//
// A family is the position of one of its contents, and so is each side of a pair.
// It holds no keys, so it survives moves. A memory with another header, or of the
// wrong length, is ignored.
type header struct {
	Version, Raster, Feature uint8
	AnyOrientation           bool
	Threshold                float64
}

// memoryVersion rises when the layout changes, or what package confirm finds.
const memoryVersion = 1

type rememberedMatch struct {
	Pair  pair
	Match match
}

type rememberedFinding struct {
	Pair    pair
	Finding finding
}

const (
	idSize      = 16
	contentSize = idSize + 4 + 1 + 1
)

// The flags of a content.
const (
	flagStale = 1 << iota
	flagDiffers
)

var byteOrder = binary.LittleEndian

// encode appends values of fixed size, which cannot fail.
func encode(b []byte, values any) []byte {
	b, _ = binary.Append(b, byteOrder, values)
	return b
}

func (r *run) header() []byte {
	return encode(nil, header{memoryVersion, raster.Version, feature.Version, r.AnyOrientation, r.Threshold})
}

// recall marks the contents that are known, with their families and results.
func (r *run) recall() {
	if r.Memory == nil {
		return
	}
	data, ok := bytes.CutPrefix(*r.Memory, r.header())
	var counts struct{ Contents, Matches, Findings uint32 }
	n, err := binary.Decode(data, byteOrder, &counts)
	if !ok || err != nil {
		return
	}
	data = data[n:]
	contentBytes := int64(counts.Contents) * contentSize
	matchBytes := int64(counts.Matches) * int64(binary.Size(rememberedMatch{}))
	findingBytes := int64(counts.Findings) * int64(binary.Size(rememberedFinding{}))
	if contentBytes+matchBytes+findingBytes != int64(len(data)) {
		return
	}
	matches := make([]rememberedMatch, counts.Matches)
	findings := make([]rememberedFinding, counts.Findings)
	_, _ = binary.Decode(data[contentBytes:], byteOrder, matches) // the length is right
	_, _ = binary.Decode(data[contentBytes+matchBytes:], byteOrder, findings)

	numbers := r.recallContents(data[:contentBytes])
	for _, m := range matches {
		if p, ok := m.Pair.renumbered(numbers); ok {
			r.results.matches[p] = m.Match
		}
	}
	for _, f := range findings {
		if p, ok := f.Pair.renumbered(numbers); ok {
			r.results.findings[p] = f.Finding
		}
	}
}

// absent is the new number of a content that has none.
const absent = -1

func (p pair) renumbered(numbers []int) (pair, bool) {
	if int64(max(p.A, p.B)) >= int64(len(numbers)) || numbers[p.A] == absent || numbers[p.B] == absent {
		return pair{}, false
	}
	return pair{uint32(numbers[p.A]), uint32(numbers[p.B])}, true
}

// recallContents returns this run's number for each remembered content.
func (r *run) recallContents(data []byte) (numbers []int) {
	byID := make(map[[idSize]byte]*content, len(r.contents))
	for _, c := range r.contents {
		byID[[idSize]byte(c.Hash[:])] = c
	}
	families := map[uint32]int{}
	for record := range slices.Chunk(data, contentSize) {
		c := byID[[idSize]byte(record)]
		family := byteOrder.Uint32(record[idSize:])
		flags := record[idSize+4]
		if c == nil || c.known || c.Stale() != (flags&flagStale != 0) {
			numbers = append(numbers, absent)
			continue
		}
		numbers = append(numbers, c.number)
		c.known = true
		c.differs.Store(flags&flagDiffers != 0)
		c.orientation = int(record[idSize+5])
		if root, started := families[family]; started {
			c.parent = root
		} else {
			families[family] = c.number
		}
	}
	return numbers
}

// remember writes equal bytes for equal knowledge, so that a caller can tell whether
// there is anything to save.
func (r *run) remember() {
	if r.Memory == nil {
		return
	}
	var contents []byte
	numbers := slices.Repeat([]int{absent}, len(r.contents))
	firstOfFamily := slices.Repeat([]int{absent}, len(r.contents))
	for _, c := range r.contents {
		if c.failed.Load() {
			continue
		}
		numbers[c.number] = len(contents) / contentSize
		family := &firstOfFamily[r.familyOf(c)]
		if *family == absent {
			*family = numbers[c.number]
		}
		contents = append(contents, c.Hash[:idSize]...)
		contents = byteOrder.AppendUint32(contents, uint32(*family))
		contents = append(contents, c.flags(), byte(c.orientation))
	}
	var matches []rememberedMatch
	for _, p := range slices.SortedFunc(maps.Keys(r.results.matches), pair.compare) {
		if stored, ok := p.renumbered(numbers); ok {
			matches = append(matches, rememberedMatch{stored, r.results.matches[p]})
		}
	}
	var findings []rememberedFinding
	for _, p := range slices.SortedFunc(maps.Keys(r.results.findings), pair.compare) {
		related := r.familyOf(r.contents[p.A]) == r.familyOf(r.contents[p.B])
		if stored, ok := p.renumbered(numbers); ok && related {
			findings = append(findings, rememberedFinding{stored, r.results.findings[p]})
		}
	}
	data := encode(r.header(), []uint32{uint32(len(contents) / contentSize), uint32(len(matches)), uint32(len(findings))})
	data = append(data, contents...)
	data = encode(data, matches)
	*r.Memory = encode(data, findings)
}

func (p pair) compare(q pair) int { return cmp.Or(cmp.Compare(p.A, q.A), cmp.Compare(p.B, q.B)) }

func (c *content) flags() (flags byte) {
	if c.Stale() {
		flags |= flagStale
	}
	if c.differs.Load() {
		flags |= flagDiffers
	}
	return flags
}
