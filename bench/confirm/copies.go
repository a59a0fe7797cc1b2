package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"log"
	"os/exec"
	"strings"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/codec/imagetest"
	_ "github.com/axialdb/axialdb/codec/raster/heif" // for HEIC and AVIF copies
)

// A source is a picture and its file.
type source struct {
	img  image.Image
	file []byte
	flat *source // on white, to stand as the original of copies without alpha
}

func newSource(img image.Image, file []byte) source {
	flat := source{img: img, file: file}
	if o, ok := img.(interface{ Opaque() bool }); !ok || !o.Opaque() {
		flat.img = imagetest.Flatten(img, color.White)
		flat.file = imagetest.PNG(flat.img)
	}
	return source{img, file, &flat}
}

// A resave makes a copy that is the same picture.
type resave struct {
	name       string
	keepsAlpha bool
	save       func(source) ([]byte, error)
}

func scaled(img image.Image, by draw.Scaler, percent int) image.Image {
	size := img.Bounds().Size().Mul(percent).Div(100)
	out := image.NewRGBA(image.Rect(0, 0, max(size.X, 1), max(size.Y, 1)))
	by.Scale(out, out.Rect, img, img.Bounds(), draw.Src, nil)
	return out
}

func resaves() []resave {
	jpeg := func(name string, percent, quality int) resave {
		return resave{name, false, func(s source) ([]byte, error) {
			if percent < 100 {
				s.img = scaled(s.img, draw.CatmullRom, percent)
			}
			return imagetest.JPEG(s.img, quality), nil
		}}
	}
	half := func(name string, by draw.Scaler) resave {
		return resave{name, true, func(s source) ([]byte, error) { return imagetest.PNG(scaled(s.img, by, 50)), nil }}
	}
	return []resave{
		jpeg("JPEG 50", 100, 50),
		jpeg("JPEG 75", 100, 75),
		jpeg("JPEG 90", 100, 90),
		half("half, bicubic", draw.CatmullRom),
		half("half, bilinear", draw.BiLinear),
		half("half, bilinear unfiltered", draw.ApproxBiLinear),
		half("half, nearest", draw.NearestNeighbor),
		jpeg("half, JPEG 50", 50, 50),
		jpeg("quarter, JPEG 80", 25, 80),
		{"GIF, fixed palette", false, func(s source) ([]byte, error) { return imagetest.GIF(s.img), nil }},
	}
}

const magick = "convert - -strip "

func cwebp(quality int) string { return fmt.Sprintf("cwebp -quiet -m 2 -q %d -o - -- -", quality) }

// installed reports whether a command's program is, and says so if not.
func installed(command string) bool {
	tool := strings.Fields(command)[0]
	_, err := exec.LookPath(tool)
	if err != nil {
		log.Printf("skipping %q: %s is not installed", command, tool)
	}
	return err == nil
}

// pipe passes a file through each command in turn.
func pipe(data []byte, commands ...string) (_ []byte, err error) {
	for _, command := range commands {
		words := strings.Fields(command)
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Stdin = bytes.NewReader(data)
		data, err = cmd.Output()
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// toolResaves pipe a file through other programs, if they are installed.
func toolResaves() (out []resave) {
	add := func(name string, keepsAlpha bool, commands ...string) {
		if installed(commands[0]) {
			out = append(out, resave{name, keepsAlpha, func(s source) ([]byte, error) { return pipe(s.file, commands...) }})
		}
	}
	const png = " -depth 8 -quality 10 png:-"
	add("JPEG 60, 4:1:1", false, magick+"-quality 60 -sampling-factor 4x1 jpg:-")
	add("JPEG 75, then 50", false, magick+"-quality 75 -sampling-factor 2x2 jpg:-", magick+"-quality 50 jpg:-")
	add("WebP 50", true, cwebp(50))
	add("HEIC 40", false, magick+"-quality 40 heic:-")
	add("AVIF 40", false, magick+"-quality 40 -define heic:speed=9 avif:-")
	add("GIF, own palette", false, magick+"gif:-")
	add("half, box", true, magick+"-filter Box -resize 50%"+png)
	add("half, Lanczos", true, magick+"-filter Lanczos -resize 50%"+png)
	add("37%, Mitchell", true, magick+"-filter Mitchell -resize 37%"+png)
	add("half in linear light", false, magick+"-colorspace RGB -resize 50% -colorspace sRGB"+png)
	add("128 px thumbnail, JPEG 75", false, magick+"-thumbnail 128x128> -quality 75 jpg:-")
	return out
}
