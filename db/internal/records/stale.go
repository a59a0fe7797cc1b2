package records

import (
	"encoding/binary"
	"fmt"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/builtin"
)

// An image is outdated if it was written by a release that derived something in another
// way. An upgrade writes it again. If its raster is of an older version, it is also
// stale, and stays so unless its file is at hand. Neither is damage.

// Stamp marks an entry that is not outdated. It rises with each version that it sums.
const Stamp = codec.Format + raster.Version + feature.Version + builtin.Version

// Unfinished marks an entry as outdated although this release wrote it.
const Unfinished = 1

// Outdated reports whether an upgrade has to write the image again.
func (e *Entry) Outdated() bool { return e.Stamp != Stamp }

// Stale reports whether this release would decode the image's file to another raster.
func (e *Entry) Stale() bool { return e.RasterVersion != raster.Version }

// Stamped returns a stored head as this release counts.
func Stamped(h codec.Head) (codec.Head, error) {
	if h.Stamp > Stamp {
		return h, fmt.Errorf("%w: a later release has written to it; upgrade axialdb", codec.ErrFormat)
	}
	if h.Stamp < Stamp {
		h.Stamp = Stamp
		h.Outdated = h.Images
	}
	if h.RasterVersion != raster.Version {
		h.RasterVersion = raster.Version
		h.Stale = h.Images
	}
	return h, nil
}

// A stale image may look unlike its own file as that is decoded now. So that the file
// still finds it, it has a note under the file's hash.

// HashStart is enough of a hash to look an image up by.
func HashStart(hash [32]byte) uint64 { return binary.BigEndian.Uint64(hash[:]) }

func (e *Entry) staleName() []byte {
	return binary.BigEndian.AppendUint64(idName(stale, HashStart(e.Hash)), e.ID)
}

// StaleOfFile returns the IDs of at least the stale images of a file that are not outdated.
func (r Reader) StaleOfFile(hash [32]byte) (ids []uint64, err error) {
	prefix := idName(stale, HashStart(hash))
	for note, err := range r.scan(prefix, prefix) {
		if err != nil {
			return nil, err
		}
		if id := note.name[len(prefix):]; len(id) == idNameLength-1 {
			ids = append(ids, binary.BigEndian.Uint64(id))
		}
	}
	return ids, nil
}

// Completed returns an entry with its hash, which in format 1 only the raster has. If
// that is damaged, the hash stays zero.
func (r Reader) Completed(e *Entry) (*Entry, error) {
	if e.Space != Images || e.Stamp != 0 {
		return e, nil
	}
	body, err := r.Read(Raster, e.ID)
	if err != nil {
		return e, fault.Ignore(err, fault.ErrCorrupt)
	}
	completed := *e
	_, packed, _ := codec.DecodeKeyed(body)
	if stored, err := codec.DecodeRaster(packed); err == nil {
		completed.Hash = stored.Hash
	}
	return &completed, nil
}
