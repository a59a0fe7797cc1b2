package badger

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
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

func (s *Engine) rescue(files listing) error {
	r := &rescue{values: map[string][]byte{}}
	s.source = r
	if tables, err := s.tables(files); err == nil && s.readSeal() == nil {
		// A kill can leave the input of a merge behind, without its deletions.
		files = slices.Concat(tables, files.with(logExt), files.with(walExt))
	}
	commits := map[string]uint64{}
	keep := func(name string, f frame.Frame, value []byte) {
		if f.Commit > commits[name] || f.Commit == commits[name] && f.Intact() {
			commits[name], r.values[name] = f.Commit, value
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
				if end, torn := replayable(s.magic, data); torn {
					data = data[:end]
				}
			}
			for at, f := range s.magic.Carve(data) {
				if !slices.Contains(frame.Copies[:], f.Name[0]) {
					keep(string(f.Name), f, data[at:][:f.Size()])
					continue
				}
				for _, first := range frame.Copies { // either copy stands in for the other
					f.Name = append([]byte{first}, f.Name[1:]...)
					keep(string(f.Name), f, s.magic.Encode(f))
				}
			}
			return nil
		})
	}
	maps.DeleteFunc(r.values, func(name string, value []byte) bool { return len(value) == frame.Overhead+len(name) })
	r.names = slices.Sorted(maps.Keys(r.values))
	return nil
}

func (r *rescue) get(_ uint64, names [][]byte, use func(i int, value []byte)) error {
	return r.read(func() {
		for i, name := range names {
			if value, ok := r.values[string(name)]; ok {
				use(i, value)
			}
		}
	})
}

func (r *rescue) scan(_ uint64, prefix, from []byte, limit int, use func(name, value []byte)) error {
	return r.read(func() {
		first, _ := slices.BinarySearch(r.names, string(from))
		for _, name := range r.names[first:min(first+limit, len(r.names))] {
			if !strings.HasPrefix(name, string(prefix)) {
				break
			}
			use([]byte(name), r.values[name])
		}
	})
}

func (r *rescue) read(do func()) error {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.values == nil {
		return fault.ErrClosed
	}
	return guarded("a record", func() error {
		do()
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
