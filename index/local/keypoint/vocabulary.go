package keypoint

// The shape of a Vocabulary.
const (
	Axes     = 48  // that a descriptor is projected on, steadiest first
	WordAxes = 24  // the first of those, which decide its word
	Entries  = 256 // in each codebook
)

// A Vocabulary is what is learnt about descriptors. Its matrices are row by row.
//
// A descriptor's word is the nearest centre, and the bearing that is nearest to its
// direction from there. Bearings, unlike a second set of centres, split a tight cluster
// as evenly as a loose one, so no word is much more common than the others of its centre.
type Vocabulary struct {
	Mean       [DescriptorSize]float32
	Projection [DescriptorSize * Axes]float32 // to axes on which an edit moves a descriptor by about 1
	Centres    [Entries * WordAxes]float32
	Bearings   [Entries * WordAxes]float32 // each of length 1
	Directions [Axes * Axes]float32        // a rotation, whose columns each give one bit of a code
}
