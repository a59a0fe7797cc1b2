// Shared times a store on PostgreSQL, on the server that .ci/servers starts:
//
//	go run ./bench/shared fill [-n 100000] FOLDER...     makes the store; repeat it until it is done
//	go run ./bench/shared peer [-n 100000] FOLDER...     makes pgvector's table of the same images
//	go run ./bench/shared uploads [-n 100000] FOLDER...  search, then put, beside pgvector
//	go run ./bench/shared cold [-n 100000] FOLDER...     a new node's first search
//	go run ./bench/shared blind                          puts, beside a plain INSERT
//	go run ./bench/shared delay                          searches with 2 ms added to each round trip
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/db/postgres"
	"github.com/axialdb/axialdb/db/postgres/servertest"
)

var (
	images   = flag.Int("n", 100_000, "how many images the store has")
	duration = flag.Duration("for", 5*time.Second, "how long each round of writes lasts")
	profile  = flag.String("profile", "", "a file for the CPU profile of one process")
	ctx      = context.Background()
)

func main() {
	commands := map[string]func(){
		"fill": fill, "peer": fillPeer, "uploads": uploads, "cold": cold, "blind": blind, "delay": delay, "worker": worker,
	}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil || os.Getenv(servertest.Postgres) == "" {
		log.Fatal("start the servers with .ci/servers, and see 'go doc ./bench/shared'")
	}
	measure.Check(flag.CommandLine.Parse(os.Args[2:]))
	commands[os.Args[1]]()
}

func place(schema string) servertest.Place {
	return servertest.Place(os.Getenv(servertest.Postgres)).With("schema", schema)
}

// filled is where fill leaves its store.
func filled() servertest.Place { return place(fmt.Sprint("bench_", *images)) }

func open(at servertest.Place, options db.Options) *db.DB {
	return measure.Must(postgres.Open(ctx, string(at), &postgres.Options{Options: options}))
}

// connect is for the peers, with pgx's defaults.
func connect(connections int) *pgxpool.Pool {
	config := measure.Must(pgxpool.ParseConfig(os.Getenv(servertest.Postgres)))
	config.MaxConns = int32(connections)
	config.MinConns = int32(connections)
	return measure.Must(pgxpool.NewWithConfig(ctx, config))
}

func execute(statements ...string) {
	pool := connect(1)
	defer pool.Close()
	for _, sql := range statements {
		measure.Must(pool.Exec(ctx, sql))
	}
}

// startProfile returns the function that ends it.
func startProfile() func() {
	if *profile == "" {
		return func() {}
	}
	measure.Check(pprof.StartCPUProfile(measure.Must(os.Create(*profile))))
	return pprof.StopCPUProfile
}
