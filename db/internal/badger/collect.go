package badger

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/axialdb/axialdb/db/internal/badger/folder"
	"github.com/axialdb/axialdb/db/internal/badger/logfile"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// A collection empties value logs. It commits their live records again, waits until
// no snapshot can read the old places, and then cuts the files. It works from the end
// of a log, so that on a full disk it can go in small steps, each paid for by the one
// before. A kill at any point leaves only waste.
type collection struct {
	host       engine.Host
	share      float64 // of a log that must be waste for it to be emptied
	erasesRest bool    // the waste of other logs is overwritten with zeros

	engine *Engine
	cuts   map[string]int64 // the new sizes of logs
	moved  int              // bytes since the last cut
}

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

// collect goes through some logs that Badger has done with.
func (e *Engine) collect(ctx context.Context, c collection, logs folder.Listing) error {
	if len(logs) == 0 {
		return nil
	}
	// A damaged table would make live records look dead.
	if err := e.Check(ctx); err != nil {
		return err
	}
	c.engine = e
	c.cuts = map[string]int64{}
	for _, log := range logs {
		if err := c.collectLog(ctx, log); err != nil {
			return err
		}
	}
	return c.cut(ctx)
}

func (c *collection) collectLog(ctx context.Context, log folder.File) error {
	live, err := c.engine.liveRecords(ctx, log)
	if err != nil {
		return err
	}
	var size int64
	for _, record := range live {
		size += record.End - record.Start
	}
	if float64(size) <= (1-c.share)*float64(log.Size-logfile.HeaderSize) {
		return c.empty(ctx, log, live)
	}
	if !c.erasesRest {
		return nil
	}
	if slices.ContainsFunc(live, func(record logged) bool { return !record.isEntry }) {
		return c.empty(ctx, log, live) // it is not certain what lies between them
	}
	return c.erase(ctx, log, live)
}

// liveRecords steps over damage, where Badger's own walk would stop.
func (e *Engine) liveRecords(ctx context.Context, log folder.File) (live []logged, err error) {
	var all []logged
	err = e.dir.Read(log, func(data []byte) error {
		for at, f := range e.magic.Carve(data) {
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
	for some := range slices.Chunk(all, lookUpsPerTurn) {
		err := e.lookUp(ctx, func(r running) error {
			for _, record := range some {
				isLive, err := r.isLive(frame.Frame{Name: record.name, Commit: record.commit})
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
	err := c.engine.dir.Read(log, func(data []byte) error {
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
	if err := c.engine.drain(ctx, c.host); err != nil {
		return err
	}
	return c.engine.dir.Erase(log.Name, dead)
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
	e := c.engine
	left := len(live)
	moveSome := func(data []byte, add func(frame.Frame) error) error {
		for size := 0; left > 0 && size < moveBatchSize; left-- {
			record := live[left-1]
			f, ok := e.magic.Parse(data[record.frameStart:])
			if !ok {
				return fault.Corrupt("%s changed while it was read", log.Name)
			}
			f.Name = record.name // which outlives the mapping
			err := e.addIfLive(ctx, f, add)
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
	err := c.host.Rewrite(ctx, func(add func(frame.Frame) error) error {
		return e.dir.Read(log, func(data []byte) error { return moveSome(data, add) })
	})
	return live[:left], err
}

// addIfLive needs the turn.
func (e *Engine) addIfLive(ctx context.Context, f frame.Frame, add func(frame.Frame) error) error {
	if err := e.ensureStarted(ctx); err != nil {
		return err
	}
	isLive, err := running{e.session.db}.isLive(f)
	if !isLive {
		return err
	}
	return add(f)
}

func (c *collection) cut(ctx context.Context) error {
	if len(c.cuts) == 0 {
		return nil
	}
	if err := c.engine.drain(ctx, c.host); err != nil {
		return err
	}
	cuts := c.cuts
	c.cuts = map[string]int64{}
	c.moved = 0
	return c.engine.inTurn(ctx, func() error { return c.engine.restart(ctx, change{cuts: cuts}) })
}
