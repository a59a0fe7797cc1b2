package badger

import (
	"bytes"
	"context"
	"errors"
	"math"

	"github.com/dgraph-io/badger/v4"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/internal/frame"
)

// A collection empties value logs. It commits their live records again, waits
// until no snapshot can read the old places, and then cuts the files. It works
// from the end of a log, so that on a full disk it can go in small steps, each
// paid for by the one before. A kill at any point leaves only waste.
type collection struct {
	s     *Engine
	host  engine.Host
	cuts  map[string]int64 // the new sizes of logs
	moved int              // bytes since the last cut
}

const (
	moveBatchSize = 8 << 20   // bounds the wait of other commits
	moveRoundSize = 512 << 20 // bounds the extra disk
)

// A span is where a frame lies in its log.
type span struct{ at, size int }

// collect empties those of the given closed logs that are waste by at least the
// given share.
func (s *Engine) collect(ctx context.Context, host engine.Host, logs listing, share float64) error {
	if len(logs) == 0 {
		return nil
	}
	// A damaged table would make live records look dead.
	if err := s.checkTables(); err != nil {
		return err
	}
	c := collection{s: s, host: host, cuts: map[string]int64{}}
	for _, log := range logs {
		live, size, err := s.liveFrames(log)
		if err == nil && float64(size) <= (1-share)*float64(log.size) {
			err = c.empty(ctx, log, live)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return c.cut(ctx)
}

// isLive reports whether f is the latest version of its record.
func (s *Engine) isLive(f frame.Frame) (live bool, err error) {
	err = s.handle.at(math.MaxUint64, func(txn *badger.Txn) error {
		item, err := txn.Get(f.Name)
		if errors.Is(err, badger.ErrKeyNotFound) {
			return nil
		}
		live = err == nil && item.Version() == f.Commit
		return err
	})
	return live, err
}

// liveFrames steps over damage, where Badger's own walk would stop.
func (s *Engine) liveFrames(log file) (live []span, size int64, err error) {
	err = s.dir.read(log, func(data []byte) error {
		for at, f := range s.magic.Carve(data) {
			if ok, err := s.isLive(f); err != nil {
				return err
			} else if ok {
				live = append(live, span{at, f.Size()})
				size += engine.CostOf(len(f.Name), len(f.Body)).Large
			}
		}
		return nil
	})
	return live, min(size, log.size), err
}

func (c *collection) empty(ctx context.Context, log file, live []span) error {
	for len(live) > 0 {
		left, err := c.move(ctx, log, live)
		if err = errors.Join(err, ctx.Err()); err == nil {
			live = left
			continue
		} else if !errors.Is(err, fault.ErrDiskFull) {
			return err
		}
		last := live[len(live)-1]
		if end := int64(last.at + last.size + 4); end < log.size { // Badger's checksum follows
			c.cuts[log.name], log.size = end, end
		}
		if len(c.cuts) == 0 {
			return err
		}
		if err := c.cut(ctx); err != nil {
			return err
		}
	}
	c.cuts[log.name] = 0
	if c.moved >= moveRoundSize {
		return c.cut(ctx)
	}
	return nil
}

// move commits again the last of some frames, at least one, and returns the
// others. A damaged body moves with its old checksum, and so stays damaged.
func (c *collection) move(ctx context.Context, log file, live []span) ([]span, error) {
	left := len(live)
	err := c.host.Rewrite(ctx, func(add func(frame.Frame) error) error {
		return c.s.dir.read(log, func(data []byte) error {
			for size := 0; left > 0 && size < moveBatchSize; left-- {
				f, ok := c.s.magic.Parse(data[live[left-1].at:])
				if !ok {
					return fault.Corrupt("%s changed while it was read", log.name)
				}
				f.Name = bytes.Clone(f.Name)
				ok, err := c.s.isLive(f)
				if ok {
					err = add(f)
				}
				if errors.Is(err, fault.ErrDiskFull) && left < len(live) {
					break
				} else if err != nil {
					return err
				}
				size += f.Size()
				c.moved += f.Size()
			}
			return nil
		})
	})
	return live[:left], err
}

func (c *collection) cut(ctx context.Context) error {
	if len(c.cuts) == 0 {
		return nil
	}
	if err := c.host.Drain(ctx); err != nil {
		return err
	}
	defer func() { clear(c.cuts); c.moved = 0 }()
	return c.s.exclusive(ctx, func() error {
		return c.s.restart(c.s.handle.merging, func() (err error) {
			for name, size := range c.cuts {
				err = errors.Join(err, c.s.dir.cut(name, size))
			}
			return err
		})
	})
}
