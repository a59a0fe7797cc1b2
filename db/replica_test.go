//go:build unix

package db_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/rpc"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/internal/fault"
	"github.com/axialdb/axialdb/db/postgres"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

// A replica is another process that has a shared store open, and does as it is told.
type replica struct {
	*rpc.Client
	process *exec.Cmd
	output  *os.File
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

func startReplica(t *testing.T, place servertest.Place, witnesses int) *replica {
	requests, toReplica, err := os.Pipe()
	check(t, err)
	fromReplica, answers, err := os.Pipe()
	check(t, err)
	r := &replica{Client: rpc.NewClient(pipes{fromReplica, toReplica}), output: must(os.CreateTemp(t.TempDir(), "output"))}
	r.process = exec.Command(os.Args[0], "-test.run=^TestReplica$", "-test.v", "-test.timeout=0")
	r.process.Env = append(os.Environ(), "AXIALDB_REPLICA="+string(place), fmt.Sprint("AXIALDB_WITNESSES=", witnesses))
	r.process.ExtraFiles = []*os.File{requests, answers}
	r.process.Stdout = r.output
	r.process.Stderr = r.output
	check(t, errors.Join(r.process.Start(), requests.Close(), answers.Close()))
	t.Cleanup(func() {
		r.kill()
		if state := r.process.ProcessState; state.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
			t.Error("a replica ended by itself:", state)
		}
		output := must(os.ReadFile(r.output.Name()))
		if _, said, _ := bytes.Cut(output, []byte("\n")); len(said) > 0 {
			t.Errorf("a replica said:\n%s", said)
		}
		check(t, errors.Join(r.output.Close(), fromReplica.Close()))
	})
	return r
}

func startReplicas(t *testing.T, place servertest.Place, witnesses int) []*replica {
	return []*replica{startReplica(t, place, witnesses), startReplica(t, place, witnesses), startReplica(t, place, witnesses)}
}

func (r *replica) kill() {
	_ = r.process.Process.Kill() // it may be dead already
	_ = r.process.Wait()
	_ = r.Close()
}

func ask[Answer any](r *replica, method string, request any) (answer Answer, err error) {
	err = r.Call("Node."+method, request, &answer)
	return answer, err
}

// tell is ask for a call that must succeed.
func tell[Answer any](t *testing.T, r *replica, method string, request any) Answer {
	t.Helper()
	answer, err := ask[Answer](r, method, request)
	check(t, err)
	return answer
}

// TestReplica is the process of a replica.
func TestReplica(t *testing.T) {
	place := os.Getenv("AXIALDB_REPLICA")
	if place == "" {
		t.Skip("run by the tests of shared stores")
	}
	n := &Node{t: t, place: place, images: map[*specimen]*db.Image{}}
	n.options.Witnesses = must(strconv.Atoi(os.Getenv("AXIALDB_WITNESSES")))
	n.open()
	server := rpc.NewServer()
	check(t, server.Register(n))
	server.ServeConn(pipes{os.NewFile(3, "requests"), os.NewFile(4, "answers")})
}

// A Node is what a replica serves.
type Node struct {
	t       *testing.T
	place   string
	options postgres.Options
	store   *db.DB

	images  map[*specimen]*db.Image
	decoded sync.Map
	resume  chan uint64 // the seed with which a held transaction reads
	held    chan error
}

// open waits for the database, which a test may be disturbing.
func (n *Node) open() {
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		var err error
		n.store, err = postgres.Open(context.Background(), n.place, &n.options)
		if !errors.Is(err, postgres.ErrUnavailable) || time.Since(start) > time.Minute {
			check(n.t, err)
			return
		}
	}
}

// exitIfFailed ends the process, as a failed test ends only the goroutine of one call.
func (n *Node) exitIfFailed() {
	if n.t.Failed() {
		os.Exit(1)
	}
}

// image decodes a file once.
func (n *Node) image(id string, file func() []byte) *db.Image {
	decode, _ := n.decoded.LoadOrStore(id, sync.OnceValue(func() *db.Image { return must(n.store.Decode(file())) }))
	return decode.(func() *db.Image)()
}

func (n *Node) photo(seed int) *db.Image {
	return n.image(fmt.Sprint("photo ", seed), func() []byte { return photo(seed) })
}

// Maintain does one of some chores.
func (n *Node) Maintain(chore string, _ *bool) (err error) {
	defer n.exitIfFailed()
	ctx := context.Background()
	switch chore {
	case "reopen":
		err = n.store.Close()
		n.open()
	case "compact":
		err = n.store.Compact(ctx)
	case "verify":
		_, err = n.store.Verify(ctx)
	case "train":
		_, err = n.store.Train(ctx, db.Training{Scheme: "random", Size: 16})
	}
	return err
}

// A SentModel is a model as processes pass it on, with the seed for what to do with it.
type SentModel struct {
	Seed uint64
	Keys map[string]SentKey
}

// A SentKey has the number of a specimen, or -1.
type SentKey struct {
	Specimen  int
	Metadata  string
	IndexOnly bool
}

func (m model) sent() SentModel {
	sent := SentModel{Keys: map[string]SentKey{}}
	for key, has := range m {
		sent.Keys[key] = SentKey{slices.Index(specimens(), has.specimen), has.metadata, has.indexOnly}
	}
	return sent
}

func (n *Node) trial(sent SentModel) (*trial, model) {
	m := model{}
	for key, has := range sent.Keys {
		m[key] = modelled{append([]*specimen{nil}, specimens()...)[has.Specimen+1], has.Metadata, has.IndexOnly}
	}
	return &trial{n.t, rand.New(rand.NewPCG(sent.Seed, 0)), n.store, n.images}, m
}

// Round is one of the model test's.
func (n *Node) Round(sent SentModel, next *SentModel) error {
	defer n.exitIfFailed()
	tr, m := n.trial(sent)
	*next = tr.round(m, n.options.Witnesses == db.AllWitnesses).sent()
	return nil
}

// Hold begins a transaction, which reads both now and at Release.
func (n *Node) Hold(sent SentModel, _ *bool) error {
	tr, m := n.trial(sent)
	n.resume = make(chan uint64)
	n.held = make(chan error)
	go func() {
		defer n.exitIfFailed()
		n.held <- n.store.View(context.Background(), func(tx *db.Txn) error {
			tr.read(tx, m)
			n.held <- nil
			for range <-n.resume {
				tr.read(tx, m)
			}
			return nil
		})
	}()
	return <-n.held
}

// Release reads some more, and ends that transaction.
func (n *Node) Release(reads uint64, _ *bool) error {
	n.resume <- reads
	return <-n.held
}

// Step runs a step of a history.
func (n *Node) Step(fields [4]int, seen *int) error {
	s := step{fields[0], fields[1], fields[2], fields[3]}
	transact := n.store.Update
	if s.write == writeNothing {
		transact = n.store.View
	}
	return transact(context.Background(), func(tx *db.Txn) error {
		saw, err := s.run(tx, n.photo)
		*seen = int(saw)
		return err
	})
}

// Conflicts returns that counter.
func (n *Node) Conflicts(_ bool, conflicts *int64) error {
	*conflicts = n.store.Counters().Conflicts
	return nil
}

// Next runs the kill test's next transaction, and returns its number.
func (n *Node) Next(_ bool, number *int) error {
	return n.store.Update(context.Background(), func(tx *db.Txn) error {
		last, err := tx.Value("last")
		if err := fault.Ignore(err, db.ErrNotFound); err != nil {
			return err
		}
		*number, _ = strconv.Atoi(string(last))
		*number++
		err = tx.PutValue("last", []byte(strconv.Itoa(*number)))
		for key, photo := range killWrites(*number) {
			if photo >= killPhotos {
				err = errors.Join(err, tx.Delete(key))
			} else {
				err = errors.Join(err, tx.Put(key, killImages()[photo]))
			}
		}
		return err
	})
}

// An Upload stores one encoding of a picture unless a copy is stored. It also leaves a
// receipt, and counts the client's uploads.
type Upload struct {
	Client, Serial    int
	Picture, Encoding int
	Evict             bool // delete a copy that is stored, so that there is always something to race for
}

func (u Upload) name() string { return fmt.Sprintf("%02d/%d-%d", u.Picture, u.Client, u.Serial) }

func (n *Node) encoding(picture, encoding int) *db.Image {
	return n.image(fmt.Sprint(picture, encoding), func() []byte {
		return imagetest.JPEG(imagetest.Scene(uint64(picture), 160, 120), 55+5*encoding)
	})
}

// Prepare decodes an upload's file.
func (n *Node) Prepare(u Upload, _ *bool) error {
	n.encoding(u.Picture, u.Encoding)
	return nil
}

// An Outcome is what a client knows of its upload.
type Outcome int

const (
	unknown Outcome = iota
	acknowledged
	refused
)

// Upload returns only errors that no fault excuses.
func (n *Node) Upload(u Upload, outcome *Outcome) error {
	img := n.encoding(u.Picture, u.Encoding)
	err := n.store.Update(context.Background(), func(tx *db.Txn) error {
		matches, err := tx.Similar(img, db.Edited)
		switch {
		case err != nil:
		case len(matches) > 1:
			err = fmt.Errorf("two copies got in: %v", keysOf(matches))
		case len(matches) == 0:
			err = tx.Put(u.name(), img)
		case u.Evict:
			err = tx.Delete(matches[0].Key)
		}
		if err != nil {
			return err
		}
		counter := fmt.Sprint("count/", u.Client)
		value, err := tx.Value(counter)
		if err := fault.Ignore(err, db.ErrNotFound); err != nil {
			return err
		}
		count, _ := strconv.Atoi(string(value))
		return errors.Join(tx.PutValue(counter, []byte(strconv.Itoa(count+1))), tx.PutValue("receipt/"+u.name(), nil))
	})
	switch {
	case err == nil:
		*outcome = acknowledged
	case errors.Is(err, db.ErrCommitUnknown):
		*outcome = unknown
	case errors.Is(err, postgres.ErrUnavailable):
		*outcome = refused
	default:
		return err
	}
	return nil
}

// Copies returns the keys that a search for a picture finds.
func (n *Node) Copies(picture int, keys *[]string) error {
	matches, err := view(n.store, func(tx *db.Txn) ([]db.Match, error) { return tx.Similar(n.encoding(picture, 0), db.Edited) })
	*keys = keysOf(matches)
	return err
}
