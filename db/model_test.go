package db_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/archive"
	"github.com/axialdb/axialdb/db/internal/memory"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/builtin"
	"github.com/axialdb/axialdb/index/plan"
)

// A specimen is a file, and what the oracle needs of it. The oracle uses the
// definitions of the distances, and nothing of the index or the store.
type specimen struct {
	file    []byte
	raster  *raster.Raster
	values  map[string][]byte
	queries map[bool]*feature.Query
	matches sync.Map
	parts   map[bool]partOracle // by whether the file is gone
}

var specimens = sync.OnceValue(func() (all []*specimen) {
	var files [][]byte
	edits := slices.Concat(imagetest.Edits(), imagetest.Resaves())
	for seed := range 5 {
		scene := imagetest.Scene(uint64(seed), 200, 150)
		files = append(files, imagetest.PNG(scene), imagetest.PNG(imagetest.Orient(scene, seed%2 == 0, seed)))
		for i := range 4 {
			files = append(files, edits[(seed*4+i)%len(edits)].Apply(scene, 1))
		}
	}
	// Heavy edits of the first scenes, which only Partial finds.
	for i, edit := range imagetest.HeavyEdits([]image.Image{imagetest.Scene(4, 200, 150)}) {
		if i%3 != 2 {
			files = append(files, edit.Apply(imagetest.Scene(uint64(i%2), 200, 150), 1))
		}
	}
	for _, flat := range []color.Color{color.White, color.Black, color.RGBA{200, 0, 0, 255}, color.Transparent} {
		files = append(files, imagetest.PNG(imagetest.Pad(image.NewRGBA(image.Rect(0, 0, 1, 1)), 9, 9, 9, 9, flat)))
	}
	for _, file := range files {
		r := must(raster.Decode(file, raster.Limits{}))
		s := &specimen{file: file, raster: r, values: map[string][]byte{}}
		s.queries = map[bool]*feature.Query{false: feature.NewQuery(r, false), true: feature.NewQuery(r, true)}
		s.parts = map[bool]partOracle{false: newPartOracle(file, r), true: newPartOracle(nil, r)}
		values := builtin.Extract(r)
		for _, f := range builtin.All() {
			s.values[f.Name()], values = values[:f.Size()], values[f.Size():]
		}
		all = append(all, s)
	}
	return all
})

func (s *specimen) match(stored *specimen, turned bool) db.Match {
	type pair struct {
		*specimen
		bool
	}
	known, ok := s.matches.Load(pair{stored, turned})
	if !ok {
		m, _ := s.queries[turned].Compare(stored.raster, 1)
		known = db.Match{Distance: m.Distance, Orientation: m.Orientation, Query: m.Query, Stored: m.Stored}
		s.matches.Store(pair{stored, turned}, known)
	}
	return known.(db.Match)
}

func distanceBy(f feature.Feature, a, b []byte) float64 {
	var d [1]float32
	f.Distances(d[:], a, b, nil)
	return float64(d[0])
}

func builtinNamed(name string) feature.Feature {
	return builtin.All()[slices.IndexFunc(builtin.All(), func(f feature.Feature) bool { return f.Name() == name })]
}

// A model is what a store should hold. A plain value's key starts with plain here, and it has
// only metadata.
type model map[string]modelled

type modelled struct {
	*specimen
	metadata  string
	indexOnly bool
}

const plain = "plain "

func (m model) images() model {
	images := maps.Clone(m)
	maps.DeleteFunc(images, func(key string, _ modelled) bool { return strings.HasPrefix(key, plain) })
	return images
}

// A trial runs random operations on a store and on its model.
type trial struct {
	*testing.T
	rng    *rand.Rand
	store  *db.DB
	images map[*specimen]*db.Image
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

func (tr *trial) key() string { return fmt.Sprintf("%c/%d", 'a'+tr.rng.IntN(3), tr.rng.IntN(14)) }

func (tr *trial) image(s *specimen) *db.Image {
	if tr.images[s] == nil {
		tr.images[s] = must(tr.store.Decode(s.file))
	}
	return tr.images[s]
}

func (tr *trial) text() string {
	return pick(tr.rng, []string{"", "odd", "even", strings.Repeat("long", 60), strings.Repeat("longer", 900)})
}

func (tr *trial) write(tx *db.Txn, m model) {
	key, text := tr.key(), tr.text()
	old, found := m[key]
	wanted := map[bool]error{false: db.ErrNotFound}[found]
	switch tr.rng.IntN(16) {
	case 0, 1:
		delete(m, key)
		check(tr, tx.Delete(key))
	case 2, 3:
		to := tr.key()
		wantError(tr, "rename", tx.Rename(key, to), wanted)
		if found {
			delete(m, key)
			m[to] = old
		}
	case 4, 5:
		wantError(tr, "set metadata", tx.SetMetadata(key, []byte(text)), wanted)
		if found {
			m[key] = modelled{old.specimen, text, old.indexOnly}
		}
	case 6:
		if found {
			m[key] = modelled{old.specimen, text, old.indexOnly}
			check(tr, tx.Put(key, must(tx.Get(key)).WithMetadata([]byte(text))))
		}
	case 7:
		delete(m, plain+key)
		check(tr, tx.DeleteValue(key))
	case 8, 9:
		m[plain+key] = modelled{metadata: text}
		check(tr, tx.PutValue(key, []byte(text)))
	default:
		m[key] = modelled{pick(tr.rng, specimens()), text, tr.rng.IntN(5) == 0}
		img := tr.image(m[key].specimen).WithMetadata([]byte(text))
		if m[key].indexOnly {
			img = must(db.Decode(tr.Context(), m[key].file, nil)).WithMetadata([]byte(text)).WithoutFile() // which has no local features yet
		}
		check(tr, tx.Put(key, img))
	}
}

func (tr *trial) read(tx *db.Txn, m model) {
	switch key := tr.key(); tr.rng.IntN(11) {
	case 0, 1:
		img, err := tx.Get(key)
		if want, ok := m[key]; !ok {
			wantError(tr, key, err, db.ErrNotFound)
		} else if err != nil || bytes.Equal(img.Bytes(), want.file) == want.indexOnly || string(img.Info().Metadata) != want.metadata {
			tr.Fatalf("get %s: wrong image, or %v", key, err)
		}
	case 2:
		value, err := tx.Value(key)
		if want, ok := m[plain+key]; !ok {
			wantError(tr, key, err, db.ErrNotFound)
		} else if value == nil || string(value) != want.metadata {
			tr.Fatalf("value %s: got %q, %v", key, value, err)
		}
	case 3, 4:
		tr.list(tx, m, key[:tr.rng.IntN(len(key)+1)], pick(tr.rng, []string{"", tr.key()}))
	case 5, 6, 7:
		tr.similar(tx, m.images(), key)
	default:
		tr.query(tx, m.images())
	}
}

// list checks the images and then the plain values.
func (tr *trial) list(tx *db.Txn, m model, prefix, after string) {
	var got, want []string
	for info, err := range tx.List(prefix, db.After(after)) {
		check(tr, err)
		got = append(got, info.Key, string(info.Metadata))
	}
	for kv, err := range tx.Values(prefix, db.After(after)) {
		check(tr, err)
		got = append(got, plain+kv.Key, string(kv.Value))
	}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if key := strings.TrimPrefix(name, plain); strings.HasPrefix(key, prefix) && key > after {
			want = append(want, name, m[name].metadata)
		}
	}
	if !slices.Equal(got, want) {
		tr.Fatalf("list %q after %q: got %.9q, want %.9q", prefix, after, got, want)
	}
}

// narrow picks some options, and applies them to the brute-force matches.
func (tr *trial) narrow(m model, all []db.Match, limit int) (options []db.SearchOption, want []db.Match) {
	prefix, metadata := "", "any"
	if tr.rng.IntN(3) == 0 {
		prefix = tr.key()[:2]
		options = append(options, db.Prefix(prefix))
	}
	if tr.rng.IntN(3) == 0 {
		metadata = "odd"
		options = append(options, db.Filter(func(key string, got []byte) bool { return string(got) == "odd" && key != "a/1" }))
	}
	want = slices.DeleteFunc(all, func(match db.Match) bool {
		return !strings.HasPrefix(match.Key, prefix) || metadata != "any" && (m[match.Key].metadata != metadata || match.Key == "a/1")
	})
	slices.SortFunc(want, func(a, b db.Match) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Key, b.Key)) })
	if tr.rng.IntN(3) == 0 {
		n := 1 + tr.rng.IntN(4)
		options, limit = append(options, db.Limit(n)), min(limit, n)
	}
	return options, want[:min(limit, len(want))]
}

func (tr *trial) similar(tx *db.Txn, m model, key string) {
	query, turned, byKey := pick(tr.rng, specimens()), tr.rng.IntN(4) == 0, m[key].specimen != nil && tr.rng.IntN(3) == 0
	if byKey {
		query = m[key].specimen
	}
	// A threshold at some pair's very distance, or just under, tries the rounding.
	at := query.match(pick(tr.rng, specimens()), turned).Distance
	threshold := pick(tr.rng, []float64{0, db.Same, db.Edited, db.Edited, 1, tr.rng.Float64(), at, at, math.Nextafter(at, 0)})
	partial := tr.rng.IntN(3) == 0
	var all []db.Match
	for k, stored := range m {
		match := query.match(stored.specimen, turned)
		found := match.Distance <= threshold
		if partial && !found {
			match, found = query.parts[byKey && m[key].indexOnly].match(stored.parts[stored.indexOnly], turned)
		}
		if match.Key = k; found && (!byKey || k != key) {
			all = append(all, match)
		}
	}
	options, want := tr.narrow(m, all, len(all))
	if turned {
		options = append(options, db.AnyOrientation())
	}
	if partial {
		options = append(options, db.Partial())
	}
	if !byKey && tr.rng.IntN(4) == 0 {
		tr.any(must(tx.Similar(tr.image(query), threshold, append(options, db.Limit(0))...)), must(tx.Similar(tr.image(query), threshold, append(options, db.Any())...)))
	}
	var got []db.Match
	if byKey {
		got = must(tx.SimilarTo(key, threshold, options...))
	} else {
		got = must(tx.Similar(tr.image(query), threshold, options...))
	}
	if !slices.EqualFunc(got, want, sameMatch) {
		tr.Fatalf("similar at %v:\ngot  %v\nwant %v", threshold, got, want)
	}
}

func (tr *trial) any(all, got []db.Match) {
	if len(got) != min(len(all), 1) || len(got) == 1 && !slices.ContainsFunc(all, func(m db.Match) bool { return sameMatch(m, got[0]) }) {
		tr.Fatalf("any of %v is %v", all, got)
	}
}

func (tr *trial) query(tx *db.Txn, m model) {
	query, layers, total := pick(tr.rng, specimens()), db.Model{}, 0.0
	for range 1 + tr.rng.IntN(5) {
		f := pick(tr.rng, builtin.All())
		at := distanceBy(f, query.values[f.Name()], pick(tr.rng, specimens()).values[f.Name()])
		layers = append(layers, db.Layer{Feature: f.Name(), Threshold: pick(tr.rng, []float64{1, 1, at, math.Nextafter(at, 0)}), Weight: 0.1 + tr.rng.Float64()})
	}
	k, usual := 1+tr.rng.IntN(6), tr.rng.IntN(6) == 0
	if usual {
		layers = db.LooksLike()
	}
	for _, l := range layers {
		total += l.Weight
	}
	nearest := usual || tr.rng.IntN(2) == 0
	var all []db.Match
	for key, stored := range m {
		match, within := db.Match{Key: key}, true
		for _, l := range layers {
			d := distanceBy(builtinNamed(l.Feature), query.values[l.Feature], stored.values[l.Feature])
			match.Distance, within = match.Distance+d*l.Weight/total, within && (d <= l.Threshold || nearest && l.Threshold == 0)
		}
		if within {
			all = append(all, match)
		}
	}
	if !nearest {
		k = len(all)
	}
	options, want := tr.narrow(m, all, k)
	options = append(options, db.PlanBy(pick(tr.rng, db.Planners())))
	var got []db.Match
	switch {
	case usual:
		got = must(tx.Nearest(tr.image(query), k, options...))
	case nearest:
		got = must(tx.Nearest(tr.image(query), k, append(options, db.Using(layers))...))
	default:
		got = must(tx.Query(tr.image(query), layers, options...))
	}
	if !slices.EqualFunc(got, want, func(a, b db.Match) bool { return a.Key == b.Key && math.Abs(a.Distance-b.Distance) < 1e-9 }) {
		tr.Fatalf("query %v:\ngot  %v\nwant %v", layers, got, want)
	}
}

// checkDistribution compares one array with the paper's definition.
func (tr *trial) checkDistribution(tx *db.Txn, m model) {
	f := pick(tr.rng, builtin.All())
	var want plan.Distribution
	for a, one := range m {
		for b, other := range m {
			if a != b {
				class := distanceBy(f, f.OrientationPoint(), one.values[f.Name()]) * plan.Classes
				bin := float32(distanceBy(f, one.values[f.Name()], other.values[f.Name()])) * (plan.Bins - 1)
				want[min(int(class), plan.Classes-1)][int(math.Ceil(float64(bin)))]++
			}
		}
	}
	for class, got := range must(tx.Distribution(f.Name())) {
		if !slices.Equal(got, want[class][:]) {
			tr.Fatalf("%s, class %d: got %v, want %v", f.Name(), class, got, want[class])
		}
	}
}

var errAbort = errors.New("abort")

func (tr *trial) update(m model) model {
	var next model
	abort := tr.rng.IntN(6) == 0
	err := tr.store.Update(tr.Context(), func(tx *db.Txn) error {
		next = maps.Clone(m) // another node's upkeep can make it run again
		for range 1 + tr.rng.IntN(8) {
			if tr.write(tx, next); tr.rng.IntN(3) == 0 {
				tr.read(tx, next)
			}
		}
		if abort {
			return errAbort
		}
		return nil
	})
	if abort {
		wantError(tr, "abort", err, errAbort)
		return m
	}
	check(tr, err)
	return next
}

func (tr *trial) train() {
	how := db.Training{
		Scheme: pick(tr.rng, []string{"pca", "random", "splitting", "pairwise", "blocking"}),
		Size:   pick(tr.rng, []int{16, 17, 64, 130, 256}), Seed: tr.rng.Uint64(),
	}
	must(tr.store.Train(tr.Context(), how))
}

// A place holds a store for the model test. It makes one from a backup if it is given one.
type place func(t *testing.T, backup *bytes.Buffer) (open func(*db.Options) *db.DB)

func inFolder(t *testing.T, backup *bytes.Buffer) func(*db.Options) *db.DB {
	dir := filepath.Join(t.TempDir(), "store")
	if backup != nil {
		check(t, db.Restore(t.Context(), dir, backup))
	}
	return func(options *db.Options) *db.DB { return open(t, dir, options) }
}

type stagedMemory struct{ *memory.Engine }

func (stagedMemory) Finish(context.Context) error { return nil }

func inMemory(t *testing.T, backup *bytes.Buffer) func(*db.Options) *db.DB {
	e := memory.New()
	if backup != nil {
		check(t, archive.Restore(t.Context(), backup, func() (archive.Staged, error) { return stagedMemory{e}, nil }))
	}
	return func(options *db.Options) *db.DB { return openOn(t, e, options) }
}

func TestModel(t *testing.T) { testModel(t, inFolder, scaled("AXIALDB_SEEDS", 4)) }

func TestModelInMemory(t *testing.T) { testModel(t, inMemory, scaled("AXIALDB_SEEDS", 2)) }

func testModel(t *testing.T, newStore place, seeds int) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			reopen, m := newStore(t, nil), model{}
			// Few witnesses make them change often; Verify recounts.
			options := &db.Options{Witnesses: []int{db.AllWitnesses, 7}[seed%2]}
			tr := &trial{t, rand.New(rand.NewPCG(seed, 0)), reopen(options), map[*specimen]*db.Image{}}
			t.Log("kernel:", must(tr.store.Stats(t.Context())).Kernel)
			for range 70 {
				switch action := tr.rng.IntN(20); {
				case action < 3:
					check(t, tr.store.Close())
					tr.store = reopen(options)
				case action == 3:
					check(t, tr.store.Compact(t.Context()))
					must(tr.store.Verify(t.Context()))
				case action == 4 && len(m.images()) > 10:
					var backup bytes.Buffer
					check(t, errors.Join(tr.store.Backup(t.Context(), &backup), tr.store.Close()))
					reopen = newStore(t, &backup)
					tr.store = reopen(options)
				}
				m = tr.round(m, options.Witnesses == db.AllWitnesses)
			}
		})
	}
}

// round checks that a snapshot stays right while others commit and retrain.
func (tr *trial) round(old model, allWitnesses bool) model {
	m := old
	check(tr, tr.store.View(tr.Context(), func(tx *db.Txn) error {
		for range 1 + tr.rng.IntN(2) {
			m = tr.update(m)
		}
		if len(m.images()) > 10 && tr.rng.IntN(8) == 0 {
			tr.train()
		}
		tr.read(tx, old)
		if allWitnesses {
			tr.checkDistribution(tx, old.images())
		}
		return nil
	}))
	return m
}

func TestModelOnEveryKernel(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the model test again")
	}
	for _, off := range map[string][]string{"amd64": {"cpu.avx512f=off", "cpu.avx512f=off,cpu.avx2=off"}, "arm64": {"cpu.asimddp=off"}}[runtime.GOARCH] {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestModel$", "-test.v")
		cmd.Env = append(os.Environ(), "GODEBUG="+off, "AXIALDB_SEEDS=1")
		out, err := cmd.CombinedOutput()
		if err != nil || bytes.Contains(out, []byte("kernel: avx512")) || !bytes.Contains(out, []byte("kernel: ")) {
			t.Errorf("%s: %v\n%s", off, err, out)
		}
	}
}
