package review

import (
	"cmp"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/page"
)

// These types are what the page reads. Paths are as the terminal would show them.

type state struct {
	update
	Images  int      `json:"images"`
	Edited  bool     `json:"edited"`
	Lasting bool     `json:"lasting"`
	Into    string   `json:"into"`
	Mirrors []mirror `json:"mirrors"`
}

// An update is the groups that a command has changed.
type update struct {
	Groups   []groupView `json:"groups"`
	CanUndo  bool        `json:"canUndo"`
	Done     string      `json:"done,omitempty"`
	Problems []string    `json:"problems,omitempty"`
}

type groupView struct {
	ID      int        `json:"id"`
	Partial bool       `json:"partial,omitempty"` // its files share only parts, and none can be moved
	Files   []fileView `json:"files"`
}

type fileView struct {
	ID       int    `json:"id"`
	Folder   string `json:"folder"`
	Name     string `json:"name"`
	Format   string `json:"format"`
	Width    int    `json:"width"`
	Height   int    `json:"height"`
	Size     int    `json:"size"`
	Spare    int64  `json:"spare"`
	Modified string `json:"modified,omitempty"`

	Keeper   *int     `json:"keeper,omitempty"` // that holds all of it
	Reason   string   `json:"reason,omitempty"`
	Locked   string   `json:"locked,omitempty"`
	Outlines []string `json:"outlines,omitempty"` // of the parts that it shares, as SVG's points

	Ticked    bool `json:"ticked,omitempty"`
	Moved     bool `json:"moved,omitempty"`
	Dismissed bool `json:"dismissed,omitempty"`
}

// A mirror is a folder whose pictures have their keepers in one other.
type mirror struct {
	Folder   string `json:"folder"`
	Of       string `json:"of"`
	Pictures int    `json:"pictures"` // all that Folder has
	Files    []int  `json:"files"`    // those that are copies
	Spare    int64  `json:"spare"`
}

func (s *Session) state(*http.Request) (*state, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &state{
		update: *s.updateOf(s.files), Images: s.library.Images, Edited: s.library.Threshold > db.Same,
		Lasting: s.lasting, Into: console.Plain(s.into), Mirrors: s.mirrors(),
	}, nil
}

// updateOf describes the groups of some files.
func (s *Session) updateOf(files []*file) *update {
	u := &update{Groups: []groupView{}, CanUndo: len(s.batches) > 0}
	seen := map[*group]bool{}
	for _, f := range files {
		if !seen[f.group] {
			seen[f.group] = true
			u.Groups = append(u.Groups, s.viewOfGroup(f.group))
		}
	}
	return u
}

func (s *Session) viewOfGroup(g *group) groupView {
	view := groupView{ID: g.id, Partial: g.partial}
	for _, f := range g.files {
		view.Files = append(view.Files, s.viewOf(f))
	}
	return view
}

func (s *Session) viewOf(f *file) fileView {
	r := f.record
	view := fileView{
		ID: f.id, Folder: console.Plain(filepath.Dir(r.Key)), Name: console.Plain(filepath.Base(r.Key)),
		Format: r.Format, Width: r.Width, Height: r.Height, Size: r.Size, Spare: r.Spare,
		Reason: f.Reason, Locked: s.locked(f), Outlines: f.outlines(),
		Ticked: f.ticked, Moved: f.moved, Dismissed: f.dismissed != nil,
	}
	if !r.ModTime.IsZero() {
		view.Modified = r.ModTime.Format(time.DateOnly)
	}
	if f.Offered() {
		view.Keeper = &s.byRecord[f.Keeper].id
	}
	return view
}

func (f *file) outlines() (outlines []string) {
	if !f.group.partial {
		return slices.DeleteFunc([]string{page.Outline(f.Match.Query)}, func(points string) bool { return points == "" })
	}
	if f.Match.Part != nil {
		return []string{page.Polygon(f.Match.Part.Query)}
	}
	for _, other := range f.group.files[1:] {
		outlines = append(outlines, page.Polygon(other.Match.Part.Stored))
	}
	return outlines
}

// A folder mirrors another if at least this many of its pictures, and half of them, are
// copies of the other's.
const leastMirrored = 2

func (s *Session) mirrors() []mirror {
	found := map[[2]string]*mirror{}
	for _, f := range s.files {
		if f.Keeper == nil {
			continue
		}
		folders := [2]string{filepath.Dir(f.record.Key), filepath.Dir(f.Keeper.Key)}
		if found[folders] == nil {
			found[folders] = &mirror{Folder: console.Plain(folders[0]), Of: console.Plain(folders[1]), Pictures: s.library.PicturesIn(folders[0])}
		}
		found[folders].Files = append(found[folders].Files, f.id)
		found[folders].Spare += f.record.Spare
	}
	mirrors := []mirror{}
	for m := range maps.Values(found) {
		if m.Folder != m.Of && len(m.Files) >= leastMirrored && 2*len(m.Files) >= m.Pictures {
			mirrors = append(mirrors, *m)
		}
	}
	slices.SortFunc(mirrors, func(a, b mirror) int {
		return cmp.Or(cmp.Compare(b.Spare, a.Spare), cmp.Compare(a.Files[0], b.Files[0]))
	})
	return mirrors
}
