//go:build unix

package db_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/rpc"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

// A traffic is clients that upload through three processes without pause.
type traffic struct {
	t        *testing.T
	replicas [3]atomic.Pointer[replica]
	stopped  atomic.Bool
	clients  errgroup.Group

	acknowledged atomic.Int64
	outcomes     [9]map[string]Outcome // by client, and then by the name of the upload
}

// Few pictures make many races.
const trafficPictures = 6

func startTraffic(t *testing.T, place servertest.Place) *traffic {
	tr := &traffic{t: t}
	for i, r := range startReplicas(t, place, 8) {
		tell[[]string](t, r, "Copies", 0)
		tr.replicas[i].Store(r)
	}
	for client := range tr.outcomes {
		tr.outcomes[client] = map[string]Outcome{}
		tr.clients.Go(func() error { return tr.upload(client) })
	}
	t.Cleanup(func() { tr.stopped.Store(true) })
	return tr
}

func (tr *traffic) upload(client int) error {
	rng := rand.New(rand.NewPCG(uint64(client), 0))
	for serial := 0; !tr.stopped.Load(); serial++ {
		u := Upload{client, serial, rng.IntN(trafficPictures), rng.IntN(3), rng.IntN(2) == 0}
		outcome, err := ask[Outcome](tr.replicas[client%3].Load(), "Upload", u)
		if _, answered := errors.AsType[rpc.ServerError](err); answered {
			tr.stopped.Store(true)
			return err
		}
		tr.outcomes[client][u.name()] = outcome
		if outcome == acknowledged {
			tr.acknowledged.Add(1)
		} else {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return nil
}

// await waits until some more uploads are acknowledged.
func (tr *traffic) await(uploads int64) {
	tr.t.Helper()
	want := tr.acknowledged.Load() + uploads
	for start := time.Now(); tr.acknowledged.Load() < want; time.Sleep(time.Millisecond) {
		if tr.stopped.Load() {
			tr.t.Fatal(tr.clients.Wait())
		}
		if time.Since(start) > 2*time.Minute {
			tr.t.Fatal("the store takes no more uploads")
		}
	}
}

// finish checks that no upload was lost or doubled, and that no two copies got in.
func (tr *traffic) finish(place servertest.Place) {
	t := tr.t
	tr.await(10)
	tr.stopped.Store(true)
	check(t, tr.clients.Wait())
	store := openShared(t, place, &db.Options{Witnesses: 8})
	wantNoOrphans(t, store, place) // which also waits for the nodes that were killed

	receipts := valuesUnder(t, store, "receipt/")
	counts := valuesUnder(t, store, "count/")
	totals := map[Outcome]int{}
	for client, outcomes := range tr.outcomes {
		count := 0
		for name, outcome := range outcomes {
			_, stored := receipts[name]
			if outcome == acknowledged && !stored || outcome == refused && stored {
				t.Errorf("upload %s has the outcome %d, and stored is %t", name, outcome, stored)
			}
			if stored {
				count++
			}
			totals[outcome]++
		}
		if got := counts[strconv.Itoa(client)]; cmp.Or(got, "0") != strconv.Itoa(count) {
			t.Errorf("client %d has %d uploads, which made %s commits", client, count, got)
		}
	}
	t.Logf("%d uploads were acknowledged, %d refused and %d unanswered", totals[acknowledged], totals[refused], totals[unknown])

	for picture := range trafficPictures {
		stored := must(view(store, func(tx *db.Txn) ([]string, error) { return keysIn(tx, fmt.Sprintf("%02d/", picture)) }))
		for i := range tr.replicas {
			if found := tell[[]string](t, tr.replicas[i].Load(), "Copies", picture); len(stored) > 1 || !slices.Equal(found, stored) {
				t.Errorf("of picture %d the store has %v, and replica %d finds %v", picture, stored, i, found)
			}
		}
	}
}

// TestSharedCutConnections cuts in turn a commit before it arrives, a commit before its
// answer does, and a connection at random.
func TestSharedCutConnections(t *testing.T) {
	onEachServer(t, func(t *testing.T, place servertest.Place) {
		relay := must(servertest.NewRelay(place.URL().Host, 0))
		t.Cleanup(relay.Close)
		tr := startTraffic(t, place.At(relay.Host()))
		var next atomic.Int64 // the verdict on the next commit
		relay.Judge(func(request []byte) servertest.Verdict {
			if !bytes.Contains(request, []byte("avreceipt/")) || !bytes.Contains(request, []byte("\x00\x00\x00\x02ah")) {
				return servertest.Pass
			}
			return servertest.Verdict(next.Swap(int64(servertest.Pass)))
		})
		for cut := range scaled("AXIALDB_CUTS", 30) {
			if verdict := []servertest.Verdict{servertest.CutBefore, servertest.CutAfter, servertest.Pass}[cut%3]; verdict != servertest.Pass {
				next.Store(int64(verdict))
			} else if !relay.CutOne() {
				t.Fatal("there is no connection to cut")
			}
			for tr.await(2); next.Load() != int64(servertest.Pass); {
				tr.await(1)
			}
		}
		tr.finish(place)
	})
}

func TestSharedKilledNodes(t *testing.T) {
	place := servertest.NewPlace(t, servertest.Postgres).WithBucket(t).With("timeout", "3s")
	tr := startTraffic(t, place)
	for kill := range scaled("AXIALDB_KILLS", 4) {
		tr.await(10)
		tr.replicas[kill%3].Load().kill()
		next := startReplica(t, place, 8)
		tell[[]string](t, next, "Copies", 0)
		tr.replicas[kill%3].Store(next)
	}
	tr.finish(place)
}

// TestSharedFrozenNodes stops a process that has the turn, until the others have gone on
// and have compacted without it.
func TestSharedFrozenNodes(t *testing.T) {
	place := servertest.NewPlace(t, servertest.Postgres).WithBucket(t).With("timeout", "2s")
	tr := startTraffic(t, place)
	const turnsLeft = `SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE relation = '@turn'::regclass AND granted AND state_change < now() - interval '40 ms' AND wait_event_type = 'Client'`
	for freeze := range scaled("AXIALDB_FREEZES", 1) {
		frozen := tr.replicas[freeze%3].Load().process.Process
		for {
			tr.await(1)
			check(t, frozen.Signal(syscall.SIGSTOP))
			time.Sleep(50 * time.Millisecond)
			if place.Count(t, turnsLeft) > 0 {
				break
			}
			check(t, frozen.Signal(syscall.SIGCONT))
		}
		tr.await(20)
		for start := time.Now(); ; { // a busy machine can make any node miss so short a timeout
			_, err := ask[bool](tr.replicas[(freeze+1)%3].Load(), "Maintain", "compact")
			if err == nil || time.Since(start) > time.Minute {
				check(t, err)
				break
			}
		}
		check(t, frozen.Signal(syscall.SIGCONT))
		tr.await(20)
	}
	tr.finish(place)
}
