package local

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"math"
	"sync"

	"github.com/axialdb/axialdb/index/internal/kernel"
	"github.com/axialdb/axialdb/index/local/keypoint"
)

// The shape of the vocabulary.
const (
	axes     = keypoint.Axes
	wordAxes = keypoint.WordAxes
	entries  = keypoint.Entries
	codeBits = axes
	codeMask = 1<<codeBits - 1
)

// vocabularyTable is a keypoint.Vocabulary, little-endian. bench/vocabulary writes it.
//
//go:embed vocabulary.bin
var vocabularyTable []byte

// A vocabulary turns descriptors into keys. A key is a 16-bit word above a code. The
// word is a centre and a bearing. The code says, along each of some directions, on
// which side of that bearing's line the descriptor lies.
type vocabulary struct {
	keypoint.Vocabulary
	columns     [wordAxes * 2 * entries]float32 // the centres and then the bearings
	halfSquares [entries]float32                // of the centres' lengths
	products    [entries * entries]float32      // of each centre with each bearing

	centresAlong, bearingsAlong [entries * codeBits]float32 // the code's directions
}

var theVocabulary = sync.OnceValue(func() *vocabulary {
	v := new(vocabulary)
	err := binary.Read(bytes.NewReader(vocabularyTable), binary.LittleEndian, &v.Vocabulary)
	if err != nil {
		panic("local: the embedded vocabulary is cut short")
	}
	var bearings [wordAxes * entries]float32
	for i, value := range &v.Centres {
		entry, axis := i/wordAxes, i%wordAxes
		v.columns[2*axis*entries+entry] = value
		v.columns[(2*axis+1)*entries+entry] = v.Bearings[i]
		bearings[axis*entries+entry] = v.Bearings[i]
		v.halfSquares[entry] += float32(value * value / 2)
	}
	kernel.Multiply(v.products[:], v.Centres[:], bearings[:], entries)
	kernel.Multiply(v.centresAlong[:], v.Centres[:], v.Directions[:wordAxes*codeBits], codeBits)
	kernel.Multiply(v.bearingsAlong[:], v.Bearings[:], v.Directions[:wordAxes*codeBits], codeBits)
	return v
})

// batch is how many descriptors are multiplied at once: the rows that kernel.Multiply
// works on together.
const batch = 8

// A reading is a descriptor's products with each centre, bearing and direction.
type reading struct {
	centres, bearings *[entries]float32
	along             *[codeBits]float32
}

// read calls visit with the reading of each descriptor in turn.
func (v *vocabulary) read(descriptors []keypoint.Descriptor, visit func(i int, r reading)) {
	var (
		centred   [batch * keypoint.DescriptorSize]float32
		projected [batch * axes]float32
		steadiest [batch * wordAxes]float32
		products  [batch * 2 * entries]float32
		along     [batch * codeBits]float32
	)
	for first := 0; first < len(descriptors); first += batch {
		some := descriptors[first:min(first+batch, len(descriptors))]
		for i := range some {
			row := (*[keypoint.DescriptorSize]float32)(centred[i*keypoint.DescriptorSize:])
			for j, value := range &some[i] {
				row[j] = float32(value) - v.Mean[j]
			}
		}
		kernel.Multiply(projected[:], centred[:], v.Projection[:], axes)
		kernel.Multiply(along[:], projected[:], v.Directions[:], codeBits)
		for i := range batch {
			copy(steadiest[i*wordAxes:][:wordAxes], projected[i*axes:])
		}
		kernel.Multiply(products[:], steadiest[:], v.columns[:], 2*entries)
		for i := range some {
			visit(first+i, reading{
				centres:  (*[entries]float32)(products[2*i*entries:]),
				bearings: (*[entries]float32)(products[(2*i+1)*entries:]),
				along:    (*[codeBits]float32)(along[i*codeBits:]),
			})
		}
	}
}

// A choice is a centre, a bearing or a word, and how well it suits a descriptor.
type choice struct {
	index uint16
	merit float32
}

// keep puts c among the best, which are in order, if it is better than the last.
func keep(best []choice, c choice) {
	for i := len(best) - 1; i >= 0 && c.merit > best[i].merit; i-- {
		if i+1 < len(best) {
			best[i+1] = best[i]
		}
		best[i] = c
	}
}

// greatest fills best with the entries for which a - b is greatest.
func greatest(best []choice, a, b *[entries]float32) {
	for i := range best {
		best[i].merit = -math.MaxFloat32
	}
	worst := best[0].merit
	for i, value := range a {
		if merit := value - b[i]; merit > worst {
			keep(best, choice{uint16(i), merit})
			worst = best[len(best)-1].merit
		}
	}
}

const (
	mostWords = 3 // that a query's feature is looked for under

	// doubt is how near a descriptor may lie to the plane of a bit, in what an edit moves it.
	doubt = 0.3
	// bearingCost is about a descriptor's distance from its centre. It turns the merits
	// of bearings into those of centres: half the squares of distances.
	bearingCost = 5
)

// nearest fills words, which are at most mostWords, with the word of a reading and
// then those that an edit would most likely give it instead.
func (v *vocabulary) nearest(words []choice, r reading) {
	var centres, bearings [mostWords]choice
	greatest(centres[:len(words)], r.centres, &v.halfSquares)
	for i := range words {
		words[i].merit = -math.MaxFloat32
	}
	for rank, centre := range centres[:len(words)] {
		merit := centre.merit - centres[0].merit
		if merit <= words[len(words)-1].merit {
			break
		}
		best := bearings[:len(words)-rank]
		greatest(best, r.bearings, (*[entries]float32)(v.products[int(centre.index)*entries:]))
		for _, bearing := range best {
			keep(words, choice{centre.index*entries + bearing.index, merit + float32(bearingCost*(bearing.merit-best[0].merit))})
		}
	}
}

// code returns a reading's code within a word, and the bits of it that are beyond doubt.
func (v *vocabulary) code(word uint16, r reading) (code, sure uint64) {
	centre := (*[codeBits]float32)(v.centresAlong[int(word/entries)*codeBits:])
	bearing := (*[codeBits]float32)(v.bearingsAlong[int(word%entries)*codeBits:])
	distance := r.bearings[word%entries] - v.products[word]
	const sign = 1 << 31
	least := math.Float32bits(doubt)
	for i, along := range r.along {
		offset := math.Float32bits(along - centre[i] - float32(distance*bearing[i]))
		code = code<<1 | uint64(offset/sign)
		sure = sure<<1 | uint64((least-offset%sign)/sign)
	}
	return code, sure
}
