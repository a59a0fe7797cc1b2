package store

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A rescue reads a store's last state from its raw files, without Badger: of
// the frames with one name, the latest counts. A deleted catalogue entry leaves
// a frame with no body, which Badger keeps for as long as any older version.
// Records of deleted images may show, but the catalogue does not lead to them.
type rescue struct {
	mu       sync.RWMutex // so that nothing is unmapped under a read
	names    []string     // sorted
	values   map[string][]byte
	releases []func()
}

func (s *Store) rescue(files listing) error {
	r := &rescue{values: map[string][]byte{}}
	s.source = r
	if tables, err := s.tables(files); err == nil && s.readSeal() == nil {
		// A kill can leave the input of a merge behind, without its deletions.
		files = slices.Concat(tables, files.with(logExt), files.with(walExt))
	}
	commits := map[string]uint64{}
	keep := func(name string, f frame, value []byte) {
		if f.commit > commits[name] || f.commit == commits[name] && f.intact() {
			commits[name], r.values[name] = f.commit, value
		}
	}
	for _, f := range files {
		if f.ext == "" {
			continue
		}
		var err error
		if f.ext != tableExt {
			if f.size, err = s.dir.used(f); err != nil {
				return err
			}
		}
		data, release, err := s.dir.view(f)
		if err != nil {
			return err
		}
		r.releases = append(r.releases, release)
		// A fault loses the rest of one file, and what that costs is reported
		// like any other missing record.
		_ = guarded(f.name, func() error {
			if f.ext == walExt {
				if end, torn := s.magic.replayable(data); torn {
					data = data[:end]
				}
			}
			for at, f := range s.magic.carve(data) {
				if !slices.Contains(copies[:], Kind(f.name[0])) {
					keep(string(f.name), f, data[at:][:f.size()])
					continue
				}
				for _, kind := range copies { // either copy stands in for the other
					f.name = copyName(kind, string(f.name[1:]))
					keep(string(f.name), f, s.magic.encode(f))
				}
			}
			return nil
		})
	}
	maps.DeleteFunc(r.values, func(name string, value []byte) bool { return len(value) == frameOverhead+len(name) })
	r.names = slices.Sorted(maps.Keys(r.values))
	s.recount()
	return nil
}

// recount compares the rescued catalogue with the head, and makes the head fit.
func (s *Store) recount() {
	err := s.readHead()
	var images, digest uint64
	for e, err := range s.At(0).Entries("") {
		if err == nil {
			images, digest = images+1, digest+Digest(e.ID)
		}
	}
	if err != nil {
		s.partial = corrupt("the head is lost, so images may be missing")
	} else if images != s.head.Images || digest != s.head.Digest {
		s.partial = corrupt("the catalogue has lost entries: it has %d, and should have %d", images, s.head.Images)
	}
	s.damage = cmp.Or(s.damage, s.partial)
	s.head.Images, s.head.Digest = images, digest
}

func (r *rescue) get(commit uint64, name []byte, use func(value []byte)) error {
	return r.scan(commit, name, name, func(found, value []byte) bool {
		if bytes.Equal(found, name) {
			use(value)
		}
		return false
	})
}

func (r *rescue) scan(_ uint64, prefix, from []byte, visit func(name, value []byte) bool) error {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.values == nil {
		return ErrClosed
	}
	return guarded("a record", func() error {
		first, _ := slices.BinarySearch(r.names, string(from))
		for _, name := range r.names[first:] {
			if !strings.HasPrefix(name, string(prefix)) || !visit([]byte(name), r.values[name]) {
				break
			}
		}
		return nil
	})
}

func (r *rescue) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, release := range r.releases {
		release()
	}
	r.values, r.releases = nil, nil
}
