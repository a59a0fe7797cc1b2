package commit

import (
	"context"
	"maps"
	"slices"

	"github.com/axialdb/axialdb/db/internal/engine"
)

// A staging holds the files that one Update has sent ahead to a shared engine, so that
// a conflict does not send them again.
type staging struct {
	engine  engine.Shared
	handles map[stagedChunk]engine.Staged
}

// A stagedChunk is known by its memory, as an image's file never changes.
type stagedChunk struct {
	key   string
	first *byte
	size  int
}

func chunksOf(w *Write) (ids []stagedChunk, chunks [][]byte) {
	chunks = w.Records.FileChunks()
	for _, chunk := range chunks {
		ids = append(ids, stagedChunk{w.Key, &chunk[0], len(chunk)})
	}
	return ids, chunks
}

// stage gives each write the handles of its file.
func (s *staging) stage(ctx context.Context, writes []*Write) error {
	if s.engine == nil {
		return nil
	}
	var fresh []stagedChunk
	var bodies [][]byte
	for _, w := range writes {
		ids, chunks := chunksOf(w)
		for i, id := range ids {
			if _, known := s.handles[id]; !known {
				fresh = append(fresh, id)
				bodies = append(bodies, chunks[i])
			}
		}
	}
	handles, err := s.engine.Stage(ctx, bodies)
	if err != nil {
		return err
	}
	if s.handles == nil {
		s.handles = map[stagedChunk]engine.Staged{}
	}
	for i, id := range fresh {
		s.handles[id] = handles[i]
	}
	for _, w := range writes {
		ids, _ := chunksOf(w)
		for _, id := range ids {
			w.Records.Staged = append(w.Records.Staged, s.handles[id])
		}
	}
	return nil
}

// taken notes that some writes were committed.
func (s *staging) taken(writes []*Write) {
	if len(s.handles) == 0 {
		return
	}
	for _, w := range writes {
		ids, _ := chunksOf(w)
		for _, id := range ids {
			delete(s.handles, id)
		}
	}
}

// discard gives up all that was not taken.
func (s *staging) discard() {
	if len(s.handles) > 0 {
		s.engine.Discard(slices.Collect(maps.Values(s.handles)))
		clear(s.handles)
	}
}
