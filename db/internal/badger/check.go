package badger

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/fb"
	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/badger/v4/y"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// errMissing marks the damage that refuses a store outright: reading what is
// left of it would pass a part off as the whole.
var errMissing = fmt.Errorf("%w: a file is missing", fault.ErrCorrupt)

func missing(name string) error {
	return fmt.Errorf("%w: %s; put it back, or salvage the rest", errMissing, name)
}

// check reads the files without changing them. It returns ErrCorrupt for any
// that would make Badger panic, lose data or refuse to open. The bodies of
// value logs are left to each read, as damage there costs only its own record.
// So, in a large store, are the inner blocks of tables, until a merge is due.
func (s *Engine) check(files listing, sealed *seal) error {
	required := []string{badger.ManifestFilename, badger.KeyRegistryFileName}
	if sealed != nil {
		required = slices.Sorted(maps.Keys(sealed.Sizes))
	}
	present := map[string]int64{}
	for _, f := range files {
		present[f.name] = f.size
	}
	for _, name := range required {
		if _, ok := present[name]; !ok {
			return missing(name)
		}
	}
	if sealed != nil {
		for _, name := range required {
			if present[name] != sealed.Sizes[name] {
				return fault.Corrupt("%s has %d bytes, and had %d", name, present[name], sealed.Sizes[name])
			}
		}
		if sum, err := s.manifestSum(); err != nil {
			return err
		} else if sum != sealed.Manifest {
			return fault.Corrupt("%s has a wrong checksum", badger.ManifestFilename)
		}
	}
	tables, err := s.tables(files)
	if err != nil {
		return err
	}
	if _, err := badger.OpenKeyRegistry(badger.KeyRegistryOptions{Dir: string(s.dir), ReadOnly: true}); err != nil {
		return fault.Corrupt("%s: %v", badger.KeyRegistryFileName, err)
	}

	whole := tables.size() <= checkedAtOpen
	s.unchecked.Store(!whole)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range tables {
		group.Go(func() error { return s.dir.read(f, func(data []byte) error { return checkTable(f.name, data, whole) }) })
	}
	for _, f := range append(files.with(logExt), files.with(walExt)...) {
		group.Go(func() error { return s.checkLog(f) })
	}
	return group.Wait()
}

// checkedAtOpen is as many bytes of tables as take a few milliseconds to check.
const checkedAtOpen = 16 << 20

// tables returns those that the manifest names.
func (s *Engine) tables(files listing) (tables listing, err error) {
	f, err := os.Open(s.dir.path(badger.ManifestFilename))
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	manifest, _, err := badger.ReplayManifestFile(f, 0, badger.Options{})
	if err != nil {
		return nil, fault.Corrupt("%s: %v", badger.ManifestFilename, err)
	}
	for _, f := range files.with(tableExt) {
		if _, ok := manifest.Tables[uint64(f.number)]; ok {
			delete(manifest.Tables, uint64(f.number))
			tables = append(tables, f)
		}
	}
	for number := range manifest.Tables {
		return nil, missing(numberedName(tableExt, int(number)))
	}
	return tables, nil
}

// checkTable verifies Badger's checksums over a table. Badger's own code for
// that parses first, and panics in goroutines where we cannot recover.
//
//	table:  block... | index | index length | checksum | checksum length
//	block:  entries | checksum | checksum length
func checkTable(name string, data []byte, whole bool) error {
	rest, sum := cutTrailer(data)
	_, index := cutTrailer(rest)
	if !matches(index, sum) {
		return fault.Corrupt("the index of %s has a wrong checksum", name)
	}
	var block fb.BlockOffset
	for i, table := 0, fb.GetRootAsTableIndex(index, 0); i < table.OffsetsLength(); i++ {
		if !whole && i == 1 {
			i = table.OffsetsLength() - 1 // Badger's Open reads the first and the last
		}
		table.Offsets(&block, i)
		if !matches(cutTrailer(data[block.Offset():][:block.Len()])) {
			return fault.Corrupt("the block at byte %d of %s has a wrong checksum", block.Offset(), name)
		}
	}
	return nil
}

// cutTrailer splits off a field that is followed by its length.
func cutTrailer(b []byte) (rest, trailer []byte) {
	end := len(b) - 4
	if end < 0 || uint64(binary.BigEndian.Uint32(b[end:])) > uint64(end) {
		return nil, nil
	}
	start := end - int(binary.BigEndian.Uint32(b[end:]))
	return b[:start], b[start:end]
}

func matches(data, sum []byte) bool {
	var want pb.Checksum
	return len(data) > 0 && proto.Unmarshal(sum, &want) == nil && want.Algo == pb.Checksum_CRC32C && y.VerifyChecksum(data, &want) == nil
}

// Both kinds of log start with the ID of an encryption key, for us zero, and a
// nonce that goes unused.
const (
	logHeaderSize = 20
	keyIDSize     = 8
)

func (s *Engine) checkLog(log file) (err error) {
	if log.ext == walExt {
		if log.size, err = s.dir.used(log); err != nil {
			return err
		}
	}
	return s.dir.read(log, func(data []byte) error {
		if len(bytes.TrimLeft(data[:min(keyIDSize, len(data))], "\x00")) > 0 {
			return fault.Corrupt("the header of %s is wrong", log.name)
		}
		if log.ext == walExt {
			if _, torn := replayable(s.magic, data); !torn {
				return fault.Corrupt("%s has a wrong checksum before its last commit", log.name)
			}
		}
		return nil
	})
}

// replayable returns where the last commit that Badger would replay from a
// write-ahead log ends, and whether the rest can be one torn commit. If it
// holds two, the first was acknowledged, and Badger would silently drop it.
func replayable(m frame.Magic, wal []byte) (end int, torn bool) {
	const endsCommit = 1 << 7
	for at := logHeaderSize; at < len(wal); {
		n, err := logEntrySize(wal[at:])
		if err != nil {
			break
		}
		if wal[at]&endsCommit != 0 {
			end = at + n
		}
		at += n
	}
	commits := map[uint64]bool{}
	for _, f := range m.Carve(wal[end:]) {
		commits[f.Commit] = true
	}
	return end, len(commits) <= 1
}

var errLogEntry = errors.New("bad log entry")

// logEntrySize checks the entry that b starts with:
//
//	flags | user flags | key length | value length | expiry | key | value | checksum
func logEntrySize(b []byte) (int, error) {
	at, fields := min(2, len(b)), [3]uint64{}
	for i := range fields {
		v, n := binary.Uvarint(b[at:])
		if n <= 0 || v > 1<<32 {
			return 0, errLogEntry
		}
		fields[i], at = v, at+n
	}
	end := uint64(at) + fields[0] + fields[1]
	if end+4 > uint64(len(b)) || frame.Checksum(b[:end]) != binary.BigEndian.Uint32(b[end:]) {
		return 0, errLogEntry
	}
	return int(end) + 4, nil
}
