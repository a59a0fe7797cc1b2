package local

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/index"
)

// vary returns some of a picture's features, with bits of their codes and words changed.
func vary(f *Features, rng *rand.Rand) *Features {
	varied := &Features{shape: f.shape}
	for _, i := range rng.Perm(f.Len())[:rng.IntN(1<<rng.IntN(7))] {
		varied.keys = append(varied.keys, f.keys[i]^rng.Uint64()&rng.Uint64()&rng.Uint64()&rng.Uint64())
		varied.places = append(varied.places, f.places[i])
	}
	return varied
}

func bruteForce(q *Query, images map[uint64]*Features) (candidates []Candidate) {
	for _, id := range slices.Sorted(maps.Keys(images)) {
		if c, ok := q.Candidate(images[id]); ok {
			c.ID = id
			candidates = append(candidates, c)
		}
	}
	return candidates
}

func checkLists(t *testing.T, l *Lists, q *Query, images map[uint64]*Features) (found int) {
	t.Helper()
	got, want := l.Search(q), bruteForce(q, images)
	same := func(a, b Candidate) bool { return reflect.DeepEqual(a, b) }
	if !slices.EqualFunc(got, want, same) {
		t.Fatalf("the lists give %d candidates and brute force %d, or others", len(got), len(want))
	}
	left := maps.Clone(images)
	for image := range l.All() {
		if images[image.ID] == nil || !image.Features.Equal(images[image.ID]) {
			t.Fatalf("the lists hold other features of image %d", image.ID)
		}
		delete(left, image.ID)
	}
	if len(left) > 0 {
		t.Fatalf("the lists lack %d images", len(left))
	}
	return len(want)
}

func reload(blocks []index.Block) (*Lists, error) {
	var rows []int
	for _, block := range blocks {
		rows = append(rows, block.Rows)
	}
	return FromBlocks(rows, func(i int, parts [][]byte) error {
		for j, part := range parts {
			copy(part, blocks[i].Parts[j])
		}
		return nil
	})
}

func TestEveryVersionEqualsBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	samples := []sample{jpeg(t, photos()[0]), jpeg(t, photos()[1])}
	lists, images, nextID := new(Lists), map[uint64]*Features{}, uint64(1)
	versions := map[*Lists]map[uint64]*Features{}
	for step := range 120 {
		var added []Image
		var removed []uint64
		for range rng.IntN(1 << rng.IntN(6)) {
			images[nextID] = vary(samples[rng.IntN(2)].features(), rng)
			added = append(added, Image{nextID, images[nextID]})
			nextID += 1 + rng.Uint64N(2)
		}
		for range rng.IntN(1 << rng.IntN(7)) {
			id := rng.Uint64N(nextID + 2)
			removed = append(removed, id)
			delete(images, id)
		}
		lists = lists.Apply(added, removed)
		if step%25 == 0 {
			lists = must(reload(lists.Blocks()))
		}
		if step%10 == 9 {
			versions[lists] = maps.Clone(images)
		}
		if len(lists.segments) > 10 {
			t.Fatalf("%d images are in %d segments", len(images), len(lists.segments))
		}
	}
	found := 0
	for lists, images := range versions {
		found += checkLists(t, lists, samples[0].query(), images)
	}
	if found < 50 {
		t.Errorf("only %d candidates were compared", found)
	}
}

func TestFullSegments(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	s := jpeg(t, photos()[0])
	var added []Image
	for id := range uint64(segmentRows + 100) {
		f := &Features{shape: s.features().shape, keys: []uint64{rng.Uint64()}, places: []place{{}}}
		if id%segmentRows < 2 || id == segmentRows-1 {
			f = s.features()
		}
		added = append(added, Image{id, f})
	}
	lists := new(Lists).Apply(added[:segmentRows/2], nil).Apply(added[segmentRows/2:segmentRows], nil).Apply(added[segmentRows:], []uint64{1})
	var got []uint64
	for _, c := range lists.Search(s.query()) {
		got = append(got, c.ID)
	}
	if want := []uint64{0, segmentRows - 1, segmentRows, segmentRows + 1}; !slices.Equal(got, want) || len(lists.segments) != 2 {
		t.Errorf("found %v in %d segments, want %v in 2", got, len(lists.segments), want)
	}
}

func TestMemoryFollowsTheImages(t *testing.T) {
	f := jpeg(t, photos()[0]).features()
	if f.Len() != mostFeatures {
		t.Fatalf("a photo has %d features", f.Len())
	}
	lists := new(Lists)
	const kept = 200
	for id := range uint64(3 * kept) {
		lists = lists.Apply([]Image{{kept + id, f}}, []uint64{id})
		if each := lists.Memory() / int64(min(id+1, kept)); each > 2000 {
			t.Fatalf("after %d puts, an image takes %d bytes", id+1, each)
		}
	}
}

func TestOtherBlocksAreRefused(t *testing.T) {
	blocks := new(Lists).Apply([]Image{{1, jpeg(t, photos()[0]).features()}}, nil).Blocks()
	fewer := []index.Block{blocks[0], {Rows: 5, Parts: blocks[1].Parts}}
	for _, bad := range [][]index.Block{blocks[:1], {{Rows: -1}, blocks[1]}, {blocks[0], {Rows: 1 << 40}}, fewer} {
		if _, err := reload(bad); err == nil {
			t.Error("loaded blocks that are not whole")
		}
	}
}
