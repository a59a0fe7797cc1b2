package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/imagetest"
)

func checkTools() error {
	for _, tool := range []string{"convert", "dwebp", "webpmux", "heif-convert", "avifdec", "tiffcp"} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%s is missing: apt-get install imagemagick webp libheif-examples libavif-bin libtiff-tools", tool)
		}
	}
	return nil
}

func run(name string, args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", name, err, bytes.TrimSpace(complaints.Bytes()))
	}
	return out, nil
}

// reference returns the upright first frame as a plain PNG file, made by
// libwebp, libheif, or ImageMagick on libjpeg-turbo, libpng and libtiff.
func reference(path, format, scratch string) (png []byte, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	input, steps := filepath.Join(scratch, "decoded.png"), []string(nil)
	switch format {
	case "webp":
		frame := filepath.Join(scratch, "frame.webp")
		if _, err := run("webpmux", "-get", "frame", "1", path, "-o", frame); err == nil {
			path = frame
		}
		_, err = run("dwebp", path, "-o", input)
	case "heic", "avif":
		_, err = run("heif-convert", path, input)
		// Both of Debian's AVIF decoders write limited-range grey without expanding it.
		if report, _ := run("avifdec", "--info", path); limitedGrey.Match(report) {
			steps = []string{"-level", "6.275%,92.157%"}
		}
	case "tiff":
		input, steps = "tiff:"+path+"[0]", []string{"-auto-orient"}
		if _, unreadable := run("convert", input, "null:"); unreadable != nil {
			input = filepath.Join(scratch, "strips.tiff")
			_, err = run("tiffcp", "-s", "-c", "none", path+",0", input)
		}
	case "gif": // on a transparent screen, as in browsers
		input, steps = "gif:"+path+"[0]", []string{"-alpha", "set", "-background", "none", "-coalesce"}
	default:
		input, steps = format+":"+path+"[0]", []string{"-auto-orient"}
	}
	if err != nil {
		return nil, err
	}
	defer os.Remove(filepath.Join(scratch, "decoded.png")) //nolint:errcheck // it may not exist
	// Little CMS applies a profile. Without one, only CMYK is converted.
	args := append([]string{"-set", "colorspace", "sRGB"}, steps...)
	space, _ := run("convert", input, "-format", "%[colorspace] %[profiles]", "info:")
	switch {
	case bytes.Contains(space, []byte("icc")):
		profile := filepath.Join(scratch, "srgb.icc")
		measure.Check(os.WriteFile(profile, imagetest.SRGB.Profile(), 0o666))
		args = append([]string{"-profile", profile}, args...)
	case bytes.HasPrefix(space, []byte("CMYK")):
		args[0], args[1], args[2] = "-strip", "-colorspace", "sRGB"
	}
	args = append(args, "+repage", "-strip", "-quality", "10", "-define", "png:color-type=6", "-define", "png:bit-depth=8", "png:-")
	return run("convert", append([]string{input}, args...)...)
}

var limitedGrey = regexp.MustCompile(`(?s)YUV400.*Range\s*: Limited`)
