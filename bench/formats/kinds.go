package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/axialdb/axialdb/bench/internal/corpus"
	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index/feature"
	"github.com/axialdb/axialdb/index/feature/confirm"
)

// A kind is a way to make two files, which are copies or are not.
type kind struct {
	name    string
	formats string
	copies  bool
	// make returns nil if the photo does not suit.
	make func(w workshop) (a, b []byte)
}

const (
	withProfiles = "jpg png 16.png webp lossless.webp gif bmp tiff heic avif"
	exact        = "png lossless.webp bmp tiff" // ImageMagick's GIF merges near colours
)

var allKinds = []kind{
	{"wide-gamut export", withProfiles, true, wideGamut},
	{"CMYK export", "jpg tiff", true, printed},
	{"grey export", "jpg png tiff", true, greyed},
	{"outside RGB, and its rendering", "jpg webp", true, saturated},
	{"MPO with a preview, and its export", "jpg", true, func(w workshop) (a, b []byte) {
		img := measure.Must(corpus.Read(w.photo))
		preview := imagetest.JPEG(imagetest.Resize(img, 160, 120), 80)
		return imagetest.MPO(imagetest.JPEG(img, 95), imagetest.MPOPreview, preview), imagetest.JPEG(img, 85)
	}},
	{"short scan, and its rendering", "jpg", true, func(w workshop) (a, b []byte) {
		whole := measure.Must(os.ReadFile(w.convert("whole.jpg", w.photo, "+profile", "*")))
		short := w.write("short.jpg", join(whole[:len(whole)-3-w.turn%4], jpegEnd))
		return read(short, w.write("rendered.bmp", render(short)))
	}},
	{"other profile", withProfiles, false, swapped},
	{"other second picture", "jpg", false, func(w workshop) (a, b []byte) {
		first, second := read(w.photo, w.other)
		return imagetest.MPO(first, imagetest.MPOUndefined, first), imagetest.MPO(first, imagetest.MPOUndefined, second)
	}},
	{"other 16-bit counts", "16.png 16.tiff", false, hidden("-colorspace", "gray", "-evaluate", "divide", "516")},
	{"other 12-bit counts", "16.png", false, hidden("-colorspace", "gray", "-evaluate", "divide", "16")},
	{"other narrow band", "16.png 16.tiff", false, hidden("-colorspace", "gray", "+level", "30000,30500")},
	{"other floats", "tiff", false, hidden("-colorspace", "gray", "-depth", "32", "-compress", "zip",
		"-define", "quantum:format=floating-point", "-define", "quantum:minimum=100", "-define", "quantum:maximum=3000")},
	{"other mask", exact, false, hidden("-colorspace", "gray", "-blur", "0x4", "-equalize", "-threshold", "50%", "+level", "0,257", "-depth", "8")},
}

// leastCopies is the share of copies that must be Same and confirmed. No other pair may be confirmed.
const leastCopies = 0.98

// printKinds makes each kind of pair from each photo. ImageMagick converts colours with Little CMS.
func printKinds(files []file, folder string) error {
	photos := min(*count, len(files)-1)
	lines := []string{"kind\tformat\tcopies\tpairs\tSame\tconfirmed\tright"}
	var failed error
	for _, k := range allKinds {
		var allPairs, allRight int
		for format := range strings.FieldsSeq(k.formats) {
			if !strings.Contains(k.name+" "+format, *only) {
				continue
			}
			var pairs, same, confirmed, right int
			for turn := range photos {
				at := turn * (len(files) - 1) / photos
				prefix := filepath.Join(folder, fmt.Sprintf("%s-%d-%s-", strings.ReplaceAll(k.name, " ", "-"), turn, format))
				a, b := k.make(workshop{prefix, format, files[at].path, files[at+1].path, turn})
				if a == nil {
					continue
				}
				isSame, result := judgePair(a, b)
				isRight := isSame == k.copies && result.Same == k.copies
				pairs, same, confirmed, right = pairs+1, same+one(isSame), confirmed+one(result.Same), right+one(isRight)
				if !isRight && *verbose {
					fmt.Printf("%s: %s: Same %t, confirmed %t %s\n", prefix, files[at].name, isSame, result.Same, result.Reason)
				}
			}
			lines = append(lines, fmt.Sprintf("%s\t%s\t%t\t%d\t%d\t%d\t%d", k.name, format, k.copies, pairs, same, confirmed, right))
			allPairs, allRight = allPairs+pairs, allRight+right
			if !k.copies && confirmed > 0 {
				failed = errors.Join(failed, fmt.Errorf("%s, %s: %d pairs are confirmed", k.name, format, confirmed))
			}
		}
		if k.copies && float64(allRight) < leastCopies*float64(allPairs) {
			failed = errors.Join(failed, fmt.Errorf("%s: %d of %d are right", k.name, allRight, allPairs))
		}
	}
	return errors.Join(printTable(lines), failed)
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

func judgePair(a, b []byte) (same bool, result confirm.Result) {
	query := feature.NewQuery(measure.Must(raster.Decode(a, raster.Limits{})), false)
	_, same = query.Compare(measure.Must(raster.Decode(b, raster.Limits{})), feature.Same)
	return same, measure.Must(confirm.Files(a, b, raster.Limits{}))
}

// A workshop makes the files of one pair.
type workshop struct {
	prefix, format string
	photo, other   string
	turn           int
}

func (w workshop) write(name string, data []byte) string {
	measure.Check(os.WriteFile(w.prefix+name, data, 0o666))
	return w.prefix + name
}

func read(a, b string) ([]byte, []byte) {
	return measure.Must(os.ReadFile(a)), measure.Must(os.ReadFile(b))
}

// convert has ImageMagick write a file, in the format that the end of its name gives.
func (w workshop) convert(name string, args ...string) string {
	path := w.prefix + name
	switch {
	case strings.HasSuffix(name, ".heic"):
		measure.Must(run("heif-enc", "-q", "70", "-p", "preset=ultrafast", w.convert(name+".png", args...), "-o", path))
		return path
	case strings.HasSuffix(name, ".avif"):
		measure.Must(run("avifenc", "-s", "10", "--min", "12", "--max", "12", w.convert(name+".png", args...), path))
		return path
	case strings.Contains(name, ".16."):
		args = append(args, "-depth", "16", "-define", "png:bit-depth=16")
	case strings.Contains(name, ".lossless."):
		args = append(args, "-define", "webp:lossless=true", "-define", "webp:method=0")
	}
	measure.Must(run("convert", append(args, "-quality", "92", "-define", "png:compression-level=1", path)...))
	return path
}

// export returns a file and its export to sRGB, which has no profile.
func (w workshop) export(original string) (a, b []byte) {
	input := original
	if w.format == "heic" || w.format == "avif" { // ImageMagick drops their profiles
		input = w.prefix + "decoded.png"
		measure.Must(run("heif-convert", original, input))
	}
	a, b = read(original, w.convert("export.jpg", input, "-profile", w.write("srgb.icc", imagetest.SRGB.Profile()), "+profile", "*"))
	if measure.Must(raster.Inspect(a, raster.Limits{})).Space == 0 {
		measure.Check(fmt.Errorf("no profile is found in %s", original))
	}
	return a, b
}

// wideGamut takes three spaces in turn. Half the photos are converted to theirs. The others
// keep their samples, and so get colours that sRGB lacks.
func wideGamut(w workshop) (a, b []byte) {
	spaces := []imagetest.Space{imagetest.DisplayP3, imagetest.AdobeRGB, imagetest.ProPhoto}
	args := []string{w.photo, "+profile", "*", "-type", "TrueColor"}
	if w.turn%2 == 0 {
		args = append(args, "-profile", w.write("srgb.icc", imagetest.SRGB.Profile()))
	}
	return w.export(w.convert("original."+w.format, append(args, "-profile", w.write("wide.icc", spaces[w.turn%3].Profile()))...))
}

func printed(w workshop) (a, b []byte) {
	srgb := w.write("srgb.icc", imagetest.SRGB.Profile())
	return w.export(w.convert("original."+w.format, w.photo, "+profile", "*", "-type", "TrueColor", "-profile", srgb, "-profile", *press,
		"-type", "ColorSeparation"))
}

func greyed(w workshop) (a, b []byte) {
	curve := imagetest.Space{Gamma: []float64{1, 1.8, 2.6}[w.turn%3]}.Tags()["rTRC"]
	profile := w.write("grey.icc", imagetest.Profile("GRAY", "XYZ ", map[string][]byte{"kTRC": curve}))
	return w.export(w.convert("original."+w.format, w.photo, "+profile", "*", "-colorspace", "gray", "-profile", profile))
}

// swapped gives one file a profile in which red and green have changed places. That
// hardly shows on a photo without colour.
func swapped(w workshop) (a, b []byte) {
	r, colour := measure.Must(raster.Decode(measure.Must(os.ReadFile(w.photo)), raster.Limits{})), 0
	for _, v := range r.Cr {
		colour += max(int(v)-128, 128-int(v))
	}
	if colour < 2*len(r.Cr) {
		return nil, nil
	}
	space := imagetest.SRGB
	space.Primaries[0], space.Primaries[1] = space.Primaries[1], space.Primaries[0]
	return read(w.convert("plain."+w.format, w.photo, "+profile", "*"),
		w.convert("swapped."+w.format, w.photo, "+profile", "*", "-profile", w.write("swapped.icc", space.Profile())))
}

// hidden returns a way to turn two photos into samples that 8 bits hide.
func hidden(steps ...string) func(workshop) (a, b []byte) {
	return func(w workshop) (a, b []byte) {
		steps := append([]string{"+profile", "*", "-resize", "256x192!"}, steps...)
		return read(w.convert("a."+w.format, append([]string{w.photo}, steps...)...), w.convert("b."+w.format, append([]string{w.other}, steps...)...))
	}
}

// saturated codes a photo with more contrast, and four times its chroma.
func saturated(w workshop) (a, b []byte) {
	photo := measure.Must(corpus.Read(w.photo))
	size := photo.Bounds().Size().Div(2).Mul(2)
	img := image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio420)
	times := func(v uint8, halves int) uint8 { return uint8(min(max(128+(int(v)-128)*halves/2, 0), 255)) }
	for y := range size.Y {
		for x := range size.X {
			c := color.YCbCrModel.Convert(photo.At(x, y)).(color.YCbCr)
			img.Y[img.YOffset(x, y)], img.Cb[img.COffset(x, y)], img.Cr[img.COffset(x, y)] = times(c.Y, 3), times(c.Cb, 8), times(c.Cr, 8)
		}
	}
	if w.format == "webp" {
		planes := w.write("planes.yuv", join(img.Y, img.Cb, img.Cr))
		lossy := w.write("lossy.webp", measure.Must(run("cwebp", "-q", "90", "-m", "0", "-s", fmt.Sprint(size.X), fmt.Sprint(size.Y), planes, "-o", "-")))
		return read(lossy, w.write("rendered.bmp", measure.Must(run("dwebp", lossy, "-bmp", "-o", "-"))))
	}
	var file bytes.Buffer
	measure.Check(jpeg.Encode(&file, img, &jpeg.Options{Quality: 90}))
	lossy := w.write("lossy.jpg", file.Bytes())
	return read(lossy, w.write("rendered.bmp", render(lossy)))
}

// render returns what libjpeg shows of a file, with a warning or without.
func render(path string) []byte {
	out, _ := exec.Command("djpeg", "-bmp", path).Output() // no output fails as a picture
	return out
}
