package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"strings"

	"github.com/chromedp/chromedp"

	"github.com/axialdb/axialdb/bench/internal/measure"
	"github.com/axialdb/axialdb/codec/raster"
)

// drawing gives what the browser shows of a file on an sRGB canvas, as a PNG file. Both are in base 64.
const drawing = `(async () => {
	const picture = await createImageBitmap(await (await fetch("data:;base64,%s")).blob())
	const canvas = document.createElement("canvas")
	canvas.width = picture.width
	canvas.height = picture.height
	canvas.getContext("2d").drawImage(picture, 0, 0)
	return canvas.toDataURL().split(",")[1]
})().catch(() => "")`

// printBrowser sets the pixels of each file that both can read beside those that Chromium shows.
func printBrowser(files []file) error {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("force-color-profile", "srgb"),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 { // Chromium does not start its sandbox as root
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	ctx, stopTab := chromedp.NewContext(ctx)
	defer stopTab()
	var compared, described, differing int
	for _, f := range files {
		data := measure.Must(os.ReadFile(f.path))
		h, err := raster.Inspect(data, raster.Limits{})
		if err != nil {
			continue
		}
		p, err := raster.DecodeView(context.Background(), data, raster.View{Width: h.Width, Height: h.Height}, raster.Limits{})
		config, _ := jpeg.DecodeConfig(bytes.NewReader(data)) // other formats give no model
		// Chromium merges black into the other inks before it applies their profile.
		if err != nil || p.Facts.Stretched || h.Space != 0 && config.ColorModel == color.CMYKModel {
			continue
		}
		script := fmt.Sprintf(drawing, base64.StdEncoding.EncodeToString(data))
		shown, err := chromedp.Run(ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
		if err != nil {
			return err
		}
		if shown == "" {
			continue
		}
		img := measure.Must(png.Decode(bytes.NewReader(measure.Must(base64.StdEncoding.DecodeString(shown)))))
		d := differences([4][]uint8{p.Y, p.Cb, p.Cr, p.Alpha}, planesOf(img))
		differs := max(d[0], d[3]) > lumaTolerance || max(d[1], d[2]) > chromaTolerance
		if differs || *verbose {
			fmt.Printf("%s: %s: Y, Cb, Cr and alpha differ by %.2f\n", f.name, strings.ToUpper(h.Format), d)
		}
		compared, described, differing = compared+1, described+one(h.Space != 0), differing+one(differs)
	}
	fmt.Printf("%d files are compared, %d of them not in sRGB; %d differ\n", compared, described, differing)
	if differing > 0 {
		return errors.New("some files differ from what the browser shows")
	}
	return nil
}
