// Package collect returns the space of dead records in the value logs.
//
// To empty a log, it commits the live records again, waits until no snapshot can read the
// old places, and then cuts the file. It works from the end of a log, so that on a full disk
// it can go in small steps, each paid for by the one before. A kill at any point leaves
// only waste.
package collect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/logfile"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// A Store is the engine whose logs are collected. Its Drain also waits for a commit that is
// being written.
type Store interface {
	engine.Host

	// InTurn runs do within the engine's turn.
	InTurn(ctx context.Context, do func() error) error

	// IsLive reports whether a record's latest version is of a commit. It needs the turn.
	IsLive(ctx context.Context, name []byte, commit uint64) (bool, error)

	// Cut gives some logs new sizes, by name.
	Cut(ctx context.Context, sizes map[string]int64) error
}

// A Policy says what to do with a log.
type Policy struct {
	Share      float64 // of a log that must be waste for it to be emptied
	ErasesRest bool    // the waste of other logs is overwritten with zeros
}

type collection struct {
	Policy
	store Store
	dir   folder.Dir
	magic frame.Magic
	cuts  map[string]int64 // the new sizes of logs
	moved int              // bytes since the last cut
}

// Logs goes through some logs that Badger has done with. The tables must have been
// checked, as a damaged one would make live records look dead.
func Logs(ctx context.Context, store Store, dir folder.Dir, magic frame.Magic, logs folder.Listing, policy Policy) error {
	c := collection{Policy: policy, store: store, dir: dir, magic: magic, cuts: map[string]int64{}}
	for _, log := range logs {
		if err := c.collectLog(ctx, log); err != nil {
			return err
		}
	}
	return c.cut(ctx)
}

// LookUpsPerTurn is as many as keep a commit waiting for a millisecond or two.
const LookUpsPerTurn = 1024

const (
	moveBatchSize = 4 << 20   // bounds the wait of other commits
	moveRoundSize = 512 << 20 // bounds the extra disk
)

// A logged record is a frame in a value log.
type logged struct {
	name        []byte
	commit      uint64
	frameStart  int64
	folder.Span      // of Badger's entry around the frame
	isEntry     bool // such an entry is there
}

func (c *collection) collectLog(ctx context.Context, log folder.File) error {
	live, err := c.liveRecords(ctx, log)
	if err != nil {
		return err
	}
	var size int64
	for _, record := range live {
		size += record.End - record.Start
	}
	if float64(size) <= (1-c.Share)*float64(log.Size-logfile.HeaderSize) {
		return c.empty(ctx, log, live)
	}
	if !c.ErasesRest {
		return nil
	}
	if slices.ContainsFunc(live, func(record logged) bool { return !record.isEntry }) {
		return c.empty(ctx, log, live) // it is not certain what lies between them
	}
	return c.erase(ctx, log, live)
}

// liveRecords steps over damage, where Badger's own walk would stop.
func (c *collection) liveRecords(ctx context.Context, log folder.File) (live []logged, err error) {
	var all []logged
	err = c.dir.Read(log, func(data []byte) error {
		for at, f := range c.magic.Carve(data) {
			if err := ctx.Err(); err != nil {
				return err
			}
			before, after := logfile.Margins(len(f.Name), f.Size())
			start := max(at-before, 0)
			entry, ok := logfile.Parse(data[start:])
			all = append(all, logged{
				name:       bytes.Clone(f.Name),
				commit:     f.Commit,
				frameStart: int64(at),
				Span:       folder.Span{Start: int64(start), End: int64(at + f.Size() + after)},
				isEntry:    ok && len(entry.Value) == f.Size() && bytes.HasPrefix(entry.Key, f.Name),
			})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(all, LookUpsPerTurn) {
		err := c.store.InTurn(ctx, func() error {
			for _, record := range some {
				isLive, err := c.store.IsLive(ctx, record.name, record.commit)
				if err != nil {
					return err
				}
				if isLive {
					live = append(live, record)
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return live, nil
}

// erase overwrites what lies between the live records of a log. So erasing one image
// does not cost the rewriting of a thousand others.
func (c *collection) erase(ctx context.Context, log folder.File, live []logged) error {
	var dead []folder.Span
	err := c.dir.Read(log, func(data []byte) error {
		end := logged{Span: folder.Span{Start: log.Size}}
		gap := folder.Span{Start: logfile.HeaderSize}
		for _, record := range append(live, end) {
			gap.End = record.Start
			if gap.Start < gap.End && len(bytes.TrimLeft(data[gap.Start:gap.End], "\x00")) > 0 {
				dead = append(dead, gap)
			}
			gap.Start = record.End
		}
		return nil
	})
	if err != nil || len(dead) == 0 {
		return err
	}
	if err := c.store.Drain(ctx); err != nil {
		return err
	}
	return c.dir.Erase(log.Name, dead)
}

func (c *collection) empty(ctx context.Context, log folder.File, live []logged) error {
	for len(live) > 0 {
		left, moveErr := c.move(ctx, log, live)
		if moveErr == nil {
			live = left
			continue
		}
		if !errors.Is(moveErr, fault.ErrDiskFull) {
			return moveErr
		}
		if end := live[len(live)-1].End; end < log.Size {
			c.cuts[log.Name] = end
			log.Size = end
		}
		if len(c.cuts) == 0 {
			return moveErr
		}
		if err := c.cut(ctx); err != nil {
			return err
		}
	}
	c.cuts[log.Name] = 0
	if c.moved >= moveRoundSize {
		return c.cut(ctx)
	}
	return nil
}

// move commits again the last of some records, at least one, and returns the others.
// A damaged body moves with its old checksum, and so stays damaged.
func (c *collection) move(ctx context.Context, log folder.File, live []logged) ([]logged, error) {
	left := len(live)
	moveSome := func(data []byte, add func(frame.Frame) error) error {
		for size := 0; left > 0 && size < moveBatchSize; left-- {
			record := live[left-1]
			f, ok := c.magic.Parse(data[record.frameStart:])
			if !ok {
				return fault.Corrupt("%s changed while it was read", log.Name)
			}
			f.Name = record.name // which outlives the mapping
			isLive, err := c.store.IsLive(ctx, f.Name, f.Commit)
			if isLive {
				err = add(f)
			}
			if errors.Is(err, fault.ErrDiskFull) && left < len(live) {
				break
			}
			if err != nil {
				return err
			}
			size += f.Size()
			c.moved += f.Size()
		}
		return nil
	}
	err := c.store.Rewrite(ctx, func(add func(frame.Frame) error) error {
		return c.dir.Read(log, func(data []byte) error { return moveSome(data, add) })
	})
	return live[:left], err
}

func (c *collection) cut(ctx context.Context) error {
	if len(c.cuts) == 0 {
		return nil
	}
	if err := c.store.Drain(ctx); err != nil {
		return err
	}
	cuts := c.cuts
	c.cuts = map[string]int64{}
	c.moved = 0
	return c.store.Cut(ctx, cuts)
}

// SmallLogs picks logs to join once there are many. None is larger than half of the
// others together, so a record moves only a logarithmic number of times.
func SmallLogs(logs folder.Listing) folder.Listing {
	const many, small = 8, 16 << 20
	logs = logs.Where(func(f folder.File) bool { return f.Size <= small })
	slices.SortFunc(logs, func(a, b folder.File) int { return cmp.Compare(a.Size, b.Size) })
	for len(logs) >= many && 3*logs[len(logs)-1].Size > logs.Size() {
		logs = logs[:len(logs)-1]
	}
	if len(logs) < many {
		return nil
	}
	return logs
}
