package badger

import (
	"encoding/json"
	"os"

	"github.com/dgraph-io/badger/v4"

	"github.com/axialdb/axialdb/db/internal/frame"
)

// The seal exists only while a store is cleanly closed, and says what its files
// then were. Without it, they may end in a torn write.
const sealFile = "AXIALDB.seal"

type seal struct {
	Sizes map[string]int64 `json:"sizes"`

	// Badger takes a damaged length in its manifest for a torn write, forgets
	// the rest, and deletes the tables that it named.
	Manifest uint32 `json:"manifest"`
}

func (s *Engine) manifestSum() (uint32, error) {
	data, err := os.ReadFile(s.dir.path(badger.ManifestFilename))
	return frame.Checksum(data), err
}

func (s *Engine) writeSeal() error {
	files, err := s.dir.settle()
	if err != nil {
		return err
	}
	sealed := seal{Sizes: map[string]int64{}}
	for _, f := range files {
		sealed.Sizes[f.name] = f.size
	}
	if sealed.Manifest, err = s.manifestSum(); err != nil {
		return err
	}
	body, err := json.Marshal(sealed)
	if err != nil {
		return err
	}
	return s.dir.write(sealFile, s.magic.Encode(frame.New([]byte(sealFile), body)))
}

// readSeal returns nil if there is no whole seal. Recovering from a crash that
// did not happen is harmless.
func (s *Engine) readSeal() *seal {
	data, _ := os.ReadFile(s.dir.path(sealFile))
	var sealed seal
	if body, ok := s.magic.Open(data, []byte(sealFile)); !ok || json.Unmarshal(body, &sealed) != nil {
		return nil
	}
	return &sealed
}
