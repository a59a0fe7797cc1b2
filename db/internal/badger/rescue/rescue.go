// Package rescue reads a store's last state from its raw files, without Badger: of
// the frames with one name, the latest counts.
//
// A deleted catalogue entry leaves a frame with no body, which a merge keeps for as
// long as any older version. Records of deleted images may show, but the catalogue
// does not lead to them.
package rescue

import (
	"maps"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/logfile"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// Records are all that some files hold. Read them within folder.Guard.
type Records struct {
	magic    frame.Magic
	names    []string // sorted
	versions map[string]version
	mappings []folder.Mapping
}

// A version is the latest frame with a name.
type version struct {
	commit  uint64
	encoded []byte
}

// Open finds the records in some tables and logs.
func Open(dir folder.Dir, magic frame.Magic, files folder.Listing) (*Records, error) {
	r := &Records{magic: magic, versions: map[string]version{}}
	for _, f := range files {
		data, err := dir.Map(f)
		if err != nil {
			r.Close()
			return nil, err
		}
		r.mappings = append(r.mappings, data)
		// A fault loses the rest of one file, and what that costs is reported
		// like any other missing record.
		_ = folder.Guard(f.Name, func() error {
			r.carve(f, data)
			return nil
		})
	}
	maps.DeleteFunc(r.versions, func(name string, v version) bool { return len(v.encoded) == frame.Overhead+len(name) })
	r.names = slices.Sorted(maps.Keys(r.versions))
	return r, nil
}

func (r *Records) carve(file folder.File, data []byte) {
	if file.Kind == folder.WAL {
		_, end, err := logfile.Replay(file.Name, data)
		if err == nil && logfile.CommitsIn(r.magic, data[end:]) <= 1 {
			data = data[:end] // without the torn commit
		}
	}
	for at, f := range r.magic.Carve(data) {
		if !slices.Contains(frame.Copies[:], f.Name[0]) {
			r.keepIfLatest(f, data[at:][:f.Size()])
			continue
		}
		for _, first := range frame.Copies { // either copy stands in for the other
			f.Name = append([]byte{first}, f.Name[1:]...)
			r.keepIfLatest(f, r.magic.Encode(f))
		}
	}
}

func (r *Records) keepIfLatest(f frame.Frame, encoded []byte) {
	latest := r.versions[string(f.Name)].commit
	if f.Commit > latest || f.Commit == latest && f.Intact() {
		r.versions[string(f.Name)] = version{f.Commit, encoded}
	}
}

// Get is engine.Engine's, for the last state whatever the commit.
func (r *Records) Get(_ uint64, names [][]byte, use func(i int, value []byte)) error {
	for i, name := range names {
		if v, ok := r.versions[string(name)]; ok {
			use(i, v.encoded)
		}
	}
	return nil
}

// Scan is engine.Engine's, for the last state whatever the commit.
func (r *Records) Scan(_ uint64, prefix, from []byte, limit int, use func(name, value []byte)) error {
	first, _ := slices.BinarySearch(r.names, string(from))
	for _, name := range r.names[first:min(first+limit, len(r.names))] {
		if !strings.HasPrefix(name, string(prefix)) {
			break
		}
		use([]byte(name), r.versions[name].encoded)
	}
	return nil
}

// Close unmaps the files.
func (r *Records) Close() {
	for _, mapping := range r.mappings {
		mapping.Release()
	}
}
