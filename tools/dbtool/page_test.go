package main

import (
	"context"
	"encoding/base64"
	"flag"
	"fmt"
	"html/template"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/page"
)

var screenshots = flag.String("screenshots", "", "save a screenshot of each page in this `folder`")

func newBrowser(t *testing.T) context.Context {
	if testing.Short() {
		t.Skip("a browser is too slow for -short")
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		lacks(t, "chromium on the path")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true), chromedp.WindowSize(1200, 1000))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return ctx
}

func evaluate[T any](ctx context.Context, t *testing.T, script string) T {
	t.Helper()
	v, err := chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(t, err)
	return v
}

// visit opens a page at its last section, and returns how many pictures that shows.
func visit(ctx context.Context, t *testing.T, path string) int {
	t.Helper()
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	must(t, chromedp.Do(ctx, chromedp.Navigate(address.String())))
	shown := evaluate[int](ctx, t, `(async () => {
		const last = document.querySelector("section:last-of-type"), images = [...last.querySelectorAll("img")];
		last.scrollIntoView();
		await Promise.all(images.map(i => i.complete || new Promise(done => i.onload = i.onerror = done)));
		return images.filter(i => i.naturalWidth > 0).length;
	})()`)
	if n := evaluate[int](ctx, t, `performance.getEntriesByType("resource").length + document.scripts.length`); n != 0 {
		t.Errorf("%s has %d scripts and outside resources", path, n)
	}
	screenshot(ctx, t, filepath.Base(path))
	return shown
}

func screenshot(ctx context.Context, t *testing.T, name string) {
	if *screenshots == "" {
		return
	}
	png, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	must(t, err)
	must(t, os.WriteFile(filepath.Join(*screenshots, name+".png"), png, 0o600))
}

func TestPagesInABrowser(t *testing.T) {
	ctx, folder, store, pages := newBrowser(t), t.TempDir(), t.TempDir(), t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS(filepath.Join("..", "..", "docs", "samples"))))
	markup := "<b>&amp;<script>alert(1).jpg"
	if runtime.GOOS == "windows" {
		markup = "&amp;.jpg"
	}
	must(t, os.Rename(filepath.Join(folder, "shapes-resaved.jpg"), filepath.Join(folder, markup)))
	dbtool(t, "add", "--index-only", "--db", store, folder)
	open := func(pictures int, args ...string) {
		t.Helper()
		path := filepath.Join(pages, args[0]+".html")
		dbtool(t, append(args, "--db", store, "--html", path)...)
		if shown := visit(ctx, t, path); shown != pictures {
			t.Errorf("%s shows %d pictures, want %d", args[0], shown, pictures)
		}
	}
	query := filepath.Join(folder, "pebbles.jpg")
	open(4, "similar", query)
	open(6, "nearest", "-k", "5", query)
	open(9, "query", "--layer", "edges:1", "--layer", "aspect:1", query)
	open(3, "dupes", "--threshold", "edited")

	if text := evaluate[string](ctx, t, `document.body.textContent`); !strings.Contains(text, markup) {
		t.Errorf("the page does not show %q as text", markup)
	}
	// The cropped sample is from 12% to 97% across its original.
	across := evaluate[[2]float64](ctx, t, `(() => {
		const [picture, part] = ["img", ".part"].map(s => document.querySelector("figure " + s).getBoundingClientRect());
		return [part.left, part.right].map(x => (x - picture.left) / picture.width);
	})()`)
	if math.Abs(across[0]-0.12) > 0.03 || math.Abs(across[1]-0.97) > 0.03 {
		t.Errorf("the crop is outlined at %v", across)
	}

	// Of thousands of groups the last can be reached, and few are laid out.
	const groups = 3000
	file := base64.StdEncoding.EncodeToString(imagetest.JPEG(imagetest.Scene(1, 160, 120), 70))
	small := &page.Thumbnail{ShownWidth: 240, ShownHeight: 180, Source: template.HTMLAttr(`src="data:image/jpeg;base64,` + file + `"`)}
	many, path := &page.Page{Title: "Many"}, filepath.Join(pages, "many.html")
	for i := range groups {
		s := &page.Section{Lead: &page.Figure{Key: fmt.Sprint(i), Role: "keep", Thumbnail: small}}
		s.Add(db.Match{Key: "copy"}, db.Rect{}, db.Rect{}).Thumbnail = small
		many.Sections = append(many.Sections, s)
	}
	must(t, page.Output.Write(path, many.Render))
	shown := visit(ctx, t, path)
	laidOut := evaluate[int](ctx, t, `[...document.querySelectorAll("section > div")].filter(e => e.checkVisibility({contentVisibilityAuto: true})).length`)
	if shown != 2 || laidOut > groups/10 {
		t.Errorf("the last group shows %d pictures, and %d groups are laid out", shown, laidOut)
	}
}
