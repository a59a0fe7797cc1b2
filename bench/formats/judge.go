package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

type verdict int

const (
	right verdict = iota
	refusedByName
	invalidRefused
	notSame
	misread
	wronglyRefused
	unjudged
	verdicts
)

var verdictNames = [verdicts]string{"read right", "refused by name", "invalid, refused", "right, not Same", "misread", "wrongly refused", "no reference"}

// The largest mean differences, of 255, in a file that is read right. Decoders
// may interpolate chroma as they like, and reduced-size JPEG loses some detail.
const (
	lumaTolerance   = 2
	chromaTolerance = 4
)

func printVerdicts(files []file, verbose bool, scratch string) error {
	if err := checkTools(); err != nil {
		return err
	}
	groups, refusals := map[string][verdicts]int{}, map[string]int{}
	var total [verdicts]int
	for _, f := range files {
		v, note := judge(f.path, scratch)
		if verbose || v >= notSame {
			fmt.Printf("%s: %s: %s\n", f.name, verdictNames[v], note)
		}
		if v == refusedByName {
			refusals[note]++
		}
		counts := groups[f.group]
		counts[v]++
		total[v]++
		groups[f.group] = counts
	}
	lines := []string{row("folder", verdictNames[:])}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		counts := groups[group]
		lines = append(lines, row(group, counts[:]))
	}
	lines = append(lines, row("all", total[:]), "")
	for _, note := range slices.Sorted(maps.Keys(refusals)) {
		lines = append(lines, fmt.Sprintf("%d\t%s", refusals[note], note))
	}
	var err error
	if bad := total[notSame] + total[misread] + total[wronglyRefused]; bad > 0 {
		err = fmt.Errorf("%d files are misread, wrongly refused or not Same as their reference", bad)
	}
	return errors.Join(printTable(lines), err)
}

func row[T any](name string, cells []T) string {
	for _, cell := range cells {
		name += fmt.Sprintf("\t%v", cell)
	}
	return name
}

func judge(path, scratch string) (verdict, string) {
	data, err := os.ReadFile(path)
	if err != nil {
		return unjudged, err.Error()
	}
	// The reference knows no gamma, which is compared with a browser's instead. A chunk
	// with a wrong checksum is ignored.
	if at := bytes.Index(data, []byte("\x00\x00\x00\x04gAMA")); at > 0 && at+16 < len(data) {
		data[at+15]++
	}
	r, err := raster.Decode(data, raster.Limits{})
	switch invalid := filepath.Base(filepath.Dir(path)) == "invalid"; {
	case invalid && err == nil:
		return misread, "an invalid file is accepted"
	case invalid:
		return invalidRefused, err.Error()
	case errors.Is(err, raster.ErrUnsupported):
		return refusedByName, err.Error()
	case err != nil:
		return wronglyRefused, err.Error()
	}
	lossless, err := reference(path, r.Format, scratch)
	if err != nil {
		return unjudged, err.Error()
	}
	want, err := raster.Decode(lossless, raster.Limits{})
	if err != nil {
		return unjudged, err.Error()
	}
	note, err := compare(data, lossless, r, want)
	if err != nil {
		return misread, err.Error()
	}
	if r.Frames > 1 {
		return right, note
	}
	if _, ok := feature.NewQuery(r, false).Compare(want, feature.Same); !ok {
		return notSame, "the distance is past feature.Same; " + note
	}
	if result, err := confirm.Files(data, lossless, raster.Limits{}); err != nil || !result.Same {
		return notSame, fmt.Sprintf("not confirmed: %s %v; %s", result.Reason, err, note)
	}
	return right, note
}

// compare checks the file's pixels against the reference as image/png reads it,
// and then its raster against that of the reference.
func compare(data, lossless []byte, r, want *raster.Raster) (string, error) {
	img, err := png.Decode(bytes.NewReader(lossless))
	if err != nil {
		return "", err
	}
	if size := img.Bounds().Size(); size != image.Pt(r.Width, r.Height) {
		return "", fmt.Errorf("the size is %dx%d, but the reference's is %v", r.Width, r.Height, size)
	}
	p, err := raster.DecodeView(context.Background(), data, raster.View{Width: r.Width, Height: r.Height}, raster.Limits{})
	if err != nil {
		return "", err
	}
	full, small := differences([4][]uint8{p.Y, p.Cb, p.Cr, p.Alpha}, planesOf(img)), differences(rasterPlanes(r), rasterPlanes(want))
	note := fmt.Sprintf("Y, Cb, Cr and alpha differ by %.2f in the pixels and %.2f in the raster", full, small)
	for _, d := range [][4]float64{full, small} {
		if max(d[0], d[3]) > lumaTolerance || max(d[1], d[2]) > chromaTolerance {
			return "", errors.New(note)
		}
	}
	return note, nil
}

func planesOf(img image.Image) (planes [4][]uint8) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			c := color.RGBAModel.Convert(img.At(x, y)).(color.RGBA)
			luma, cb, cr := color.RGBToYCbCr(c.R, c.G, c.B)
			for i, v := range [...]uint8{luma, cb, cr, c.A} {
				planes[i] = append(planes[i], v)
			}
		}
	}
	return planes
}

func rasterPlanes(r *raster.Raster) [4][]uint8 {
	planes := [4][]uint8{r.Y[:], r.Cb[:], r.Cr[:]}
	if r.Alpha != nil {
		planes[3] = r.Alpha[:]
	}
	return planes
}

// differences returns the mean absolute difference of each plane. A nil plane is
// opaque alpha.
func differences(a, b [4][]uint8) (means [4]float64) {
	at := func(plane []uint8, i int) int {
		if plane == nil {
			return 255
		}
		return int(plane[i])
	}
	for k := range means {
		n, sum := max(len(a[k]), len(b[k])), 0
		for i := range n {
			d := at(a[k], i) - at(b[k], i)
			sum += max(d, -d)
		}
		means[k] = float64(sum) / float64(max(n, 1))
	}
	return means
}
