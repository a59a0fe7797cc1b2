package db_test

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/badger/folder"
)

// The victim's transactions are numbered, and each is a function of its number. Each
// also writes its number as the plain value "last", so the whole state follows from that.
const killPhotos = 12

func killWrites(n int) map[string]int {
	rng := rand.New(rand.NewPCG(uint64(n), 0))
	writes := map[string]int{}
	for range 1 + rng.IntN(5) {
		writes[name(rng.IntN(20))] = rng.IntN(killPhotos * 3 / 2) // past killPhotos, a delete
	}
	return writes
}

var killFiles = sync.OnceValue(func() (files [killPhotos][]byte) {
	for i := range files {
		files[i] = append(imagetest.JPEG(imagetest.Scene(uint64(i), 64, 48), 90), bytes.Repeat([]byte{byte(i + 1)}, i*i*500)...)
	}
	return files
})

var killImages = sync.OnceValue(func() (images []*db.Image) {
	for _, file := range killFiles() {
		images = append(images, must(db.Decode(context.Background(), file, nil)))
	}
	return images
})

// transact commits the victim's transaction with a number.
func transact(store *db.DB, n int) error {
	return store.Update(context.Background(), func(tx *db.Txn) error {
		err := tx.PutValue("last", []byte(strconv.Itoa(n)))
		for key, photo := range killWrites(n) {
			if photo >= killPhotos {
				err = errors.Join(err, tx.Delete(key))
			} else {
				err = errors.Join(err, tx.Put(key, killImages()[photo]))
			}
		}
		return err
	})
}

func lastTransaction(t *testing.T, store *db.DB) int {
	t.Helper()
	value, err := view(store, func(tx *db.Txn) ([]byte, error) { return tx.Value("last") })
	if errors.Is(err, db.ErrNotFound) {
		return 0
	}
	check(t, err)
	return must(strconv.Atoi(string(value)))
}

// wantTransactions checks that a store holds exactly the victim's transactions up to
// some number, which it returns, and that none that was acknowledged is missing.
func wantTransactions(t *testing.T, what string, store *db.DB, acknowledged int) (last int) {
	t.Helper()
	last = lastTransaction(t, store)
	if last < acknowledged {
		t.Fatalf("%s: transaction %d was acknowledged, and the store ends at %d", what, acknowledged, last)
	}
	state := map[string]int{}
	for n := range last {
		maps.Copy(state, killWrites(n+1))
	}
	maps.DeleteFunc(state, func(_ string, photo int) bool { return photo >= killPhotos })
	want := slices.Sorted(maps.Keys(state))
	got, err := view(store, func(tx *db.Txn) ([]string, error) { return keysIn(tx, "image/") })
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("%s: the store has %v, want %v: %v", what, got, want, err)
	}
	query := last % killPhotos
	var copies []string
	for _, key := range want {
		img, err := get(store, key)
		if err != nil || !bytes.Equal(img.Bytes(), killFiles()[state[key]]) {
			t.Fatalf("%s: %s has the wrong bytes, or %v", what, key, err)
		}
		if state[key] == query {
			copies = append(copies, key)
		}
	}
	found, err := view(store, func(tx *db.Txn) ([]db.Match, error) { return tx.Similar(killImages()[query], db.Same) })
	if err != nil || !slices.Equal(keysOf(found), copies) {
		t.Fatalf("%s: found %v, want %v: %v", what, found, copies, err)
	}
	return last
}

// TestKillVictim is the process that is killed. It prints what it is about to do, and
// the number of each transaction that was acknowledged.
func TestKillVictim(t *testing.T) {
	dir := os.Getenv("AXIALDB_VICTIM")
	if dir == "" {
		t.Skip("run by TestKills")
	}
	killImages()
	for {
		fmt.Println("open")
		store, err := db.Open(dir, &db.Options{Witnesses: 8})
		check(t, err)
		if must(store.Stats(t.Context())).Upgrading > 0 {
			fmt.Println("upgrade")
			check(t, store.Compact(t.Context()))
		}
		n := lastTransaction(t, store)
		for range 6 {
			n++
			fmt.Println("write")
			check(t, transact(store, n))
			fmt.Println(n)
		}
		if os.Getenv("AXIALDB_VICTIM_TRAINS") != "" {
			fmt.Println("train")
			must(store.Train(t.Context(), db.Training{Scheme: "random", Size: 16}))
		}
		if os.Getenv("AXIALDB_VICTIM_COMPACTS") != "" {
			fmt.Println("compact")
			check(t, store.Compact(t.Context()))
		}
		fmt.Println("close")
		check(t, store.Close())
	}
}

// A disaster ends the victim.
type disaster struct {
	strike    func() // just before the victim is killed; may be nil
	aftermath func() // once it is dead
}

// powerIsOff goes into the victim's output just before a strike. No process outlives a real
// power cut, so what follows does not count: ext4 can report success for a sync that its
// shutdown has cut short.
const powerIsOff = "off"

// kill runs the victim until some moment after it starts a phase, and returns the last
// transaction that it acknowledged and the phase that it died in.
func (d disaster) kill(t *testing.T, dir, phase string, delay time.Duration) (acknowledged int, during string) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKillVictim$")
	cmd.Env = append(os.Environ(), "AXIALDB_VICTIM="+dir, "AXIALDB_VICTIM_"+strings.ToUpper(phase)+"S=1")
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	reader, writer, err := os.Pipe()
	check(t, err)
	defer reader.Close() //nolint:errcheck // only read
	cmd.Stdout = writer
	check(t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		_ = writer.Close()
	}()
	killed := make(chan struct{})
	arm := sync.OnceFunc(func() {
		time.AfterFunc(delay, func() {
			defer close(killed)
			if d.strike != nil {
				_, _ = fmt.Fprintln(writer, powerIsOff)
				d.strike()
			}
			_ = cmd.Process.Kill()
		})
	})
	var failure []string
	struck := false
	for lines := bufio.NewScanner(reader); lines.Scan(); {
		line := lines.Text()
		n, err := strconv.Atoi(line)
		switch {
		case struck || line == powerIsOff:
			struck = true
		case err == nil:
			acknowledged = n
		case strings.Contains(line, " ") || line == "FAIL":
			failure = append(failure, line)
		default:
			during = line
		}
		if line == phase {
			arm()
		}
	}
	if len(failure) > 0 || !struck && complaints.Len() > 0 {
		t.Fatalf("the victim failed by itself:\n%s\n%s", strings.Join(failure, "\n"), &complaints)
	}
	arm()
	<-killed
	d.aftermath()
	return acknowledged, during
}

// strikeOften has the disaster happen in every phase, to a store in a folder. Now and
// then it starts afresh, with a store of format 1 to upgrade.
func (d disaster) strikeOften(t *testing.T, dir string, rounds int) {
	const roundsPerStore = 7
	rng := rand.New(rand.NewPCG(uint64(scaled("AXIALDB_SEED", 1)), 1))
	phases := map[string]int{}
	lengths := map[string]time.Duration{} // a little more than each phase takes
	transactions := 0
	last := 0
	for round := range rounds {
		phase := pick(rng, []string{"open", "write", "write", "train", "compact", "compact", "close"})
		if round%roundsPerStore == 0 {
			check(t, os.RemoveAll(dir))
			writeFiles(t, dir, files(t, masks+"store"))
			syncFolder(t, dir)
			phase = "upgrade"
			last = 0
		}
		longest := cmp.Or(lengths[phase], 60*time.Millisecond)
		acknowledged, during := d.kill(t, dir, phase, time.Duration(rng.Int64N(int64(longest))))
		phases[during]++
		// So the strikes cover all of a phase, however fast the machine is.
		lengths[phase] = longest * 9 / 8
		if during != phase {
			lengths[phase] = max(longest*2/3, time.Millisecond)
		}

		what := fmt.Sprintf("round %d, in %s", round, during)
		// After a reader, the next victim has to recover, and may be struck in that.
		store, err := db.Open(dir, &db.Options{ReadOnly: rng.IntN(3) > 0, Witnesses: 8})
		if err != nil {
			t.Fatalf("%s: %v", what, err)
		}
		transactions += max(acknowledged-last, 0)
		last = max(last, acknowledged)
		wantTransactions(t, what, store, last)
		if img, err := get(store, "kept"); err != nil || !bytes.Equal(img.Bytes(), maskFile("kept")) {
			t.Fatalf("%s: the image of format 1 has the wrong bytes, or %v", what, err)
		}
		if report, err := store.Verify(t.Context()); err != nil {
			t.Fatalf("%s: %v: %v", what, err, report.Damage)
		}
		check(t, store.Close())
		if (round+1)%50 == 0 || round+1 == rounds {
			t.Logf("%d rounds and %d transactions, by phase: %v", round+1, transactions, phases)
		}
	}
}

// syncFolder makes a copied store durable.
func syncFolder(t *testing.T, dir string) {
	for name := range files(t, dir) {
		check(t, folder.Dir(dir).SyncFile(name))
	}
	check(t, errors.Join(folder.Dir(dir).Sync(), folder.Dir(filepath.Dir(dir)).Sync()))
}

func TestKills(t *testing.T) {
	disaster{aftermath: func() {}}.strikeOften(t, filepath.Join(t.TempDir(), "store"), scaled("AXIALDB_KILLS", 10))
}
