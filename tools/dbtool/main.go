// Dbtool stores images in an axialdb store and finds their copies.
//
// Results go to standard output, and progress and skipped files to standard
// error. The exit status is 0 when done, with or without matches; 1 if it failed
// or skipped an image; and 2 for wrong usage.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/axialdb/axialdb/codec"
	_ "github.com/axialdb/axialdb/codec/raster/heif" // reads HEIC and AVIF
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/catalogue"
	"github.com/axialdb/axialdb/tools/dbtool/internal/console"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
	"github.com/axialdb/axialdb/tools/dbtool/internal/flags"
	"github.com/axialdb/axialdb/tools/dbtool/internal/page"
	"github.com/axialdb/axialdb/tools/dbtool/internal/walk"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	a := &app{ctx: ctx, Console: console.New(), memory: defaultMemory}
	a.Censor = func(message string) string { return withoutPasswords(message, os.Args[1:]) }
	disarm := context.AfterFunc(ctx, func() {
		stop() // a second signal kills
		a.exitAfterGrace()
	})
	defer disarm()

	cmd, err := a.rootCommand().ExecuteC()
	switch err = errors.Join(err, a.Flush()); {
	case err != nil && !a.started:
		a.Warn("%v", err)
		a.Warn("see '%s --help'", cmd.CommandPath())
		return 2
	case errors.Is(err, context.Canceled):
		a.Warn("interrupted")
	case err != nil:
		a.Warn("%v", err)
	case !a.Skipped.Load():
		return 0
	}
	return 1
}

// grace is how long a command has to tidy up after Ctrl-C. Almost all work stops within
// a tenth of it. The rest, such as a read from a pipe or a dead mount, is safe to kill.
const grace = time.Second

func (a *app) exitAfterGrace() {
	time.Sleep(grace)
	a.Warn("interrupted")
	if dir := a.temporary.Load(); dir != nil {
		_ = os.RemoveAll(*dir)
	}
	os.Exit(1)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "dbtool",
		Short: "Store images and find their copies",
		Long: `Store images and find their copies: resized, re-encoded, cropped or retouched.

Results go to standard output, and progress and skipped files to standard error.
The exit status is 0 when done, with or without matches; 1 if it failed or skipped
an image; and 2 for wrong usage.`,
		Example: `  dbtool dupes ~/Pictures
  dbtool clean --into ~/copies ~/Pictures
  dbtool add --db photos.db --index-only ~/Pictures
  dbtool similar --db photos.db download.jpg`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().Var(&a.place, "db", "the store is in the folder `DIR`, or at a URL postgres://...")
	root.PersistentFlags().BoolVar(&a.JSON, "json", false, "print JSON Lines")
	root.PersistentFlags().DurationVar(&a.options.LockWait, "wait", 0, "wait for a store that is in use, for up to a `TIME` such as 30s")
	_ = root.MarkPersistentFlagDirname("db")
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID, cmd.DisableFlagsInUseLine = title, !cmd.HasFlags()
			root.AddCommand(cmd)
		}
	}
	group("Clean up:", a.dupesCommand(), a.reviewCommand(), a.cleanCommand())
	group("Find:", a.similarCommand(), a.nearestCommand(), a.queryCommand())
	group("Store:", a.addCommand(), a.lsCommand(), a.getCommand(), a.rmCommand(), a.valuesCommand(), a.exportCommand())
	group("Inspect:", a.compareCommand(), a.showCommand(), a.featuresCommand(), a.statsCommand())
	group("Maintain:", a.trainCommand(), a.compactCommand(), a.backupCommand(), a.restoreCommand(),
		a.verifyCommand(), a.rebuildCommand(), a.salvageCommand())
	return root
}

func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		module = cmp.Or(info.Main.Version, module)
	}
	return fmt.Sprintf("%s, store format %d, %s %s/%s", module, codec.Format, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// An app is one run of a command.
type app struct {
	*console.Console
	ctx     context.Context
	started bool // from then on, an error is not one of usage

	place
	html    string
	exclude walk.Globs
	options db.Options
	memory  flags.Size
	keeping catalogue.Keeping

	temporary atomic.Pointer[string] // a folder to remove on any exit
}

// action gives a command its work, which needs --db.
func (a *app) action(cmd *cobra.Command, do func(args []string) error) *cobra.Command {
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if !a.given() {
			return errors.New("--db must name the store's folder or URL")
		}
		if err := a.start(); err != nil {
			return err
		}
		return do(args)
	}
	return cmd
}

// start ends the checks of usage, and refuses a page that could not be written.
func (a *app) start() error {
	if a.JSON && a.Null {
		return errors.New("--json and -0 cannot go together")
	}
	if a.options.MaxPixels < 0 || a.options.MaxFileSize > math.MaxInt32 {
		return errors.New("--max-pixels must not be negative, and --max-file-size must be under 2GiB")
	}
	if a.options.LockWait < 0 {
		return errors.New("--wait must not be negative")
	}
	a.started = true
	if a.html != "" {
		return page.Output.Check(a.html)
	}
	return nil
}

func (a *app) withTemporaryStore(use func(*db.DB) error) error {
	dir, err := os.MkdirTemp("", "dbtool")
	if err != nil {
		return err
	}
	a.temporary.Store(&dir)
	a.dir = dir
	a.keeping = catalogue.IndexOnly
	a.options.Witnesses = 1 // no query will be planned
	return errors.Join(a.withStore(use), os.RemoveAll(dir))
}

// withStore is the one place where a store is opened.
func (a *app) withStore(use func(*db.DB) error) error {
	a.options.WorkMemory = a.workMemory()
	store, err := a.openStore()
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

// slowUpgrading is about how many images of an earlier format add a second to a search.
const slowUpgrading = 5000

// reading opens the store beside any other readers.
func (a *app) reading(use func(*db.DB) error) error {
	a.options.ReadOnly = true
	return a.withStore(func(store *db.DB) error {
		stats, err := store.Stats(a.ctx)
		if err == nil && stats.Upgrading >= slowUpgrading {
			a.Warn("searches are slow until 'dbtool compact' has upgraded %s", console.Count(stats.Upgrading, "image"))
		}
		return use(store)
	})
}

// changing opens a store that exists, for writing.
func (a *app) changing(use func(*db.DB) error) error {
	a.options.ReadOnly = false
	a.options.MustExist = true
	return a.withStore(use)
}

func (a *app) viewing(use func(*db.DB, *db.Txn) error) error {
	return a.reading(func(store *db.DB) error {
		return store.View(a.ctx, func(tx *db.Txn) error { return use(store, tx) })
	})
}

const defaultMemory = 1 << 30

// workMemory is the part of --memory for decoding. The rest is for the files.
func (a *app) workMemory() int64 { return int64(a.memory)/4*3 + 1 }

func (a *app) newDecoder(store *db.DB) *disk.Decoder {
	return disk.NewDecoder(a.Console, store, a.options, max(int64(a.memory)-a.workMemory(), 1))
}
