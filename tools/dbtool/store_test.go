package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/axialdb/axialdb/db/postgres/servertest"
)

func TestSharedStore(t *testing.T) {
	first := servertest.NewPlace(t, servertest.Postgres).WithBucket(t)
	second := servertest.NewPlace(t, servertest.PgBouncer)
	samples, err := filepath.Abs(filepath.Join("..", "..", "docs", "samples"))
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "shared"),
		Setup: func(env *testscript.Env) error {
			password, _ := first.URL().User.Password()
			env.Vars = append(env.Vars, "SAMPLES="+samples, "FIRST="+string(first), "SECOND="+string(second), "PASSWORD="+password)
			for _, name := range []string{"AWS_ENDPOINT_URL", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
				env.Setenv(name, os.Getenv(name))
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": command(status)},
	})
}
