package main

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/image/bmp"
	"gonum.org/v1/gonum/stat"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/local"
)

//go:embed peer.py
var peerScript string

const installOpenCV = `OpenCV is not installed for %s. Install it with

	micromamba create -p ./opencv -c conda-forge py-opencv

and pass -python ./opencv/bin/python`

// A job names grey pictures, which both sides get at the same sizes, so neither is timed decoding.
type job struct {
	Stored  []string
	Queries []jobQuery
}

type jobQuery struct {
	Path     string
	Mirrors  bool
	original int
	picture  *raster.Picture
}

// A result is one side's. Its times are in seconds.
type result struct {
	Version string
	Stored  []float64 // for each picture's features
	Answers []answer
}

type answer struct {
	Found            []int
	Features, Search float64
}

func opencv(flags *flag.FlagSet, args []string) {
	n := flags.Int("n", 40, "how many photos to edit in the twelve ways")
	size := flags.Int("stored", 10_000, "how many pictures to search among; the folders after -- make up the number")
	python := flags.String("python", "python3", "the Python that has OpenCV")
	measure.Check(flags.Parse(args))
	if exec.Command(*python, "-c", "import cv2").Run() != nil {
		log.Fatalf(installOpenCV, *python)
	}
	folders := flags.Args()
	var others []string
	if i := slices.Index(folders, "--"); i >= 0 {
		folders, others = folders[:i], shuffled(folders[i+1:]...)
	}
	paths, backgrounds := splitBackgrounds(shuffled(folders...))
	paths = slices.Concat(paths, others)
	paths = paths[:min(*size, len(paths))]
	dir := measure.Must(os.MkdirTemp("", "opencv"))
	defer func() { measure.Check(os.RemoveAll(dir)) }()

	var j job
	var ours result
	var images []local.Image
	var rasters []*raster.Raster
	for i, path := range paths {
		f := measure.Must(readFile(path))
		picture := f.picture(local.StoredView)
		j.Stored, rasters = append(j.Stored, writeGrey(dir, picture)), append(rasters, f.raster)
		ours.Stored = append(ours.Stored, measure.Time(func() {
			images = append(images, local.Image{ID: uint64(i), Features: local.Extract(picture)})
		}).Seconds())
	}
	for i, path := range paths[:min(*n, len(paths))] {
		photo := measure.Must(corpus.Read(path))
		for e, edit := range imagetest.HeavyEdits(backgrounds) {
			picture := measure.Must(newFile(edit.Apply(photo, uint64(100*i+e)))).picture(local.QueryView)
			j.Queries = append(j.Queries, jobQuery{writeGrey(dir, picture), isMirrored(edit), i, picture})
		}
	}
	lists := new(local.Lists).Apply(images, nil)
	measure.OnThreads(1, func() {
		for _, q := range j.Queries {
			ours.Answers = append(ours.Answers, q.answer(lists, rasters))
		}
	})
	theirs := j.run(*python, dir)
	fmt.Printf("| %d queries among %d | found | others found | a stored picture's features | a query's | its search | both |\n", len(j.Queries), len(paths))
	a, b := j.print("OpenCV "+theirs.Version, theirs), j.print("ours", ours)
	fmt.Printf("| ratio | | | %.1fx | %.1fx | %.1fx | %.1fx |\n", a[0]/b[0], a[1]/b[1], a[2]/b[2], a[3]/b[3])
}

func writeGrey(dir string, p *raster.Picture) string {
	f := measure.Must(os.CreateTemp(dir, "*.bmp"))
	measure.Check(bmp.Encode(f, &image.Gray{Pix: p.Y, Stride: p.Width, Rect: image.Rect(0, 0, p.Width, p.Height)}))
	measure.Check(f.Close())
	return f.Name()
}

func (q jobQuery) answer(lists *local.Lists, rasters []*raster.Raster) (a answer) {
	var query *local.Query
	a.Features = measure.Time(func() { query = local.NewQuery(q.picture, q.Mirrors) }).Seconds()
	a.Search = measure.Time(func() {
		for _, c := range lists.Search(query) {
			if _, ok := c.Prove(rasters[c.ID]); ok {
				a.Found = append(a.Found, int(c.ID))
			}
		}
	}).Seconds()
	return a
}

func (j *job) run(python, dir string) (r result) {
	path := filepath.Join(dir, "job.json")
	measure.Check(os.WriteFile(path, measure.Must(json.Marshal(j)), 0o600))
	cmd := exec.Command(python, "-c", peerScript, path)
	cmd.Stderr = os.Stderr
	measure.Check(json.Unmarshal(measure.Must(cmd.Output()), &r))
	return r
}

// print returns the medians that it prints.
func (j *job) print(name string, r result) (medians [4]float64) {
	times := [len(medians)][]float64{r.Stored}
	found, others := 0, 0
	for i, a := range r.Answers {
		times[1], times[2], times[3] = append(times[1], a.Features), append(times[2], a.Search), append(times[3], a.Features+a.Search)
		rest := slices.DeleteFunc(slices.Clone(a.Found), func(id int) bool { return id == j.Queries[i].original })
		found += min(len(a.Found)-len(rest), 1)
		others += len(rest)
	}
	fmt.Printf("| %s | %.1f%% | %d |", name, percent(found, len(r.Answers)), others)
	for i, seconds := range times {
		slices.Sort(seconds)
		medians[i] = stat.Quantile(0.5, stat.Empirical, seconds, nil)
		fmt.Printf(" %s |", measure.Show(time.Duration(medians[i]*float64(time.Second))))
	}
	fmt.Println()
	return medians
}
