package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/axialdb/axialdb/bench/internal/measure"
)

func (c *column) commands(tool measure.Tool) {
	scratch := measure.Must(os.MkdirTemp(*work, "scratch"))
	defer func() { measure.Check(os.RemoveAll(scratch)) }()
	query, backup := filepath.Join(scratch, "query.jpg"), filepath.Join(scratch, "backup")
	measure.Check(os.WriteFile(query, c.files[1], 0o600))
	var layers []string
	for _, l := range model() {
		layers = append(layers, fmt.Sprintf("--layer=%s:%v:%v", l.Feature, l.Threshold, l.Weight))
	}
	command := func(run func(...string) measure.Run, note string, args ...string) {
		c.row("`dbtool "+args[0]+"`"+note, func() any { return run(append([]string{args[0], "--db", c.dir}, args[1:]...)...) })
	}
	command(tool.Best, "", "stats")
	command(tool.Best, ", same", "similar", "--threshold", "same", query)
	command(tool.Best, ", edited", "similar", query)
	command(tool.Best, "", "nearest", query)
	command(tool.Best, "", append(append([]string{"query"}, layers...), query)...)
	command(tool.Best, "", "ls")
	command(tool.Best, "", "show", c.key(1))
	command(tool.Run, ", one file", "add", "--index-only", query)
	command(tool.Run, ", one key", "rm", query)
	command(tool.Run, "", "verify")
	command(tool.Run, "", "export", filepath.Join(scratch, "export"))
	command(tool.Run, "", "backup", backup)
	c.dir = filepath.Join(scratch, "restored") // the rest may change the store
	command(tool.Run, "", "restore", backup)
	command(tool.Run, "", "train")
	command(tool.Run, "", "compact")
}
