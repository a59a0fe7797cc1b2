package badger

import (
	"context"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/fb"
	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"google.golang.org/protobuf/proto"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/levels"
	"github.com/axialdb/axialdb/db/internal/fault"
)

// A depth says how much of a table to check.
type depth int

const (
	outerBlocks depth = iota // what opening it reads: the index, the first block and the last
	everyBlock
)

// checkTable verifies Badger's checksums over a table. Badger's own code for that
// parses first, and then panics or exits.
//
//	table:  block... | index | index length | checksum | checksum length
//	block:  entries | checksum | checksum length
func checkTable(ctx context.Context, name string, data []byte, depth depth) error {
	rest, sum := cutTrailer(data)
	blocks, index := cutTrailer(rest)
	if !matches(index, sum) {
		return fault.Corrupt("the index of %s has a wrong checksum", name)
	}
	offsets := fb.GetRootAsTableIndex(index, 0)
	count := offsets.OffsetsLength()
	var block fb.BlockOffset
	for i := 0; i < count; i++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if depth == outerBlocks && i > 0 {
			i = count - 1
		}
		offsets.Offsets(&block, i)
		end := uint64(block.Offset()) + uint64(block.Len())
		if end > uint64(len(blocks)) || !matches(cutTrailer(blocks[block.Offset():end])) {
			return fault.Corrupt("the block at byte %d of %s has a wrong checksum", block.Offset(), name)
		}
	}
	return nil
}

// cutTrailer splits off a field that is followed by its length.
func cutTrailer(b []byte) (rest, trailer []byte) {
	const lengthSize = 4
	end := len(b) - lengthSize
	if end < 0 || uint64(binary.BigEndian.Uint32(b[end:])) > uint64(end) {
		return nil, nil
	}
	start := end - int(binary.BigEndian.Uint32(b[end:]))
	return b[:start], b[start:end]
}

func matches(data, sum []byte) bool {
	var want pb.Checksum
	err := proto.Unmarshal(sum, &want)
	return err == nil && len(data) > 0 && want.Algo == pb.Checksum_CRC32C && y.VerifyChecksum(data, &want) == nil
}

// tableOptions are those with which Badger would write and read our tables.
func tableOptions() table.Options {
	defaults := badger.DefaultOptions("")
	return table.Options{BlockSize: defaults.BlockSize, BloomFalsePositive: defaults.BloomFalsePositive}
}

// A run is tables that do not overlap, in the order of their keys.
type run []*table.Table

// openTables are some tables, mapped for reading. Read them within folder.Guard.
type openTables struct {
	runs     []run // the newest first
	mappings []folder.Mapping
}

// open adds tables, once they have passed a check. Call close also after an error.
func (o *openTables) open(ctx context.Context, dir folder.Dir, tables levels.List, depth depth) error {
	options := tableOptions()
	level := 0
	for _, t := range slices.Backward(tables) {
		data, err := dir.Map(t.File)
		if err != nil {
			return err
		}
		o.mappings = append(o.mappings, data)
		if t.Level == 0 || t.Level != level {
			o.runs = append(o.runs, nil)
		}
		level = t.Level
		last := &o.runs[len(o.runs)-1]
		err = folder.Guard(t.Name, func() error {
			if err := checkTable(ctx, t.Name, data, depth); err != nil {
				return err
			}
			opened, err := table.OpenInMemoryTable(data, uint64(t.Number), &options)
			if err != nil {
				return fault.Corrupt("%s: %v", t.Name, err)
			}
			*last = append(*last, opened)
			if depth == everyBlock {
				data.Forget()
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, r := range o.runs {
		slices.SortFunc(r, func(a, b *table.Table) int { return y.CompareKeys(a.Smallest(), b.Smallest()) })
	}
	return nil
}

// forget keeps a pass over the tables from holding them all in memory.
func (o *openTables) forget() {
	for _, mapping := range o.mappings {
		mapping.Forget()
	}
}

func (o *openTables) close() {
	for _, mapping := range o.mappings {
		mapping.Release()
	}
	*o = openTables{}
}

// iterators returns one for each run.
func (o *openTables) iterators() (all []y.Iterator) {
	for _, r := range o.runs {
		all = append(all, table.NewConcatIterator(r, 0))
	}
	return all
}

// find returns the latest version of a key's name that is no later than the key's. Its
// Version is 0 if there is none. The hash is that of the name.
func (r run) find(key []byte, hash uint32) (found y.ValueStruct, err error) {
	i := sort.Search(len(r), func(i int) bool { return y.CompareKeys(r[i].Biggest(), key) >= 0 })
	if i == len(r) || r[i].DoesNotHave(hash) {
		return found, nil
	}
	iterator := r[i].NewIterator(0)
	defer iterator.Close() //nolint:errcheck // it only counts references
	iterator.Seek(key)
	if !iterator.Valid() {
		return found, fault.Corrupt("%s ends early", folder.Table.Name(int(r[i].ID())))
	}
	if y.SameKey(key, iterator.Key()) {
		found = iterator.Value()
		found.Version = y.ParseTs(iterator.Key())
	}
	return found, nil
}
