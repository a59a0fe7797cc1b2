// Package history is what one node knows of a shared store's commits: where they
// end, and the small records of the recent ones. With those it follows other nodes
// without asking the database for anything more. It does no I/O.
package history

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/axialdb/axialdb/db/internal/engine"
)

// A Position is the last commit that a node knows. Its token is random, so a
// database that has it has all that the node has ever seen on this timeline.
type Position struct {
	engine.Point
	Token int64
}

// A Commit is one row of the table of commits.
type Commit struct {
	Number  uint64
	Token   int64
	Records []Record
	Own     bool // this node made it, and knows that it did
}

// A History holds every commit after its start, up to its position. It is safe for
// concurrent use.
type History struct {
	limit int // of size

	stateLock sync.RWMutex // guards the rest
	position  Position
	lost      uint64 // the highest commit of any earlier timeline
	restarted uint64 // the ceilings may lack names that were trimmed before this commit
	start     Position
	commits   []Commit
	size      int
	versions  map[string][]version // of each name that the commits have, oldest first
	kinds     [256]kind            // by the first byte of a name
}

type version struct {
	commit uint64
	*Record
}

// A kind lets a scan be answered here. Names that end in an ID rise with time, so
// those that the latest commits added all lie above the ceiling.
type kind struct {
	ceiling string   // no greater name was written up to the start
	above   []string // the names in the commits that are greater, in order
}

// New returns a history that keeps about so many bytes. Restart must come first.
func New(limit int) *History { return &History{limit: limit} }

// Position returns the last commit known.
func (h *History) Position() Position {
	h.stateLock.RLock()
	defer h.stateLock.RUnlock()
	return h.position
}

// Lost returns the highest commit that was known on any earlier timeline.
func (h *History) Lost() uint64 {
	h.stateLock.RLock()
	defer h.stateLock.RUnlock()
	return h.lost
}

// Restart drops the commits and starts at a new position, unless the history has
// moved on from the one that the caller knew. Ceilings has, for each first byte in
// use, a name that is no less than any written up to there.
func (h *History) Restart(from, to Position, ceilings [][]byte) bool {
	h.stateLock.Lock()
	defer h.stateLock.Unlock()
	if h.position != from {
		return false
	}
	if to.Timeline != from.Timeline {
		h.lost = max(h.lost, from.Commit)
	}
	h.position = to
	h.restarted = to.Commit
	h.start = to
	h.commits = nil
	h.size = 0
	h.versions = map[string][]version{}
	h.kinds = [256]kind{}
	for _, name := range ceilings {
		k := &h.kinds[name[0]]
		k.ceiling = max(k.ceiling, string(name))
	}
	return true
}

// Extend adds the commits that follow a position, but for those that it has already.
// It reports false if they are of another history than this one has become.
func (h *History) Extend(from Position, commits []Commit) bool {
	h.stateLock.Lock()
	defer h.stateLock.Unlock()
	if from.Timeline != h.position.Timeline {
		return false
	}
	for _, c := range commits {
		if c.Number > h.position.Commit {
			h.add(c)
			continue
		}
		if token, ok := h.token(c.Number); !ok || token != c.Token {
			return false
		}
	}
	for h.size > h.limit {
		h.dropOldest()
	}
	return true
}

func (h *History) token(commit uint64) (int64, bool) {
	if commit <= h.start.Commit {
		return h.start.Token, commit == h.start.Commit
	}
	return h.commits[commit-h.start.Commit-1].Token, true
}

// recordOverhead is about what the structures here take for a record.
const recordOverhead = 192

func (r *Record) size() int { return recordOverhead + 2*len(r.Name) + len(r.Value) }

func (h *History) add(c Commit) {
	for i := range c.Records {
		r := &c.Records[i]
		name := string(r.Name)
		h.versions[name] = append(h.versions[name], version{c.Number, r})
		h.size += r.size()
		if k := &h.kinds[name[0]]; name > k.ceiling {
			if at, found := slices.BinarySearch(k.above, name); !found {
				k.above = slices.Insert(k.above, at, name)
			}
		}
	}
	h.commits = append(h.commits, c)
	h.position.Commit = c.Number
	h.position.Token = c.Token
}

func (h *History) dropOldest() {
	c := h.commits[0]
	h.commits = dropFirst(h.commits, 1)
	h.start.Commit = c.Number
	h.start.Token = c.Token
	for _, r := range c.Records {
		name := string(r.Name)
		h.size -= r.size()
		h.versions[name] = dropFirst(h.versions[name], 1)
		if len(h.versions[name]) == 0 {
			delete(h.versions, name)
		}
		k := &h.kinds[name[0]]
		k.ceiling = max(k.ceiling, name)
		k.above = dropFirst(k.above, sort.Search(len(k.above), func(i int) bool { return k.above[i] > k.ceiling }))
	}
}

// dropFirst lets the garbage collector have what the first elements refer to.
func dropFirst[T any](s []T, n int) []T {
	clear(s[:n])
	return s[n:]
}

// Forget drops the commits up to one, so that what was erased does not stay in memory.
func (h *History) Forget(upTo uint64) {
	h.stateLock.Lock()
	defer h.stateLock.Unlock()
	for len(h.commits) > 0 && h.commits[0].Number <= upTo {
		h.dropOldest()
	}
}

func (h *History) knows(at engine.Point) bool {
	return at.Timeline == h.position.Timeline && at.Commit >= h.restarted
}

// Get returns the state of each name at a point. The values never change.
func (h *History) Get(at engine.Point, names [][]byte) []Record {
	h.stateLock.RLock()
	defer h.stateLock.RUnlock()
	found := make([]Record, len(names))
	for i, name := range names {
		found[i] = Record{Name: name, State: Elsewhere}
		if h.knows(at) {
			found[i] = h.get(at.Commit, name)
		}
	}
	return found
}

func (h *History) get(commit uint64, name []byte) Record {
	versions := h.versions[string(name)]
	if n := sort.Search(len(versions), func(i int) bool { return versions[i].commit > commit }); n > 0 {
		return *versions[n-1].Record
	}
	if string(name) > h.kinds[name[0]].ceiling {
		return Record{Name: name, State: Deleted}
	}
	return Record{Name: name, State: Elsewhere}
}

// Scan is engine.Engine.Scan, for a prefix that is not empty. It reports false if
// the database must be asked.
func (h *History) Scan(at engine.Point, prefix, from []byte, limit int) (found []Record, ok bool) {
	h.stateLock.RLock()
	defer h.stateLock.RUnlock()
	if bytes.Compare(from, prefix) < 0 {
		from = prefix
	}
	k := &h.kinds[prefix[0]]
	if !h.knows(at) || string(from) <= k.ceiling {
		return nil, false
	}
	first, _ := slices.BinarySearch(k.above, string(from))
	for _, name := range k.above[first:] {
		if len(found) == limit || !strings.HasPrefix(name, string(prefix)) {
			break
		}
		r := h.get(at.Commit, []byte(name))
		if r.State == Elsewhere {
			return nil, false
		}
		if r.State == Held {
			found = append(found, r)
		}
	}
	return found, true
}

// Between returns the commits after one point and up to another. It reports false
// if it does not have them all.
func (h *History) Between(after, upTo engine.Point) ([]Commit, bool) {
	h.stateLock.RLock()
	defer h.stateLock.RUnlock()
	if after.Timeline != h.position.Timeline || after.Commit < h.start.Commit || upTo.Commit > h.position.Commit {
		return nil, false
	}
	return slices.Clone(h.commits[after.Commit-h.start.Commit : upTo.Commit-h.start.Commit]), true
}
