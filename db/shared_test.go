//go:build unix

package db_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/rpc"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"golang.org/x/sync/errgroup"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/postgres"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

// The tests of this file hold a store that three processes share to those of one process.

func openShared(t *testing.T, place servertest.Place, options *db.Options) *db.DB {
	t.Helper()
	store, err := postgres.Open(t.Context(), string(place), &postgres.Options{Options: *cmp.Or(options, new(db.Options))})
	check(t, err)
	return verified(t, store)
}

// onEachServer runs a test with the files in the database, and with them in a bucket and
// a pooler between.
func onEachServer(t *testing.T, test func(t *testing.T, place servertest.Place)) {
	t.Run("direct", func(t *testing.T) { test(t, servertest.NewPlace(t, servertest.Postgres)) })
	t.Run("PgBouncer and S3", func(t *testing.T) { test(t, servertest.NewPlace(t, servertest.PgBouncer).WithBucket(t)) })
}

// seedOf gives each round another seed on each server.
func seedOf(round uint64, place servertest.Place) uint64 {
	if place.Get("bucket") == "" {
		return 2*round + 1
	}
	return 2*round + 2
}

func inPostgres(t *testing.T, backup *bytes.Buffer) func(*db.Options) *db.DB {
	place := servertest.NewPlace(t, servertest.Postgres)
	if backup != nil {
		check(t, postgres.Restore(t.Context(), string(place), backup, nil))
	}
	return func(options *db.Options) *db.DB { return openShared(t, place, options) }
}

// TestSharedModelAcrossEngines moves the store to the other engine with each backup.
func TestSharedModelAcrossEngines(t *testing.T) {
	servertest.Need(t, servertest.Postgres)
	moves := 0
	testModel(t, func(t *testing.T, backup *bytes.Buffer) func(*db.Options) *db.DB {
		moves++
		return []place{inFolder, inPostgres}[moves%2](t, backup)
	}, scaled("AXIALDB_SEEDS", 1))
}

// TestSharedModel has one process run each round, while another holds the snapshot before it.
func TestSharedModel(t *testing.T) {
	for round := range uint64(scaled("AXIALDB_SEEDS", 1)) {
		onEachServer(t, func(t *testing.T, place servertest.Place) {
			seed := seedOf(round, place)
			t.Log("seed", seed)
			rng := rand.New(rand.NewPCG(seed, 0))
			replicas := startReplicas(t, place, []int{db.AllWitnesses, 7}[seed/2%2])
			var m SentModel
			for range scaled("AXIALDB_ROUNDS", 40) {
				order := rng.Perm(len(replicas))
				writer, holder, third := replicas[order[0]], replicas[order[1]], replicas[order[2]]
				m.Seed = rng.Uint64()
				tell[bool](t, holder, "Hold", m)
				m.Seed++
				m = tell[SentModel](t, writer, "Round", m)
				tell[bool](t, holder, "Release", uint64(2))
				if rng.IntN(4) == 0 {
					tell[bool](t, third, "Maintain", pick(rng, []string{"reopen", "compact", "verify"}))
				}
			}
			for _, r := range replicas {
				tell[bool](t, r, "Maintain", "verify")
			}
		})
	}
}

func TestSharedHistoriesAreSerializable(t *testing.T) {
	serial := porcupine.Model{
		Init: func() any { return shelf{} },
		Step: func(state, input, output any) (bool, any) {
			s, seen := input.(step), output.(sight)
			return s.sees(state.(shelf)) == seen, s.apply(state.(shelf), seen)
		},
	}
	for round := range uint64(scaled("AXIALDB_SEEDS", 1)) {
		onEachServer(t, func(t *testing.T, place servertest.Place) {
			seed := seedOf(round, place)
			replicas := startReplicas(t, place, 0)
			var clock atomic.Int64
			histories := make([][]porcupine.Operation, 6)
			var clients errgroup.Group
			for client := range histories {
				clients.Go(func() error {
					rng := rand.New(rand.NewPCG(seed, uint64(client)))
					for range 80 {
						s := step{rng.IntN(readKinds), rng.IntN(writeKinds), rng.IntN(6), 1 + rng.IntN(3)}
						call := clock.Add(1)
						seen, err := ask[sight](pick(rng, replicas), "Step", [4]int{s.read, s.write, s.key, s.photo})
						if err != nil {
							return err
						}
						op := porcupine.Operation{ClientId: client, Input: s, Output: seen, Call: call, Return: clock.Add(1)}
						histories[client] = append(histories[client], op)
					}
					return nil
				})
			}
			tell[bool](t, replicas[0], "Maintain", "compact")
			check(t, clients.Wait())
			if !porcupine.CheckOperations(serial, slices.Concat(histories...)) {
				t.Errorf("seed %d: the history is not serializable", seed)
			}
			if tell[int64](t, replicas[0], "Conflicts", true)+tell[int64](t, replicas[1], "Conflicts", true) == 0 {
				t.Errorf("seed %d: nothing conflicted, so nothing was tried", seed)
			}
			tell[bool](t, replicas[1], "Maintain", "verify")
		})
	}
}

func TestSharedUploadsStoreOneEach(t *testing.T) {
	onEachServer(t, func(t *testing.T, place servertest.Place) {
		replicas := startReplicas(t, place, 0)
		for _, method := range []string{"Prepare", "Upload"} {
			var calls []*rpc.Call
			for i := range 40 * 8 {
				upload := Upload{Client: i, Picture: i / 8, Encoding: i % 8}
				calls = append(calls, replicas[i%3].Go("Node."+method, upload, nil, nil))
			}
			for _, call := range calls {
				check(t, (<-call.Done).Error)
			}
		}
		store := openShared(t, place, nil)
		keys := must(allKeys(store))
		pictures := slices.CompactFunc(slices.Clone(keys), func(a, b string) bool { return a[:2] == b[:2] })
		if receipts := len(valuesUnder(t, store, "receipt/")); len(keys) != 40 || len(pictures) != 40 || receipts != 40*8 {
			t.Errorf("%d uploads stored %v", receipts, keys)
		}
		wantNoOrphans(t, store, place)
	})
}

func valuesUnder(t *testing.T, store *db.DB, prefix string) map[string]string {
	values := map[string]string{}
	check(t, store.View(t.Context(), func(tx *db.Txn) error {
		for kv, err := range tx.Values(prefix) {
			if err != nil {
				return err
			}
			values[strings.TrimPrefix(kv.Key, prefix)] = string(kv.Value)
		}
		return nil
	}))
	return values
}

// wantNoOrphans compacts a store that nobody writes to, and counts its files.
func wantNoOrphans(t *testing.T, store *db.DB, place servertest.Place) {
	t.Helper()
	check(t, store.Compact(t.Context()))
	used := place.Count(t, "SELECT count(file) FROM @records")
	if rows := place.Count(t, "SELECT count(*) FROM @files"); rows != used {
		t.Errorf("there are %d files, of which records have %d", rows, used)
	}
	if place.Get("bucket") == "" {
		return
	}
	if objects, images := len(place.Files(t)), must(store.Stats(t.Context())).Images; objects != images {
		t.Errorf("the bucket has %d objects for %d images", objects, images)
	}
}

// TestSharedKills kills one of three processes while all write, and one of them also
// trains, compacts, closes or opens.
func TestSharedKills(t *testing.T) {
	onEachServer(t, func(t *testing.T, place servertest.Place) {
		place = place.With("timeout", "3s") // for which a killed node holds up Compact
		rng := rand.New(rand.NewPCG(1, 1))
		replicas := startReplicas(t, place, 8)
		store := openShared(t, place, &db.Options{Witnesses: 8})
		acknowledged := map[int]bool{}
		applied := 0
		for round := range scaled("AXIALDB_KILLS", 4) {
			victim := rng.IntN(len(replicas))
			chore := pick(rng, []string{"", "", "train", "compact", "reopen"})
			delay := time.Duration(rng.Float64() * float64(60*time.Millisecond))
			for _, number := range writeAndKill(t, replicas, victim, chore, delay) {
				if acknowledged[number] {
					t.Fatalf("round %d: transaction %d was acknowledged twice", round, number)
				}
				acknowledged[number] = true
			}
			replicas[victim] = startReplica(t, place, 8)

			applied = wantTransactions(t, fmt.Sprint("round ", round), store, slices.Max(slices.Collect(maps.Keys(acknowledged))))
			must(store.Verify(t.Context()))
		}
		t.Logf("%d transactions, of which %d were acknowledged", applied, len(acknowledged))
		wantNoOrphans(t, store, place)
	})
}

// writeAndKill returns the numbers of the transactions that were acknowledged.
func writeAndKill(t *testing.T, replicas []*replica, victim int, chore string, delay time.Duration) []int {
	numbers := make([][]int, len(replicas))
	for i, r := range replicas {
		numbers[i] = append(numbers[i], tell[int](t, r, "Next", true))
	}
	var killed atomic.Bool
	var writers errgroup.Group
	for i, r := range replicas {
		if i == victim && chore != "" {
			r.Go("Node.Maintain", chore, nil, nil)
			continue
		}
		writers.Go(func() error {
			for !killed.Load() {
				number, err := ask[int](r, "Next", true)
				if _, answered := errors.AsType[rpc.ServerError](err); answered || err != nil && i != victim {
					return err
				}
				if err == nil {
					numbers[i] = append(numbers[i], number)
				}
			}
			return nil
		})
	}
	time.Sleep(delay)
	killed.Store(true)
	replicas[victim].kill()
	check(t, writers.Wait())
	last := tell[int](t, replicas[(victim+1)%len(replicas)], "Next", true) // after any that the victim had sent
	return append(slices.Concat(numbers...), last)
}
