package commit

import (
	"context"
	"errors"

	"github.com/axialdb/axialdb/db/internal/content"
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
				q.writes = nil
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
	turn, err := p.Engine.Begin(ctx)
	if err != nil {
		first := last.next.Load().queued
		first.err = err
		return []*queued{first}
	}
	defer turn.End()
	before := p.Current()
	batch := p.records.NewBatch(ctx, turn, before.Head)
	_ = batch.Foresee(queuedAfter(last)) // Add meets any error again
	var accepted []*queued
	var puts []*Write
	for next := last.next.Load(); next != nil; next = next.next.Load() {
		next.err = next.addTo(batch, before.Basis)
		if errors.Is(next.err, records.ErrBatchFull) {
			break
		}
		group = append(group, next.queued)
		if next.err != nil {
			continue // no other has seen its writes, so it fails alone
		}
		accepted = append(accepted, next.queued)
		for _, w := range next.writes {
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

// addTo adds the transaction to a batch, with its vectors in a basis, unless its writer
// has withdrawn it.
func (q *queued) addTo(batch *records.Batch, basis *content.Basis) error {
	q.taken = q.taken || q.claimed.CompareAndSwap(false, true)
	if !q.taken {
		return context.Canceled
	}
	all := make([]*records.Write, len(q.writes))
	for i, w := range q.writes {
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
		for _, w := range next.writes {
			all = append(all, w.Records)
		}
	}
	return all
}
