package raster_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/codec/raster/internal/rastertest"
)

// A wide space has the published matrix from its light to that of sRGB.
type wide struct {
	imagetest.Space
	toSRGB [3][3]float64
}

var wideSpaces = map[string]wide{
	"Display P3": {imagetest.DisplayP3, [3][3]float64{{1.2249, -0.2249, 0}, {-0.0421, 1.0421, 0}, {-0.0196, -0.0786, 1.0983}}},
	"Adobe RGB":  {imagetest.AdobeRGB, [3][3]float64{{1.3984, -0.3984, 0}, {0, 1, 0}, {0, -0.0429, 1.0429}}},
	"ProPhoto":   {imagetest.ProPhoto, [3][3]float64{{2.0343, -0.7275, -0.3068}, {-0.2288, 1.2317, -0.0029}, {-0.0086, -0.1533, 1.1619}}},
}

var unchanged = [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}

func (w wide) light(v float64) float64 {
	switch {
	case w.Gamma != 0:
		return math.Pow(v, w.Gamma)
	case v <= 0.04045:
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

func encoded(light float64) uint8 {
	light = min(max(light, 0), 1)
	if light <= 0.0031308 {
		return uint8(255*12.92*light + 0.5)
	}
	return uint8(255*(1.055*math.Pow(light, 1/2.4)-0.055) + 0.5)
}

// export returns a PNG file of what a file's samples show in the space.
func (w wide) export(t *testing.T, plain []byte) []byte {
	t.Helper()
	img, _, err := image.Decode(bytes.NewReader(plain))
	if err != nil {
		t.Fatal(err)
	}
	var lights [256]float64
	for v := range lights {
		lights[v] = w.light(float64(v) / 255)
	}
	out := image.NewNRGBA(img.Bounds())
	for i := 0; i < len(out.Pix); i += 4 {
		c := color.NRGBAModel.Convert(img.At(i%out.Stride/4, i/out.Stride)).(color.NRGBA)
		for k, row := range w.toSRGB {
			out.Pix[i+k] = encoded(row[0]*lights[c.R] + row[1]*lights[c.G] + row[2]*lights[c.B])
		}
		out.Pix[i+3] = c.A
	}
	return imagetest.PNG(out)
}

// withProfile adds a profile to a JPEG, PNG, WebP, GIF or BMP file.
func withProfile(file, profile []byte) []byte {
	switch string(file[:2]) {
	case "RI":
		out := slices.Concat(file, []byte("ICCP"), le.AppendUint32(nil, uint32(len(profile))), profile)
		le.PutUint32(out[4:], uint32(len(out)-8))
		return out
	case "GI":
		extension := []byte("!\xff\x0bICCRGBG1012")
		for block := range slices.Chunk(profile, 255) {
			extension = append(append(extension, byte(len(block))), block...)
		}
		return splice(file, 13+3<<(file[10]&7+1), 0, extension, []byte{0})
	case "BM": // with the last version of the header
		place := le.AppendUint32(le.AppendUint32(nil, uint32(len(file)-14)), uint32(len(profile)))
		return append(overwrite(overwrite(file, 70, "DEBM"), 126, string(place)), profile...)
	}
	return imagetest.WithProfile(file, profile)
}

// carriers returns files without a profile, each with a PNG or JPEG file of the same samples.
func carriers(t testing.TB) map[string][2][]byte {
	scene := imagetest.Scene(3, 400, 300)
	all := map[string][2][]byte{}
	for name, file := range map[string][]byte{"JPEG": imagetest.JPEG(scene, 90), "PNG": imagetest.PNG(scene), "tiny JPEG": sample(t, "photo/lossy-1x1.jpg")} {
		all[name] = [2][]byte{file, file}
	}
	for _, name := range []string{
		"colour/16-bit.png", "colour/lossless.webp", "alpha/16-bit-interlaced.png", "alpha/lossless.webp", "alpha/32-bit.bmp",
		"palette/4-bit.png", "palette/interlaced.gif", "keyed/transparent.gif", "grey/4-bit.png", "photo/lossy.webp", "photo/lossy-rgb.jpg",
	} {
		all[name] = [2][]byte{sample(t, name), sample(t, path.Join(path.Dir(name), "want.png"))}
	}
	return all
}

func TestWideGamutShowsAsItsExport(t *testing.T) {
	digest, files := sha256.New(), carriers(t)
	for _, name := range slices.Sorted(maps.Keys(wideSpaces)) {
		for _, format := range slices.Sorted(maps.Keys(files)) {
			what, w, tolerance := name+" in "+format, wideSpaces[name], 0.3
			switch {
			case strings.Contains(format, "lossy"):
				tolerance = 3
			case strings.Contains(format, "JPEG"):
				tolerance = 1.2
			}
			original, export := withProfile(files[format][0], w.Profile()), w.export(t, files[format][1])
			r := rastertest.Decode(t, original)
			rastertest.Near(t, what, rastertest.Of(r), rastertest.Of(rastertest.Decode(t, export)), tolerance)
			if format == "PNG" || format == "colour/16-bit.png" {
				rastertest.Near(t, what, rastertest.Pixels(t, original), rastertest.Pixels(t, export), tolerance)
			}
			if r.Space == 0 || !r.WideGamut {
				t.Errorf("%s: %+v", what, r.Coding)
			}
			if strings.Contains(format, "/") {
				digest.Write(slices.Concat(r.Y[:], r.Cb[:], r.Cr[:], be.AppendUint64(nil, r.Space)))
			}
		}
	}
	sameEverywhere(t, digest.Sum(nil), "77a5fcef6023d9c4")
}

// sameEverywhere checks a digest of results, which shows that they are the same on every processor.
func sameEverywhere(t *testing.T, digest []byte, want string) {
	t.Helper()
	if got := fmt.Sprintf("%x", digest[:8]); got != want {
		t.Errorf("the results have digest %s, want %s", got, want)
	}
}

func TestSRGBAndBrokenProfilesChangeNothing(t *testing.T) {
	sound := imagetest.AdobeRGB.Profile()
	without := func(tag string) []byte { return bytes.Replace(sound, []byte(tag), []byte("none"), 1) }
	for name, profile := range map[string][]byte{
		"sRGB": imagetest.SRGB.Profile(), "cut off": sound[:len(sound)-8], "unsigned": without("acsp"),
		"without a curve": without("gTRC"), "without a primary": without("bXYZ"), "for inks": tableOfInks(), "zeros": make([]byte, 400),
	} {
		for format, files := range carriers(t) {
			r := rastertest.Decode(t, withProfile(files[0], profile))
			rastertest.Near(t, name+" in "+format, rastertest.Of(r), rastertest.Of(rastertest.Decode(t, files[0])), 0)
			if r.Space != 0 {
				t.Errorf("%s in %s: %+v", name, format, r.Coding)
			}
		}
	}
}

func TestGreyProfile(t *testing.T) {
	w := wide{imagetest.Space{Gamma: 1.4}, unchanged}
	profile := imagetest.Profile("GRAY", "XYZ ", map[string][]byte{"kTRC": w.Tags()["rTRC"]})
	want := rastertest.Pixels(t, w.export(t, sample(t, "grey/want.png")))
	for name, tolerance := range map[string]float64{"4-bit.png": 0, "16-bit-alpha.png": 0, "lossy.jpg": 2} {
		rastertest.Near(t, name, rastertest.Pixels(t, withProfile(sample(t, "grey/"+name), profile)), want, tolerance)
	}
	inColour := sample(t, "colour/want.png")
	rastertest.Near(t, "a colour picture", rastertest.Pixels(t, withProfile(inColour, profile)), rastertest.Pixels(t, inColour), 0)
}

func words(numbers ...float64) (out []byte) {
	for _, v := range numbers {
		out = be.AppendUint16(out, uint16(math.Round(v*0xffff)))
	}
	return out
}

// mix returns the nodes of a table with two a side, in XYZ. Each channel adds its colour to a start.
func mix(start [3]float64, colours ...[3]float64) (nodes []byte) {
	for corner := range 1 << len(colours) {
		xyz := start
		for i := range 3 * len(colours) {
			xyz[i%3] += float64(corner>>(len(colours)-1-i/3)&1) * colours[i/3][i%3]
		}
		nodes = append(nodes, words(xyz[0]/2, xyz[1]/2, xyz[2]/2)...)
	}
	return nodes
}

func lut16(channels int, curve, nodes []byte) map[string][]byte {
	return map[string][]byte{"A2B0": slices.Concat([]byte("mft2\x00\x00\x00\x00"), []byte{byte(channels), 3, 2, 0},
		imagetest.Fixed(1, 0, 0, 0, 1, 0, 0, 0, 1), be.AppendUint16(nil, uint16(len(curve)/2)), []byte{0, 2},
		bytes.Repeat(curve, channels), nodes, bytes.Repeat(words(0, 1), 3))}
}

// tableOfInks is for a press on which black dims all light to a twentieth, and cyan, magenta and
// yellow each take away half of a primary of sRGB.
func tableOfInks() []byte {
	var nodes []byte
	for corner := range 16 {
		var xyz [3]float64
		for i := range 9 {
			light := 1 - float64(corner>>(3-i/3)&1)/2
			xyz[i%3] += light * (1 - 0.95*float64(corner&1)) * imagetest.SRGB.Primaries[i/3][i%3]
		}
		nodes = append(nodes, mix(xyz)...)
	}
	return imagetest.Profile("CMYK", "XYZ ", lut16(4, words(0, 1), nodes))
}

// tables returns profiles that give Adobe RGB by a table of each kind.
func tables() map[string][]byte {
	w := wideSpaces["Adobe RGB"]
	var curve []byte
	for v := range 256 {
		curve = append(curve, words(w.light(float64(v)/255))...)
	}
	straight, p := bytes.Repeat([]byte("curv\x00\x00\x00\x00\x00\x00\x00\x00"), 3), w.Primaries
	nodes := mix([3]float64{}, p[:]...)
	stages := func(matrix, middle, lookup, first uint32, rest ...[]byte) []byte {
		head := []byte("mAB \x00\x00\x00\x00\x03\x03\x00\x00\x00\x00\x00\x20")
		for _, offset := range []uint32{matrix, middle, lookup, first} {
			head = be.AppendUint32(head, offset)
		}
		return imagetest.Profile("RGB ", "XYZ ", map[string][]byte{"A2B0": slices.Concat(head, straight, slices.Concat(rest...))})
	}
	powers := bytes.Repeat(w.Tags()["rTRC"], 3)
	halved := imagetest.Fixed(p[0][0]/2, p[1][0]/2, p[2][0]/2, p[0][1]/2, p[1][1]/2, p[2][1]/2, p[0][2]/2, p[1][2]/2, p[2][2]/2, 0, 0, 0)
	return map[string][]byte{
		"16 bits":           imagetest.Profile("RGB ", "XYZ ", lut16(3, curve, nodes)),
		"curves and matrix": stages(116, 68, 0, 0, powers, halved),
		"curves and lookup": stages(0, 0, 116, 68, powers, []byte{2, 2, 2, 19: 0}[:16], []byte{2, 0, 0, 0}, nodes),
	}
}

func TestProfilesWithTables(t *testing.T) {
	digest, profiles := sha256.New(), tables()
	small, large := sample(t, "photo/want.png"), imagetest.PNG(imagetest.Scene(1, 900, 800))
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		for _, file := range [][]byte{small, sample(t, "colour/16-bit.png")} {
			got := rastertest.Pixels(t, withProfile(file, profiles[name]))
			rastertest.Near(t, name, got, rastertest.Pixels(t, withProfile(file, imagetest.AdobeRGB.Profile())), 0.3)
			digest.Write(slices.Concat(got[:]...))
		}
	}
	sameEverywhere(t, digest.Sum(nil), "52fd2ac1ce02be4e")
	byTable := withProfile(large, profiles["16 bits"])
	rastertest.Near(t, "large", rastertest.Of(rastertest.Decode(t, byTable)), rastertest.Of(rastertest.Decode(t, withProfile(large, imagetest.AdobeRGB.Profile()))), 0.3)
	withinEstimate(t, "large", byTable)
}

func TestInksByTheirTable(t *testing.T) {
	plain := sample(t, "photo/lossy-ycck.jpg")
	img, err := jpeg.Decode(bytes.NewReader(plain))
	if err != nil {
		t.Fatal(err)
	}
	inks, want := img.(*image.CMYK), image.NewRGBA(img.Bounds())
	for i := range want.Pix {
		const darkest = 0.025 // which is shown as black
		c := inks.CMYKAt(i%want.Stride/4, i/want.Stride)
		light := (1 - float64([4]uint8{c.C, c.M, c.Y}[i%4])/510) * (1 - 0.95*float64(c.K)/255)
		want.Pix[i] = encoded((light-darkest)/(1-darkest)) | uint8(i%4/3*255)
	}
	// Padding spreads the profile over several segments.
	got := rastertest.Pixels(t, withProfile(plain, append(tableOfInks(), make([]byte, 150_000)...)))
	rastertest.Near(t, "CMYK", got, rastertest.Pixels(t, imagetest.PNG(want)), 0.5)
	digest := sha256.Sum256(slices.Concat(got[:]...))
	sameEverywhere(t, digest[:], "2b32f54a63c5c398")
}

func numbers(values ...uint32) (out []byte) {
	for _, v := range values {
		out = be.AppendUint32(out, v)
	}
	return out
}

func TestColourChunksOfPNG(t *testing.T) {
	plain := sample(t, "colour/want.png")
	linear, usual := pngChunk("gAMA", numbers(100_000)), pngChunk("gAMA", numbers(45_471))
	adobe := pngChunk("cHRM", numbers(31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000))
	profile := func(icc []byte) []byte {
		file := withProfile(plain, icc)
		return file[afterPNGHeader : afterPNGHeader+len(file)-len(plain)]
	}
	srgb, inLight, proPhoto := wide{toSRGB: unchanged}, wide{imagetest.Space{Gamma: 1}, unchanged}, profile(imagetest.ProPhoto.Profile())
	for name, c := range map[string]struct {
		chunks [][]byte
		want   wide
	}{
		"gamma":                       {[][]byte{linear}, inLight},
		"the usual gamma":             {[][]byte{usual}, srgb},
		"gamma and chromaticities":    {[][]byte{usual, adobe}, wideSpaces["Adobe RGB"]},
		"chromaticities alone":        {[][]byte{adobe}, srgb},
		"a gamma of zero":             {[][]byte{pngChunk("gAMA", numbers(0))}, srgb},
		"a wrong checksum":            {[][]byte{overwrite(linear, 12, "oops")}, srgb},
		"sRGB over gamma":             {[][]byte{linear, adobe, pngChunk("sRGB", []byte{0})}, srgb},
		"a profile over sRGB":         {[][]byte{pngChunk("sRGB", []byte{0}), proPhoto}, wideSpaces["ProPhoto"]},
		"sRGB's profile over gamma":   {[][]byte{linear, profile(imagetest.SRGB.Profile())}, srgb},
		"gamma over a broken profile": {[][]byte{linear, profile(make([]byte, 200))}, inLight},
		"codes over a profile":        {[][]byte{proPhoto, pngChunk("cICP", []byte{12, 13, 0, 1})}, wideSpaces["Display P3"]},
		"a profile over no codes":     {[][]byte{proPhoto, pngChunk("cICP", []byte{2, 2, 0, 1})}, wideSpaces["ProPhoto"]},
	} {
		got := rastertest.Pixels(t, splice(plain, afterPNGHeader, 0, c.chunks...))
		rastertest.Near(t, name, got, rastertest.Pixels(t, c.want.export(t, plain)), 0.2)
	}
}

func TestHighDynamicRange(t *testing.T) {
	ramp := image.NewGray(image.Rect(0, 0, 256, 1))
	for v := range ramp.Pix {
		ramp.Pix[v] = uint8(v)
	}
	// These are the samples nearest to a fifth of reference white, to it, and to twice and five times it.
	for transfer, samples := range map[byte][4]int{16: {107, 148, 167, 192}, 18: {117, 191, 219, 255}} {
		shown := rastertest.Pixels(t, imagetest.WithChunk(imagetest.PNG(ramp), "cICP", []byte{9, transfer, 0, 1}))[0]
		for i, light := range []float64{0.1, 0.5, 0.75, 0.9} {
			if got, want := int(shown[samples[i]]), int(encoded(light)); got < want-2 || got > want+2 {
				t.Errorf("transfer %d shows %d as %d, want %d", transfer, samples[i], got, want)
			}
		}
	}
}

func TestOutsideRGBShowsAsItsRendering(t *testing.T) {
	for _, side := range []int{100, 400, 1000} {
		img := image.NewYCbCr(image.Rect(0, 0, side, side*3/4), image.YCbCrSubsampleRatio444)
		for i := range img.Y {
			x, y := i%side*255/side, i/side*255/side
			img.Y[i], img.Cb[i], img.Cr[i] = uint8(x), uint8(255-y), uint8(x/64%2*255)
		}
		var file bytes.Buffer
		err := jpeg.Encode(&file, img, &jpeg.Options{Quality: 95})
		if err != nil {
			t.Fatal(err)
		}
		rendered := wide{toSRGB: unchanged}.export(t, file.Bytes())
		rastertest.Near(t, fmt.Sprint(side), rastertest.Of(rastertest.Decode(t, file.Bytes())), rastertest.Of(rastertest.Decode(t, rendered)), 1.5)
	}
}

func FuzzProfile(f *testing.F) {
	for _, profile := range tables() {
		f.Add(profile)
	}
	f.Add(imagetest.DisplayP3.Profile())
	f.Add(tableOfInks())
	f.Add(imagetest.Profile("GRAY", "Lab ", map[string][]byte{"kTRC": imagetest.ProPhoto.Tags()["rTRC"]}))
	files := [][]byte{sample(f, "grey/4-bit.png"), sample(f, "colour/16-bit.png"), sample(f, "photo/lossy-ycck.jpg")}
	f.Fuzz(func(t *testing.T, profile []byte) {
		for _, file := range files {
			_, err := raster.Decode(withProfile(file, profile), raster.Limits{})
			if err != nil {
				t.Fatal(err) // a broken profile is ignored
			}
		}
	})
}
