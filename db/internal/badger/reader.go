package badger

import (
	"bytes"
	"context"
	"math"

	"github.com/dgraph-io/badger/v4/skl"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/levels"
	"github.com/axialdb/axialdb/db/internal/badger/logfile"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// A reader is the source that reads Badger's files as they were when it opened. It
// changes none, and except on Windows it holds no descriptor.
type reader struct {
	tables openTables
	recent *skl.Skiplist          // a copy of the write-ahead logs
	logs   map[int]*folder.Reader // the value logs, by number

	logsOfLastCommit []string
}

// What the write-ahead logs end in, if it is not a known commit.
const (
	noCommit   = 0
	afterCrash = math.MaxUint64 // any commit, which a torn one may follow
)

// openReader opens some tables, and the logs among some files.
func (e *Engine) openReader(tables levels.List, depth depth, files folder.Listing, last uint64) (*reader, error) {
	r := &reader{logs: map[int]*folder.Reader{}}
	err := r.tables.open(context.Background(), e.dir, tables, depth)
	if err == nil {
		err = r.openLogs(e.dir, files.Of(folder.Log))
	}
	if err == nil {
		err = folder.Guard("a write-ahead log", func() error { return e.replay(r, files.Of(folder.WAL), last) })
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *reader) openLogs(dir folder.Dir, logs folder.Listing) error {
	for _, f := range logs {
		if f.Size <= logfile.HeaderSize {
			continue
		}
		log, err := dir.OpenReader(f)
		if err != nil {
			return err
		}
		r.logs[f.Number] = log
		err = folder.Guard(f.Name, func() error {
			id, err := log.Bytes(folder.Span{End: logfile.KeyIDSize})
			if err != nil {
				return err
			}
			return logfile.CheckKeyID(f.Name, id)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// replay gives a reader the commits in the write-ahead logs.
func (e *Engine) replay(r *reader, wals folder.Listing, last uint64) error {
	var all []logfile.Commit
	laterCommitBegan := false
	for _, f := range wals {
		data, err := e.dir.Map(f)
		if err != nil {
			return err
		}
		defer data.Release()
		if err := logfile.CheckKeyID(f.Name, data[:min(logfile.KeyIDSize, len(data))]); err != nil {
			return err
		}
		commits, end, err := logfile.Replay(f.Name, data)
		if err != nil {
			return err
		}
		all = append(all, commits...)
		if last != afterCrash {
			continue
		}
		unfinished := logfile.CommitsIn(e.magic, data[end:])
		if unfinished > 1 {
			return fault.Corrupt("%s has a wrong checksum before its last commit", f.Name)
		}
		laterCommitBegan = unfinished == 1 || laterCommitBegan && len(commits) == 0
	}
	if len(all) > 0 && !laterCommitBegan { // or else it was synced
		whole, err := r.hasValuesOf(all[len(all)-1])
		if err != nil {
			return err
		}
		if !whole {
			all = all[:len(all)-1]
		}
	}
	var found uint64 = noCommit
	if len(all) > 0 {
		found = all[len(all)-1].Number
	}
	if last != afterCrash && found != last {
		return logfile.UnknownLayout("the logs that were just written end in commit %d and not %d", found, last)
	}
	r.recent = newSkiplist(all)
	return nil
}

// hasValuesOf reports whether the value logs hold all the large values of a commit.
func (r *reader) hasValuesOf(c logfile.Commit) (bool, error) {
	logs := map[int]bool{}
	for _, pointing := range c.Entries {
		if pointing.Flags&logfile.FlagPointer == 0 {
			continue
		}
		entry, found, err := r.entryAt(pointing.Value)
		if err != nil || !found || !entry.Intact() || !bytes.Equal(entry.Key, pointing.Key) {
			return false, err
		}
		pointer, _ := logfile.ParsePointer(pointing.Value)
		logs[pointer.Log] = true
	}
	for number := range logs {
		r.logsOfLastCommit = append(r.logsOfLastCommit, folder.Log.Name(number))
	}
	return true, nil
}

func newSkiplist(commits []logfile.Commit) *skl.Skiplist {
	size := 2 * heldOverhead // the list's own head
	for _, c := range commits {
		for _, entry := range c.Entries {
			size += heldOverhead + int64(len(entry.Key)+len(entry.Value))
		}
	}
	list := skl.NewSkiplist(size)
	for _, c := range commits {
		for _, entry := range c.Entries {
			list.Put(entry.Key, y.ValueStruct{Meta: entry.Flags, ExpiresAt: entry.Expiry, Value: entry.Value})
		}
	}
	return list
}

func (r *reader) Close() {
	r.tables.close()
	for _, log := range r.logs {
		log.Close()
	}
}

// isDeletion reports whether a version says that its name has no value. The only
// values that expire are tombstones.
func isDeletion(v y.ValueStruct) bool { return v.Meta&logfile.FlagDeleted != 0 || v.ExpiresAt != 0 }

func (r *reader) entryAt(encodedPointer []byte) (entry logfile.Entry, found bool, err error) {
	pointer, ok := logfile.ParsePointer(encodedPointer)
	log := r.logs[pointer.Log]
	if !ok || log == nil {
		return entry, false, nil
	}
	data, err := log.Bytes(folder.Span{Start: pointer.Start, End: pointer.End})
	entry, found = logfile.Parse(data)
	return entry, found, err
}

// value returns nil if the value cannot be found, which its frame's reader reports.
func (r *reader) value(v y.ValueStruct) ([]byte, error) {
	if v.Meta&logfile.FlagPointer == 0 {
		return v.Value, nil
	}
	entry, _, err := r.entryAt(v.Value)
	return entry.Value, err
}

func (r *reader) Get(commit uint64, names [][]byte, use func(i int, value []byte)) error {
	for i, name := range names {
		key := y.KeyWithTs(name, commit)
		hash := y.Hash(name)
		latest := r.recent.Get(key)
		for _, run := range r.tables.runs {
			found, err := run.find(key, hash)
			if err != nil {
				return err
			}
			if found.Version > latest.Version {
				latest = found
			}
		}
		if latest.Version == 0 || isDeletion(latest) {
			continue
		}
		value, err := r.value(latest)
		if err != nil {
			return err
		}
		use(i, value)
	}
	return nil
}

func (r *reader) Scan(commit uint64, prefix, from []byte, limit int, use func(name, value []byte)) error {
	versions := table.NewMergeIterator(append(r.tables.iterators(), r.recent.NewUniIterator(false)), false)
	defer versions.Close() //nolint:errcheck // it only counts references
	var name []byte
	for versions.Seek(y.KeyWithTs(from, commit)); limit > 0 && versions.Valid(); versions.Next() {
		key := versions.Key()
		if !bytes.HasPrefix(y.ParseKey(key), prefix) {
			break
		}
		if y.ParseTs(key) > commit || bytes.Equal(y.ParseKey(key), name) {
			continue
		}
		name = append(name[:0], y.ParseKey(key)...)
		if isDeletion(versions.Value()) {
			continue
		}
		value, err := r.value(versions.Value())
		if err != nil {
			return err
		}
		use(name, value)
		limit--
	}
	return nil
}
