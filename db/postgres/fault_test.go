package postgres_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/postgres"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

// count is a transaction that shows whether it was committed twice.
func count(tx *db.Txn) error {
	marks, _ := tx.Value("count")
	return errors.Join(tx.PutValue("count", append(marks, 0)), tx.Put("image", padded(1, 100_000)))
}

func wantCount(t *testing.T, store *db.DB, want int) {
	t.Helper()
	marks, err := view(store, func(tx *db.Txn) ([]byte, error) { return tx.Value("count") })
	if len(marks) != want {
		t.Errorf("%d commits were made, want %d: %v", len(marks), want, err)
	}
}

// isCommit knows the request by the names of the head and of the counter.
func isCommit(request []byte) bool {
	return bytes.Contains(request, []byte("\x00\x00\x00\x02ah")) && bytes.Contains(request, []byte("avcount"))
}

func always(verdict servertest.Verdict) func([]byte) servertest.Verdict {
	return func([]byte) servertest.Verdict { return verdict }
}

func TestACommitThatIsCutIsMadeOnce(t *testing.T) {
	for name, verdict := range map[string]servertest.Verdict{
		"before COMMIT":          servertest.CutBefore,
		"after COMMIT":           servertest.CutAfter,
		"frozen in mid-sentence": servertest.StallAfter,
		"frozen before it":       servertest.Lose,
	} {
		t.Run(name, func(t *testing.T) {
			relay, place := relayTo(t, newPlace(t).With("timeout", "4s"))
			store := open(t, place, nil)
			var cut atomic.Bool
			relay.Judge(func(request []byte) servertest.Verdict {
				if isCommit(request) && !cut.Swap(true) {
					return verdict
				}
				return servertest.Pass
			})
			update(t, store, count)
			if !cut.Load() {
				t.Error("nothing was cut")
			}
			wantCount(t, store, 1)
			verify(t, store)
		})
	}
}

func TestACommitWhoseAnswerNeverComesIsUnknown(t *testing.T) {
	direct := newPlace(t).With("timeout", "2s")
	relay, place := relayTo(t, direct)
	store := open(t, place, nil)
	relay.Judge(func(request []byte) servertest.Verdict {
		if !isCommit(request) {
			return servertest.Pass
		}
		relay.Judge(always(servertest.CutBefore))
		return servertest.CutAfter
	})
	err := store.Update(t.Context(), count)
	wantError(t, "update", err, db.ErrCommitUnknown)
	if errors.Is(err, postgres.ErrUnavailable) {
		t.Error("the error says that nothing was committed:", err)
	}
	relay.Judge(nil)
	wantCount(t, store, 1)
	wantCopies(t, store, photo(1), "image")
	check(t, store.Compact(t.Context()))
	verify(t, store) // whose file must not have been discarded
}

func TestAServerThatIsAway(t *testing.T) {
	for name, verdict := range map[string]servertest.Verdict{"down": servertest.CutBefore, "silent": servertest.Lose} {
		t.Run(name, func(t *testing.T) {
			relay, place := relayTo(t, newPlace(t))
			impatient, patient := open(t, place.With("timeout", "2s"), nil), open(t, place, nil)
			update(t, patient, count)
			relay.Judge(always(verdict))

			wantError(t, "open", openError(t, place.With("timeout", "2s"), nil), postgres.ErrUnavailable)
			wantError(t, "update", impatient.Update(t.Context(), count), postgres.ErrUnavailable)
			check(t, impatient.Close())
			for what, call := range map[string]func(context.Context) error{
				"view":    func(ctx context.Context) error { return patient.View(ctx, func(*db.Txn) error { return nil }) },
				"update":  func(ctx context.Context) error { return patient.Update(ctx, count) },
				"compact": patient.Compact,
				"backup":  func(ctx context.Context) error { return patient.Backup(ctx, io.Discard) },
			} {
				ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
				wantError(t, what, call(ctx), context.DeadlineExceeded)
				cancel()
			}

			healed := make(chan error)
			go func() { healed <- patient.Update(t.Context(), count) }()
			relay.Judge(nil)
			relay.CutAll()
			check(t, <-healed)
			wantCount(t, patient, 2)
		})
	}
}

// TestARestoreToAnEarlierTime gives the new history the same numbers of commits and
// images as the one that was lost, so that only its tokens differ.
func TestARestoreToAnEarlierTime(t *testing.T) {
	place := newPlace(t).WithBucket(t)
	relay, relayed := relayTo(t, place)
	var log bytes.Buffer
	store := open(t, relayed, &postgres.Options{Options: db.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}})
	put(t, store, "kept", photo(1))
	put(t, store, "deleted later", photo(4))
	restore := backUpTables(t, place)
	update(t, store, func(tx *db.Txn) error { return errors.Join(tx.Put("lost", photo(2)), tx.Delete("deleted later")) })
	wantCopies(t, store, photo(2), "lost")

	runs := 0
	err := store.View(t.Context(), func(reader *db.Txn) error {
		update(t, store, func(tx *db.Txn) error {
			runs++
			matches, err := tx.Similar(photo(3), db.Edited)
			if runs == 1 {
				relay.Judge(always(servertest.CutBefore))
				restore()
				other := open(t, place, nil)
				if !bytes.Equal(must(get(other, "deleted later")).Bytes(), photo(4).Bytes()) {
					t.Error("the restored image has the wrong file")
				}
				update(t, other, func(tx *db.Txn) error { return errors.Join(tx.Put("new", photo(3)), tx.Delete("deleted later")) })
				relay.Judge(nil)
			}
			if err != nil || len(matches) > 0 {
				return err
			}
			return tx.Put("a copy of new", photo(3))
		})
		_, err := reader.Get("lost")
		return err
	})
	wantError(t, "a reader of the lost history", err, postgres.ErrExpired)
	wantCopies(t, store, photo(1), "kept")
	wantCopies(t, store, photo(2))
	wantCopies(t, store, photo(3), "new")
	verify(t, store)
	check(t, errors.Join(store.Compact(t.Context()), store.Close()))
	if files := place.Files(t); len(files) != 2 {
		t.Errorf("the bucket has %v for two images", files)
	}
	if password, _ := place.URL().User.Password(); !strings.Contains(log.String(), "lost commits") || strings.Contains(log.String(), password) {
		t.Errorf("the log has %s", &log)
	}
}

func TestANodeThatWasAwayCatchesUp(t *testing.T) {
	for name, forget := range map[string]string{
		"its commits are trimmed": "SELECT",
		"its token is forgotten":  "DELETE FROM @commits WHERE number < (SELECT trimmed FROM @state)",
	} {
		t.Run(name, func(t *testing.T) {
			place := newPlace(t)
			relay, relayed := relayTo(t, place)
			away, other := open(t, relayed, nil), open(t, place, nil)
			put(t, other, "old", photo(1))
			wantCopies(t, away, photo(1), "old")
			err := away.View(t.Context(), func(tx *db.Txn) error {
				relay.Judge(always(servertest.CutBefore))
				update(t, other, func(tx *db.Txn) error { return errors.Join(tx.Delete("old"), tx.Put("new", photo(1))) })
				check(t, other.Close())
				place.Exec(t, "UPDATE @nodes SET expires = now()")
				other = open(t, place, nil)
				check(t, other.Compact(t.Context()))
				place.Exec(t, forget)
				relay.Judge(nil)
				_, err := tx.Get("old")
				return err
			})
			wantError(t, "a reader that was left behind", err, postgres.ErrExpired)
			wantCopies(t, away, photo(1), "new")
			put(t, away, "newer", photo(1))
			wantCopies(t, other, photo(1), "new", "newer")
			verify(t, away)
		})
	}
}

func TestAnUploadThatWasCollectedIsSentAgain(t *testing.T) {
	place := newPlace(t).WithBucket(t)
	relay, relayed := relayTo(t, place)
	store := open(t, relayed, nil)
	var collect sync.Once
	relay.Judge(func(request []byte) servertest.Verdict {
		if isCommit(request) {
			collect.Do(func() { place.Exec(t, "UPDATE @files SET node = NULL, due = now()") })
		}
		return servertest.Pass
	})
	update(t, store, count)
	check(t, store.Compact(t.Context()))
	wantCount(t, store, 1)
	verify(t, store)
	if files := place.Files(t); len(files) != 1 {
		t.Errorf("the bucket has %v for one image", files)
	}
}
