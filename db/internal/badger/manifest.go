package badger

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/pb"
	"google.golang.org/protobuf/proto"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/logfile"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// lastLevel is the deepest of Badger's. The tables of level 0 overlap, and those of
// each other level do not. Of one name, a deeper level holds the older versions.
const lastLevel = 6

// A listedTable is one that counts. Any other is a leftover.
type listedTable struct {
	folder.File
	level int
}

// A tableList is sorted from the oldest to the newest: by level, and then by number.
// It is never changed.
type tableList []listedTable

// replaced returns the list without some tables, and with others.
func (l tableList) replaced(old, fresh tableList) tableList {
	isOld := map[int]bool{}
	for _, t := range old {
		isOld[t.Number] = true
	}
	list := slices.DeleteFunc(slices.Clone(l), func(t listedTable) bool { return isOld[t.Number] })
	list = append(list, fresh...)
	slices.SortFunc(list, func(a, b listedTable) int { return cmp.Or(b.level-a.level, a.Number-b.Number) })
	return list
}

func (l tableList) inLevel(level int) tableList {
	return slices.DeleteFunc(slices.Clone(l), func(t listedTable) bool { return t.level != level })
}

func (l tableList) files() (files folder.Listing) {
	for _, t := range l {
		files = append(files, t.File)
	}
	return files
}

func (l tableList) size() int64 { return l.files().Size() }

// listTables finds the files of some tables, given the level of each number.
func listTables(files folder.Listing, levels map[int]int) (tables tableList, err error) {
	byNumber := map[int]folder.File{}
	for _, f := range files.Of(folder.Table) {
		byNumber[f.Number] = f
	}
	for number, level := range levels {
		f, found := byNumber[number]
		if !found {
			return nil, folder.Missing(folder.Table.Name(number))
		}
		tables = append(tables, listedTable{f, level})
	}
	return tables.replaced(nil, nil), nil
}

// A manifest is this header and then sets of changes:
//
//	header:  "Bdgr" | the caller's version (2) | Badger's version (2)
//	set:     length (4) | checksum (4) | pb.ManifestChangeSet
const (
	manifestMagic  = "Bdgr"
	manifestHeader = manifestMagic + "\x00\x00\x00\x08"
)

func readManifest(dir folder.Dir, files folder.Listing) (tableList, error) {
	f, err := os.Open(dir.Path(folder.Manifest))
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	header := make([]byte, len(manifestHeader))
	_, err = f.ReadAt(header, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err == nil && bytes.HasPrefix(header, []byte(manifestMagic)) && string(header) != manifestHeader {
		return nil, logfile.UnknownLayout("%s has version %x", folder.Manifest, header[len(manifestMagic):])
	}
	manifest, _, err := badger.ReplayManifestFile(f, 0, badger.Options{})
	if err != nil {
		return nil, fault.Corrupt("%s: %v", folder.Manifest, err)
	}
	levels := map[int]int{}
	for number, t := range manifest.Tables {
		if t.Compression != options.None || t.KeyID != 0 || t.Level > lastLevel {
			return nil, logfile.UnknownLayout("%s is compressed, encrypted or too deep", folder.Table.Name(int(number)))
		}
		levels[int(number)] = int(t.Level)
	}
	return listTables(files, levels)
}

// writeManifest makes some tables the store's. Badger must be closed.
func (e *Engine) writeManifest(tables tableList) error {
	var set pb.ManifestChangeSet
	for _, t := range tables {
		set.Changes = append(set.Changes, &pb.ManifestChange{Op: pb.ManifestChange_CREATE, Id: uint64(t.Number), Level: uint32(t.level)})
	}
	changes, err := proto.Marshal(&set)
	if err != nil {
		return err
	}
	data := binary.BigEndian.AppendUint32([]byte(manifestHeader), uint32(len(changes)))
	data = binary.BigEndian.AppendUint32(data, frame.Checksum(changes))
	if err := e.dir.Replace(folder.Manifest, append(data, changes...)); err != nil {
		return err
	}
	e.tables.Store(&tables)
	return nil
}

// The note of the tables exists while Badger closes, and overrules the manifest: with
// the write-ahead log, the tables in it hold everything, whatever became of the new one.
const noteOfTables = "AXIALDB.tables"

func (e *Engine) noteTables() error {
	levels := map[int]int{}
	for _, t := range *e.tables.Load() {
		levels[t.Number] = t.level
	}
	if err := e.dir.WriteNote(e.magic, noteOfTables, levels); err != nil {
		return err
	}
	return e.dir.Sync()
}

func (e *Engine) dropNoteOfTables() error {
	if err := e.dir.Remove(noteOfTables); err != nil {
		return err
	}
	return e.dir.Sync()
}

// currentTables returns those that count, by what is on disk.
func (e *Engine) currentTables(files folder.Listing) (tableList, error) {
	var levels map[int]int
	noted, err := e.dir.ReadNote(e.magic, noteOfTables, &levels)
	if err != nil {
		return nil, err
	}
	if noted && len(files.Of(folder.WAL)) > 0 {
		return listTables(files, levels)
	}
	return readManifest(e.dir, files)
}

// checkKeyRegistry makes sure that Badger will accept its registry, which for us is a
// nonce and these words in the clear.
func checkKeyRegistry(dir folder.Dir) error {
	const nonceSize, words = 16, "Hello Badger"
	data, err := os.ReadFile(dir.Path(folder.KeyRegistry))
	if err == nil && string(data[min(nonceSize, len(data)):]) != words {
		return fault.Corrupt("%s is wrong", folder.KeyRegistry)
	}
	return err
}
