package commit

import (
	"context"
	"errors"

	"github.com/axialdb/axialdb/db/internal/content"
	"github.com/axialdb/axialdb/db/internal/engine"
	"github.com/axialdb/axialdb/db/internal/records"
)

// commitLoop is the committer.
func (p *Pipeline) commitLoop(last *queued) {
	for range p.queue.wake {
		for last.next.Load() != nil {
			group := p.commitGroup(last)
			last = group[len(group)-1]
			p.stateLock.Lock()
			p.published = last // even if all failed, or writers would conflict with them for ever
			p.stateLock.Unlock()
			for _, q := range group {
				q.proposal = nil
				close(q.done)
			}
			p.WakeChores()
		}
	}
}

// commitGroup writes as one batch as many of the transactions after last as fit.
// It returns at least one, each with its outcome.
func (p *Pipeline) commitGroup(last *queued) (group []*queued) {
	ctx := context.Background()
	if p.Shared != nil {
		ctx = p.draining // Close does not wait for a server that is down
	}
	turn, before, err := p.beginGroup(ctx)
	if err != nil {
		for next := last.next.Load(); next != nil; next = next.next.Load() {
			next.err = err
			group = append(group, next.queued)
		}
		return group
	}
	defer turn.End()
	batch := p.records.NewBatch(ctx, turn, before.Head)
	var changed *others
	if p.Shared != nil {
		changed = p.othersUpTo(batch.Last.Context(), before)
	}
	_ = batch.Foresee(queuedAfter(last)) // Add meets any error again
	var accepted []*queued
	var puts []*Write
	for next := last.next.Load(); next != nil; next = next.next.Load() {
		next.err = next.addTo(batch, before.Basis, changed)
		if errors.Is(next.err, records.ErrBatchFull) {
			break
		}
		group = append(group, next.queued)
		if next.err != nil {
			continue // no other has seen its writes, so it fails alone
		}
		accepted = append(accepted, next.queued)
		for _, w := range next.proposal.Writes {
			if w.Records.AddsImage() {
				puts = append(puts, w)
			}
		}
	}
	if len(accepted) == 0 {
		return group
	}
	if err := batch.Commit(); err != nil {
		for _, q := range accepted {
			q.err = err
		}
		return group
	}
	p.publish(&Edit{before, batch.Head, before.Basis, puts, batch.Removed}, group[len(group)-1])
	p.Counters.Syncs.Add(1)
	p.Counters.Commits.Add(int64(len(accepted)))
	p.Counters.Puts.Add(int64(len(puts)))
	p.Counters.Removals.Add(int64(len(batch.Removed)))
	return group
}

func (p *Pipeline) beginGroup(ctx context.Context) (engine.Turn, *Snapshot, error) {
	if r := p.reserved.Swap(nil); r != nil {
		return r.turn, r.before, nil
	}
	return p.begin(ctx)
}

// addTo adds the transaction to a batch, with its vectors in a basis, unless its writer
// has withdrawn it or other processes have changed too much.
func (q *queued) addTo(batch *records.Batch, basis *content.Basis, changed *others) error {
	q.taken = q.taken || q.claimed.CompareAndSwap(false, true)
	if !q.taken {
		return context.Canceled
	}
	if changed != nil {
		if err := changed.withinTurn(q.proposal); err != nil {
			return err
		}
	}
	all := make([]*records.Write, len(q.proposal.Writes))
	for i, w := range q.proposal.Writes {
		if w.Records.AddsImage() {
			w.Records.SetVector(w.Image.VectorIn(basis).Record)
		}
		all[i] = w.Records
	}
	return batch.Add(all)
}

// queuedAfter returns the records of all the transactions after one.
func queuedAfter(last *queued) (all []*records.Write) {
	for next := last.next.Load(); next != nil; next = next.next.Load() {
		for _, w := range next.proposal.Writes {
			all = append(all, w.Records)
		}
	}
	return all
}
