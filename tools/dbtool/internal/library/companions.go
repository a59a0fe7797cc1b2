package library

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/axialdb/axialdb/tools/dbtool/internal/companion"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

// companions reads each folder once, and each companion once for each stamp that it has.
type companions struct {
	mu      sync.Mutex // guards the maps
	folders map[string]func() (*companion.Folder, error)
	digests map[digestKey][sha256.Size]byte
	used    map[digestKey]bool // the digests that this run needed
}

func newCompanions() *companions {
	return &companions{
		folders: map[string]func() (*companion.Folder, error){},
		digests: map[digestKey][sha256.Size]byte{},
		used:    map[digestKey]bool{},
	}
}

// A digestKey stands for a path and a stamp, without naming the path.
type digestKey [16]byte

func (c *companions) folderOf(path string) (*companion.Folder, error) {
	dir := filepath.Dir(path)
	c.mu.Lock()
	read := c.folders[dir]
	if read == nil {
		read = sync.OnceValues(func() (*companion.Folder, error) { return companion.Read(dir) })
		c.folders[dir] = read
	}
	c.mu.Unlock()
	return read()
}

// refresh forgets a path's folder if it has changed.
func (c *companions) refresh(path string) {
	folder, err := c.folderOf(path)
	if err != nil || folder.Changed() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.folders, filepath.Dir(path))
	}
}

func (c *companions) of(picture string) ([]string, error) {
	folder, err := c.folderOf(picture)
	if err != nil {
		return nil, err
	}
	return folder.Of(picture), nil
}

func (c *companions) digest(ctx context.Context, path string, info fs.FileInfo) (digest [sha256.Size]byte, err error) {
	long := sha256.Sum256(fmt.Append(nil, path, "\x00", walk.StampOf(info)))
	key := digestKey(long[:])
	c.mu.Lock()
	digest, known := c.digests[key]
	c.mu.Unlock()
	if !known {
		digest, err = disk.Digest(ctx, path)
	}
	if err != nil {
		return digest, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.digests[key] = digest
	c.used[key] = true
	return digest, nil
}

// equal reports whether one path is a companion that stands for another.
func (c *companions) equal(ctx context.Context, staying, going string) bool {
	if staying == going {
		return true
	}
	a, errA := os.Lstat(staying)
	b, errB := os.Lstat(going)
	if errA != nil || errB != nil || !a.Mode().IsRegular() || !b.Mode().IsRegular() || a.Size() != b.Size() {
		return false
	}
	digestA, errA := c.digest(ctx, staying, a)
	digestB, errB := c.digest(ctx, going, b)
	return errA == nil && errB == nil && digestA == digestB
}

// match returns a picture's companions of which a keeper has no equal, and the keeper's
// that stand for the rest.
func (c *companions) match(ctx context.Context, keeper, picture string) (lacking, standing []string, err error) {
	own, err := c.of(picture)
	if err != nil || len(own) == 0 {
		return nil, nil, err
	}
	keepers, err := c.of(keeper)
	if err != nil {
		return nil, nil, err
	}
	for _, path := range own {
		i := slices.IndexFunc(keepers, func(staying string) bool { return c.equal(ctx, staying, path) })
		if i < 0 {
			lacking = append(lacking, path)
		} else {
			standing = append(standing, keepers[i])
		}
	}
	return lacking, standing, nil
}

// Companions returns the paths of a file's sidecars, film and raw file.
func (l *Library) Companions(f *File) []string {
	paths, _ := l.companions.of(f.Key)
	return paths
}

// tiedDown says which files beside a picture keep it from going, or is empty.
func (l *Library) tiedDown(ctx context.Context, keeper, f *File) string {
	lacking, _, err := l.companions.match(ctx, keeper.Key, f.Key)
	if err != nil {
		return "may have companions, as a folder cannot be listed"
	}
	if lacking != nil {
		var named []string
		for _, path := range lacking {
			named = append(named, companion.Kind(path)+" ("+console.Plain(filepath.Base(path))+")")
		}
		return "has " + english.WordSeries(named, "and")
	}
	return l.boundBy(l.companions, f)
}

// boundBy says which companion cannot go with a file, or whose companion the file is.
func (l *Library) boundBy(c *companions, f *File) string {
	folder, err := c.folderOf(f.Key)
	if err != nil {
		return "may have companions, as a folder cannot be listed"
	}
	if owners := folder.Owners(f.Key); companion.IsRaw(f.Key) && owners != nil {
		return "belongs with " + names(owners)
	}
	for _, path := range folder.Of(f.Key) {
		id, err := identify(path)
		if err == nil && l.linkedTo[id] {
			return "has a companion that a symbolic link points to"
		}
		if l.Exclude.Match(path) {
			return "has a companion that is excluded"
		}
	}
	return ""
}

func names(paths []string) string {
	var bases []string
	for _, path := range paths {
		bases = append(bases, console.Plain(filepath.Base(path)))
	}
	return strings.Join(bases, ", ")
}

// settleCompanions names the companions that go with each copy. A raw file among them
// is then not shown as staying in a group of its own.
func (l *Library) settleCompanions(groups []*Group) {
	offers := Offers(groups)
	plan := l.NewPlan(offers)
	plan.companions = l.companions
	for _, offer := range offers {
		along := plan.along(offer.Copy.Key)
		plan.note(offer.Copy.Key, along)
		if along != nil {
			offer.member.Reason += "; goes with " + names(along) + ", which the keeper has too"
		}
	}
	for _, g := range groups {
		g.Members = slices.DeleteFunc(g.Members, func(m *Member) bool { return m.Keeper == nil && plan.gone[m.Key] })
	}
}
