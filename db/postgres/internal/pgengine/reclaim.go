package pgengine

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/postgres/internal/node"
	"github.com/axialdb/axialdb/db/postgres/internal/wire"
)

// Reclaim implements engine.Engine.
func (e *Engine) Reclaim(ctx context.Context, host engine.Host, effort engine.Effort) error {
	if effort == engine.Everything {
		return e.erase(ctx, host)
	}
	if time.Since(e.reclaimed) < e.config.frozenAfter() {
		return nil
	}
	e.reclaimed = time.Now()
	if err := e.settle(ctx); err != nil {
		return err
	}
	if err := e.trim(ctx); err != nil {
		return err
	}
	if e.bucket != nil && effort == engine.WhenDue {
		if err := e.sweepIfDue(ctx); err != nil {
			return err
		}
	}
	return e.collect(ctx, false)
}

// settle moves the horizon up to what every node has left behind, and has had time to.
// A node that joins meanwhile starts at a later commit than this statement can see.
func (e *Engine) settle(ctx context.Context) error {
	return e.shared.Do(ctx, wire.Hasty,
		node.DeleteExpired,
		wire.SQL(`DELETE FROM @checkpoints WHERE expires < now()`),
		wire.SQL(`
			UPDATE @state s SET settled = greatest(settled, least(
				(SELECT number - 1 FROM @commits WHERE number > s.settled AND made > now() - $1 ORDER BY number LIMIT 1),
				(SELECT max(number) FROM @commits),
				(SELECT min(oldest) FROM @nodes)))`, e.config.settling()),
		wire.SQL(`UPDATE @state SET horizon = greatest(horizon, settled), journal = least(settled, (SELECT min(number) FROM @checkpoints))`),
		wire.SQL(`
			DELETE FROM @commits WHERE number < (SELECT least(trimmed, settled,
				(SELECT number FROM @commits WHERE made > now() - $1 ORDER BY number LIMIT 1)) FROM @state)`, e.config.tokenLife()))
}

// erase deletes all that the latest commit cannot see, once no node is before that.
func (e *Engine) erase(ctx context.Context, host engine.Host) error {
	target, err := e.Latest(ctx)
	if err != nil {
		return err
	}
	if err := host.Drain(ctx); err != nil {
		return err
	}
	if err := e.awaitNodes(ctx, target); err != nil {
		return err
	}
	if err := e.trim(ctx); err != nil {
		return err
	}
	if err := e.collect(ctx, true); err != nil {
		return err
	}
	if e.bucket != nil {
		if err := removeAll(ctx, e.bucket, e.strays(ctx, e.bucket.KeepsVersions(ctx))); err != nil {
			return err
		}
	}
	return e.shared.Vacuum(ctx, recordTable, vectorTable, "commits", "files")
}

// nodePoll is how often erase looks whether the nodes have moved on.
const nodePoll = 25 * time.Millisecond

// awaitNodes moves the horizon to a point as soon as no node holds an earlier one. It
// also voids the checkpoints before that, so that their nodes replace them.
func (e *Engine) awaitNodes(ctx context.Context, target engine.Point) error {
	for {
		var reached bool
		err := e.shared.Do(ctx, wire.Durable,
			node.DeleteExpired,
			wire.SQL(`
				UPDATE @state SET horizon = greatest(horizon, least($1, (SELECT max(number) FROM @commits)))
				WHERE NOT EXISTS (SELECT FROM @nodes WHERE oldest < $1) RETURNING true`, target.Commit).Each(func(wire.Row) { reached = true }))
		if err != nil {
			return err
		}
		if reached && e.discarding.Load() == 0 {
			return e.shared.Do(ctx, wire.Durable, wire.SQL(`DELETE FROM @checkpoints WHERE number < $1`, target.Commit))
		}
		if e.history.Position().Timeline != target.Timeline {
			return errTimeline
		}
		select {
		case <-time.After(nodePoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// trim deletes the versions that no commit from the horizon on can see.
func (e *Engine) trim(ctx context.Context) error {
	for more := true; more; {
		err := e.shared.Retry(ctx, func() (err error) {
			more, err = e.trimStep(ctx)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// One step trims up to so many commits, or about so many bytes of their summaries.
const (
	trimCommits = 256
	trimSize    = 2 << 20
)

// deleteReplaced takes names, each with a commit that changed it. A file in a bucket
// is kept for a restore of the database to an earlier time, which brings back one in
// the database by itself.
const deleteReplaced = `
	WITH gone AS (
		DELETE FROM @TABLE r USING unnest($1, $2, $3) n (number, name, digest)
		WHERE r.name = n.name AND r.digest = n.digest AND r.added <= n.number AND (r.added < n.number OR r.value IS NULL)
		RETURNING r.file)
	UPDATE @files SET due = now() + CASE WHEN $4 THEN (SELECT keep_files FROM @state) ELSE '0' END
	WHERE id = ANY (ARRAY(SELECT file FROM gone WHERE file IS NOT NULL))`

// trimStep is one transaction, so that it cannot read one server and write another.
// It is durable, as a file must not go while a standby still has its record.
func (e *Engine) trimStep(ctx context.Context) (more bool, err error) {
	conn, err := e.shared.Acquire(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Release()
	var last uint64
	var damage error
	newest := map[string]uint64{} // the last commit that changed each name
	read := wire.SQL(`
		SELECT number, token, summary FROM (
			SELECT *, sum(octet_length(summary)) OVER (ORDER BY number ROWS UNBOUNDED PRECEDING) - octet_length(summary) AS before
			FROM @commits WHERE number > (SELECT trimmed FROM @state) AND number <= (SELECT horizon FROM @state)
			ORDER BY number LIMIT $1) c
		WHERE before < $2`, trimCommits, trimSize)
	err = conn.Begin(ctx, wire.Durable, read.Each(func(r wire.Row) {
		c, err := decodeCommit(r)
		damage = cmp.Or(damage, err)
		last = c.Number
		for _, record := range c.Records {
			newest[string(record.Name)] = c.Number
		}
	}))
	if err := cmp.Or(err, damage); err != nil || last == 0 {
		return false, err
	}
	changed := lookups{}
	for _, name := range slices.Sorted(maps.Keys(newest)) {
		changed.add([]byte(name), int64(newest[name]))
	}
	var calls []wire.Call
	for table, l := range changed {
		calls = append(calls, wire.SQL(inTable(table, deleteReplaced), l.numbers, l.names, l.digests, e.bucket != nil))
	}
	return true, conn.Run(ctx, append(calls,
		wire.SQL(`UPDATE @commits SET summary = NULL WHERE number > (SELECT trimmed FROM @state) AND number <= $1`, last),
		wire.SQL(`UPDATE @state SET trimmed = greatest(trimmed, $1)`, last),
		wire.Commit)...)
}

// checkpointLife is how long the journal is kept for a checkpoint.
const checkpointLife = 7 * 24 * time.Hour

// registry implements checkpoint.Registry.
type registry struct{ *Engine }

func (e registry) Register(commit uint64) (note string, err error) {
	position := e.history.Position()
	if commit <= e.history.Lost() {
		return "", nil // it may be of the timeline that was lost
	}
	ctx, cancel := context.WithTimeout(e.life, registryWait)
	defer cancel()
	id := rand.Text()
	insert := wire.SQL(`
		INSERT INTO @checkpoints (id, number, expires) SELECT $1, $2, now() + $3 FROM @commits, @state
		WHERE number = $4 AND token = $5 AND horizon <= $2 RETURNING true`, id, commit, checkpointLife, position.Commit, position.Token)
	err = e.shared.Transact(ctx, wire.Hasty, insert.Each(func(wire.Row) { note = id }))
	if err != nil {
		return "", err
	}
	return note, nil
}

// registryWait bounds a call that has no context. A store can do without its checkpoints.
const registryWait = 2 * time.Second

func (e registry) Has(note string) (has bool) {
	ctx, cancel := context.WithTimeout(e.life, registryWait)
	defer cancel()
	err := e.shared.Do(ctx, wire.Snapshot, wire.SQL(`SELECT FROM @checkpoints WHERE id = $1`, note).Each(func(wire.Row) { has = true }))
	return has && err == nil
}
