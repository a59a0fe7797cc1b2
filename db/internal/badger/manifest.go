package badger

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/pb"
	"google.golang.org/protobuf/proto"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/levels"
	"github.com/axialdb/axialdb/db/internal/badger/logfile"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// A manifest is this header and then sets of changes:
//
//	header:  "Bdgr" | the caller's version (2) | Badger's version (2)
//	set:     length (4) | checksum (4) | pb.ManifestChangeSet
const (
	manifestMagic  = "Bdgr"
	manifestHeader = manifestMagic + "\x00\x00\x00\x08"
)

func readManifest(dir folder.Dir, files folder.Listing) (levels.List, error) {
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
	levelOf := map[int]int{}
	for number, t := range manifest.Tables {
		if t.Compression != options.None || t.KeyID != 0 || t.Level > levels.Last {
			return nil, logfile.UnknownLayout("%s is compressed, encrypted or too deep", folder.Table.Name(int(number)))
		}
		levelOf[int(number)] = int(t.Level)
	}
	return levels.Find(files, levelOf)
}

// writeManifest makes some tables the store's. Badger must be closed.
func (e *Engine) writeManifest(tables levels.List) error {
	var set pb.ManifestChangeSet
	for _, t := range tables {
		set.Changes = append(set.Changes, &pb.ManifestChange{Op: pb.ManifestChange_CREATE, Id: uint64(t.Number), Level: uint32(t.Level)})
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
	levelOf := map[int]int{}
	for _, t := range *e.tables.Load() {
		levelOf[t.Number] = t.Level
	}
	if err := e.dir.WriteNote(e.magic, noteOfTables, levelOf); err != nil {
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
func (e *Engine) currentTables(files folder.Listing) (levels.List, error) {
	var levelOf map[int]int
	noted, err := e.dir.ReadNote(e.magic, noteOfTables, &levelOf)
	if err != nil {
		return nil, err
	}
	if noted && len(files.Of(folder.WAL)) > 0 {
		return levels.Find(files, levelOf)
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
