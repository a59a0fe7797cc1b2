package db_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/axialdb/axialdb/db"
)

// The victim's transactions are numbered, and each is a function of its number.
// Each also writes its number under "last", so the whole state follows from that.
const killPhotos = 12

func killWrites(n int) map[string]int {
	rng, writes := rand.New(rand.NewPCG(uint64(n), 0)), map[string]int{}
	for range 1 + rng.IntN(5) {
		writes[name(rng.IntN(40))] = rng.IntN(killPhotos * 3 / 2) // past killPhotos, a delete
	}
	return writes
}

func killFile(photo int) []byte { return padded(photo, photo*photo*1500) }

func lastTransaction(store *db.DB) int {
	info, err := view(store, func(tx *db.Txn) (db.Info, error) { return tx.Stat("last") })
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		panic(err)
	}
	n, _ := strconv.Atoi(string(info.Metadata))
	return n
}

// TestKillVictim is the process that TestKills kills. It prints what it is about
// to do, and the number of each transaction that was acknowledged.
func TestKillVictim(t *testing.T) {
	dir := os.Getenv("AXIALDB_VICTIM")
	if dir == "" {
		t.Skip("run by TestKills")
	}
	var images []*db.Image
	for {
		fmt.Println("open")
		store := must(db.Open(dir, &db.Options{Witnesses: 8}))
		for len(images) <= killPhotos {
			images = append(images, must(store.Decode(killFile(len(images)))))
		}
		n := lastTransaction(store)
		for range 8 {
			n++
			fmt.Println("write")
			check(t, store.Update(t.Context(), func(tx *db.Txn) error {
				for key, photo := range killWrites(n) {
					if photo >= killPhotos {
						check(t, tx.Delete(key))
					} else {
						check(t, tx.Put(key, images[photo]))
					}
				}
				return tx.Put("last", images[killPhotos].WithMetadata([]byte(strconv.Itoa(n))))
			}))
			fmt.Println(n)
		}
		if n%3 == 0 {
			fmt.Println("train")
			must(store.Train(t.Context(), db.Training{Scheme: "random", Size: 16}))
		}
		if n%2 == 0 {
			fmt.Println("compact")
			check(t, store.Compact(t.Context()))
		}
		fmt.Println("close")
		check(t, store.Close())
	}
}

// kill runs the victim until some moment after it starts a phase, and returns the
// last transaction that it acknowledged and the phase that it died in.
func kill(t *testing.T, dir, phase string, delay time.Duration) (acknowledged int, during string) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKillVictim$")
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), "AXIALDB_VICTIM="+dir), &stderr
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	check(t, cmd.Start())
	for seen := 0; lines.Scan(); seen++ {
		if n, err := strconv.Atoi(lines.Text()); err == nil {
			acknowledged = n
		} else if during = lines.Text(); strings.Contains(during, " ") {
			stderr.WriteString(during + "\n")
		}
		if phase != "" && (during == phase || seen > 100) {
			phase = ""
			time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
		}
	}
	if _ = cmd.Wait(); phase != "" || stderr.Len() > 0 {
		t.Fatalf("the victim failed by itself:\n%s", &stderr)
	}
	return acknowledged, during
}

func TestKills(t *testing.T) {
	rng, dir := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	state, applied, phases := map[string]int{}, 0, map[string]int{}
	for round := range scaled("AXIALDB_KILLS", 24) {
		phase := pick(rng, []string{"open", "write", "write", "train", "compact", "compact", "close"})
		if round == 0 {
			phase = "write"
		}
		acknowledged, during := kill(t, dir, phase, time.Duration(rng.Float64()*rng.Float64()*float64(30*time.Millisecond)))
		phases[during]++
		if rng.IntN(4) == 0 { // a kill of the recovery itself
			again, _ := kill(t, dir, "open", time.Duration(rng.IntN(15_000))*time.Microsecond)
			acknowledged = max(acknowledged, again)
		}

		store := open(t, dir, &db.Options{ReadOnly: rng.IntN(2) == 0})
		last := lastTransaction(store)
		if last < max(acknowledged, applied) {
			t.Fatalf("round %d: transaction %d was acknowledged, and the store ends at %d", round, max(acknowledged, applied), last)
		}
		for ; applied < last; applied++ {
			maps.Copy(state, killWrites(applied+1))
			maps.DeleteFunc(state, func(_ string, photo int) bool { return photo >= killPhotos })
		}
		if got := slices.DeleteFunc(must(allKeys(store)), func(key string) bool { return key == "last" }); !slices.Equal(got, slices.Sorted(maps.Keys(state))) {
			t.Fatalf("round %d, killed in %s: the store has %v, want %v", round, during, got, state)
		}
		query, copies := rng.IntN(killPhotos), []string(nil)
		for _, key := range slices.Sorted(maps.Keys(state)) {
			if !bytes.Equal(must(get(store, key)).Bytes(), killFile(state[key])) {
				t.Fatalf("round %d: %s has the wrong bytes", round, key)
			}
			if state[key] == query {
				copies = append(copies, key)
			}
		}
		if got := keysOf(must(similar(store, photo(query), db.Edited))); !slices.Equal(got, copies) {
			t.Fatalf("round %d: found %v, want %v", round, got, copies)
		}
		must(store.Verify(t.Context()))
		check(t, store.Close())
	}
	t.Logf("%d transactions; kills by phase: %v; %d files", applied, phases, len(files(t, dir)))
}
