package raster

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/axialdb/axialdb/codec/raster/internal/bmp"
	"github.com/axialdb/axialdb/codec/raster/internal/camera"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/gif"
	"github.com/axialdb/axialdb/codec/raster/internal/jpeg"
	"github.com/axialdb/axialdb/codec/raster/internal/png"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
	"github.com/axialdb/axialdb/codec/raster/internal/tiff"
	"github.com/axialdb/axialdb/codec/raster/internal/webp"
)

// rawFormat names the raw files of all cameras.
const rawFormat = "raw"

// signatures lists how files start, with ? for any byte. Those without an opener
// are refused by name.
var signatures = []struct {
	name, start string
	open        source.Opener
}{
	{"jpeg", "\xff\xd8\xff", jpeg.Open},
	{"png", "?PNG????\x00", png.Open},
	{"png", "\x89PNG", png.Open},
	{"png", "????????\x00\x00\x00\x0dIHDR", png.Open},
	{"gif", "GIF87a", gif.Open},
	{"gif", "GIF89a", gif.Open},
	{"webp", "RIFF????WEBP", webp.Open},
	{"tiff", "II*\x00", tiff.Open},
	{"tiff", "MM\x00*", tiff.Open},
	{"tiff", "II+\x00", tiff.Open},
	{"tiff", "MM\x00+", tiff.Open},
	{rawFormat, "????ftypcrx ", camera.OpenCR3},
	{rawFormat, "FUJIFILMCCD-RAW", camera.OpenRAF},
	{rawFormat, "IIRO", camera.OpenTIFF},     // Olympus
	{rawFormat, "IIRS", camera.OpenTIFF},     // Olympus
	{rawFormat, "MMOR\x00", camera.OpenTIFF}, // Olympus
	{rawFormat, "IIU\x00", camera.OpenTIFF},  // Panasonic
	{"camera raw (Canon CRW)", "II????HEAPCCDR", nil},
	{"camera raw (Minolta)", "\x00MRM", nil},
	{"camera raw (Sigma)", "FOVb", nil},
	{"JPEG XL", "\xff\x0a", nil},
	{"JPEG XL", "\x00\x00\x00\x0cJXL ", nil},
	{"JPEG 2000", "\x00\x00\x00\x0cjP  ", nil},
	{"JPEG 2000", "\xff\x4f\xff\x51", nil},
	{"JPEG XR", "II\xbc\x01", nil},
	{"Photoshop document", "8BPS\x00", nil},
	{"GIMP document", "gimp xcf ", nil},
	{"OpenEXR", "v/1\x01", nil},
	{"Radiance HDR", "#?RADIANCE", nil},
	{"DirectDraw surface", "DDS |\x00", nil},
	{"QOI", "qoif\x00", nil},
	{"Windows icon", "\x00\x00\x01\x00?\x00???\x00", nil},
	{"Apple icon", "icns\x00", nil},
}

// identify returns the name and the opener of a file's format.
func identify(data []byte) (string, source.Opener, error) {
	for _, s := range signatures {
		if !startsLike(data, s.start) {
			continue
		}
		if s.open == nil {
			return "", nil, unsupported(s.name)
		}
		if s.name == "tiff" && camera.HoldsSensorData(data) {
			return rawFormat, camera.OpenTIFF, nil
		}
		return s.name, s.open, nil
	}
	switch name := heifFormat(data); {
	case name != "" && source.HEIF == nil:
		return "", nil, fault.Unsupported(`%s needs import _ "github.com/axialdb/axialdb/codec/raster/heif"`, strings.ToUpper(name))
	case name != "":
		return name, source.HEIF, nil
	case bmp.Matches(data):
		return "bmp", bmp.Open, nil
	case isSVG(data):
		return "", nil, unsupported("SVG")
	case netpbm.Match(data[:min(len(data), 256)]):
		return "", nil, unsupported("Netpbm")
	case len(data) == 0:
		return "", nil, fmt.Errorf("%w: the file is empty", ErrNotImage)
	}
	return "", nil, ErrNotImage
}

func unsupported(name string) error { return fault.Unsupported("%s; convert it to PNG or JPEG", name) }

func startsLike(data []byte, pattern string) bool {
	if len(data) < len(pattern) {
		return false
	}
	for i := range len(pattern) {
		if pattern[i] != '?' && pattern[i] != data[i] {
			return false
		}
	}
	return true
}

// heifFormat tells HEIC and AVIF from video, which has the same container.
func heifFormat(data []byte) (name string) {
	if !startsLike(data, "\x00\x00??ftyp????") {
		return ""
	}
	for brand := range slices.Chunk(data[8:min(max(int(binary.BigEndian.Uint32(data)), 8), len(data))], 4) {
		switch string(brand) {
		case "avif", "avis":
			return "avif"
		case "heic", "heix", "heim", "heis", "hevc", "hevx", "mif1", "msf1":
			name = "heic"
		}
	}
	return name
}

var netpbm = regexp.MustCompile(`^(P[1-6]\s+(#.*\n\s*)*\d+\s+\d+\s|P7\nWIDTH )`)

func isSVG(data []byte) bool {
	head := bytes.TrimLeft(data[:min(len(data), 1024)], "\ufeff \t\r\n")
	return bytes.HasPrefix(head, []byte("<")) && bytes.Contains(head, []byte("<svg")) && !bytes.Contains(head, []byte("<html"))
}
