package folder

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// WriteNote stores a value as a frame of JSON. The file's name is not yet durable.
func (d Dir) WriteNote(magic frame.Magic, name string, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return d.Write(name, magic.Encode(frame.New([]byte(name), body)))
}

// ReadNote reports whether the note is there and whole.
func (d Dir) ReadNote(magic frame.Magic, name string, value any) (found bool, err error) {
	data, err := d.readIfThere(name)
	body, whole := magic.Open(data, []byte(name))
	if err != nil || !whole {
		return false, err
	}
	return json.Unmarshal(body, value) == nil, nil
}

const sealFile = "AXIALDB.seal"

// A Seal exists only while a store is cleanly closed, and says what its files then
// were. Without it, they may end in a torn write.
type Seal struct {
	Sizes map[string]int64 `json:"sizes"`

	// Badger takes a damaged length in its manifest for a torn write, forgets
	// the rest, and deletes the tables that it named.
	Manifest uint32 `json:"manifest"`

	Measured
}

// Measured is what was last found in the value logs, so that the next writer need
// not look again.
type Measured struct {
	Derived int64 `json:"derived,omitempty"` // live bytes that the head does not count, for each image
	Kept    int64 `json:"kept,omitempty"`    // other such bytes, and waste that is too spread out to collect
}

func (d Dir) manifestSum() (uint32, error) {
	data, err := os.ReadFile(d.Path(Manifest))
	return frame.Checksum(data), err
}

// WriteSeal seals a store that nothing has open.
func (d Dir) WriteSeal(magic frame.Magic, measured Measured) error {
	files, err := d.Settle()
	if err != nil {
		return err
	}
	seal := Seal{Sizes: map[string]int64{}, Measured: measured}
	for _, f := range files {
		seal.Sizes[f.Name] = f.Size
	}
	seal.Manifest, err = d.manifestSum()
	if err != nil {
		return err
	}
	return d.WriteNote(magic, sealFile, seal)
}

// ReadSeal returns nil if there is no whole seal. Recovering from a crash that did
// not happen is harmless.
func (d Dir) ReadSeal(magic frame.Magic) (*Seal, error) {
	var seal Seal
	found, err := d.ReadNote(magic, sealFile, &seal)
	if !found {
		return nil, err
	}
	return &seal, nil
}

// BreakSeal comes before any other change.
func (d Dir) BreakSeal() error {
	if err := d.Remove(sealFile); err != nil {
		return err
	}
	return d.Sync()
}

// ErrMissing marks the damage that refuses a store outright: reading what is left
// of it would pass a part off as the whole.
var ErrMissing = fmt.Errorf("%w: a file is missing", fault.ErrCorrupt)

// Missing returns an ErrMissing that names the file.
func Missing(name string) error {
	return fmt.Errorf("%w: %s; put it back, or salvage the rest", ErrMissing, name)
}

// Check compares files with their seal, which may be nil.
func (d Dir) Check(files Listing, seal *Seal) error {
	required := []string{Manifest, KeyRegistry}
	if seal != nil {
		required = slices.Sorted(maps.Keys(seal.Sizes))
	}
	sizes := map[string]int64{}
	for _, f := range files {
		sizes[f.Name] = f.Size
	}
	for _, name := range required {
		if _, ok := sizes[name]; !ok {
			return Missing(name)
		}
	}
	if seal == nil {
		return nil
	}
	for _, name := range required {
		if sizes[name] != seal.Sizes[name] {
			return fault.Corrupt("%s has %d bytes, and had %d", name, sizes[name], seal.Sizes[name])
		}
	}
	sum, err := d.manifestSum()
	if err == nil && sum != seal.Manifest {
		return fault.Corrupt("%s has a wrong checksum", Manifest)
	}
	return err
}
