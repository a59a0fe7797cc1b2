package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/dustin/go-humanize"

	"github.com/axialdb/axialdb/codec/imagetest"
)

var reviewGroups = flag.Int("groups", 300, "how many groups to review in a browser")

// startReview returns the page's address, and a function that ends it with Ctrl-C.
func startReview(t *testing.T, args ...string) (address string, stop func()) {
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot send Ctrl-C")
	}
	cmd := exec.Command("dbtool", append([]string{"review", "--json"}, args...)...)
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	stop = sync.OnceFunc(func() {
		must(t, cmd.Process.Signal(os.Interrupt))
		_ = cmd.Wait() // on a busy machine, it may run out of grace
	})
	t.Cleanup(stop)
	var row reviewRow
	must(t, json.NewDecoder(stdout).Decode(&row))
	return row.URL, stop
}

const markup = "<img src=x onerror=alert(1)>.jpg"

// reviewLibrary has, by saving: a large picture thrice, one that each file has something
// of, and a small one. At edited it has a crop and two invoices too.
func reviewLibrary(t *testing.T) (root string) {
	root = t.TempDir()
	large, other := imagetest.Scene(1, 1600, 1200), imagetest.Scene(2, 480, 360)
	shot := imagetest.Shot{Camera: "Camera 1", Date: "2020:06:01 12:00:00", Latitude: 50}
	small := imagetest.JPEG(imagetest.Scene(3, 240, 320), 90)
	three, _ := imagetest.Document{Seed: 1, Size: 14, Digit: 3}.Invoice()
	eight, _ := imagetest.Document{Seed: 1, Size: 14, Digit: 8}.Invoice()
	for name, data := range map[string][]byte{
		"2020/beach.jpg":     shot.In(imagetest.JPEG(large, 90)),
		"2020/beach.mov":     []byte("film"),
		"Backup/beach.jpg":   imagetest.JPEG(large, 90),
		"shared/beach.jpg":   imagetest.JPEG(imagetest.Resize(large, 800, 600), 90),
		"2020/garden.jpg":    imagetest.JPEG(other, 90),
		"shared/garden.jpg":  shot.In(imagetest.JPEG(imagetest.Resize(other, 240, 180), 90)),
		"shared/cropped.jpg": imagetest.JPEG(imagetest.Crop(other, 0.1, 0.05, 0.95, 0.9), 70),
		"2020/tower.jpg":     small,
		"Backup/" + markup:   small,
		"bills/3.png":        imagetest.PNG(three),
		"bills/8.png":        imagetest.PNG(eight),
	} {
		writeFile(t, filepath.Join(root, name), data, time.Unix(1.6e9, 0))
	}
	return root
}

func TestReviewAnswersOnlyItsOwnPage(t *testing.T) {
	root := reviewLibrary(t)
	before := fingerprints(t, root)
	address, _ := startReview(t, root)
	own, err := url.Parse(address)
	must(t, err)
	origin := "http://" + own.Host
	for _, c := range []struct {
		method, url, host, origin, body string
		want                            int
	}{
		{"GET", address + "state", own.Host, "", "", http.StatusOK},
		{"GET", origin + "/state", own.Host, "", "", http.StatusForbidden},
		{"GET", origin + "/guess/state", own.Host, "", "", http.StatusForbidden},
		{"GET", address + "state", "example.com:" + own.Port(), "", "", http.StatusForbidden},
		{"GET", address + "picture/0", own.Host, "http://example.com", "", http.StatusForbidden},
		{"GET", address + "picture/99", own.Host, "", "", http.StatusNotFound},
		{"GET", address + "apply", own.Host, "", "", http.StatusNotFound},
		{"POST", address + "apply", own.Host, "", `{"files":[1]}`, http.StatusForbidden},
		{"POST", address + "apply", own.Host, "http://example.com", `{"files":[1]}`, http.StatusForbidden},
		{"POST", address + "apply", own.Host, origin, `{"files":[0,1,2]}`, http.StatusBadRequest}, // the keeper too
		{"POST", address + "apply", own.Host, origin, `{"files":[-1]}`, http.StatusBadRequest},
		{"POST", address + "keep", own.Host, origin, `{}`, http.StatusBadRequest},
		{"POST", address + "undo", own.Host, origin, `{}`, http.StatusBadRequest},
	} {
		request, err := http.NewRequestWithContext(t.Context(), c.method, c.url, strings.NewReader(c.body))
		must(t, err)
		request.Host = c.host
		if c.origin != "" {
			request.Header.Set("Origin", c.origin)
		}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != c.want {
			t.Errorf("%+v: the status is %d", c, response.StatusCode)
		}
	}
	checkRestored(t, root, before)
}

// A reviewer works a page as a person would.
type reviewer struct {
	*testing.T
	browser context.Context
}

func (r reviewer) open(address string, width, height int64) {
	r.Helper()
	must(r.T, chromedp.Do(r.browser, chromedp.EmulateViewport(width, height), chromedp.Navigate(address)))
	r.await(`document.querySelector(".current")`)
}

func (r reviewer) await(condition string) {
	r.Helper()
	_, err := chromedp.Run(r.browser, chromedp.Poll[bool]("Boolean("+condition+")", chromedp.WithPollingInterval(20*time.Millisecond)))
	if err != nil {
		r.Fatalf("%s never held: %v\n%s", condition, err, evaluate[string](r.browser, r.T, "document.body.innerText.slice(0, 3000)"))
	}
}

// sees waits until an element has some text.
func (r reviewer) sees(selector, text string) {
	r.Helper()
	r.await(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

func (r reviewer) press(keys string) {
	r.Helper()
	must(r.T, chromedp.Do(r.browser, chromedp.KeyEvent(keys)))
}

// look waits for the pictures in view, and checks that the page is no wider than the window.
func (r reviewer) look(name string) {
	r.Helper()
	r.await(`[...document.images].every(i => i.complete && i.naturalWidth > 0 || i.getBoundingClientRect().top > innerHeight || i.getBoundingClientRect().bottom < 0)`)
	r.await(`document.documentElement.scrollWidth <= innerWidth`)
	r.await(`performance.getEntriesByType("resource").every(e => e.name.startsWith(location.href))`)
	screenshot(r.browser, r.T, name)
}

func (r reviewer) apply(want string) {
	r.Helper()
	r.press("a")
	r.sees("#confirm[open]", want)
	r.look("review-confirm")
	r.press(kb.Enter)
	r.sees("#message", "Moved")
}

func TestReviewInABrowser(t *testing.T) {
	r, root, store := reviewer{t, newBrowser(t)}, reviewLibrary(t), t.TempDir()
	before := fingerprints(t, root)
	wantGone := func(want ...string) {
		t.Helper()
		var gone []string
		for path := range before {
			if !exists(path) {
				gone = append(gone, path[len(root)+1:])
			}
		}
		slices.Sort(gone)
		if !slices.Equal(gone, want) {
			t.Errorf("%q have gone, want %q", gone, want)
		}
	}
	address, stop := startReview(t, "--db", store, "--index-only", root)
	r.open(address, 1280, 800)
	r.sees("#apply", "Move 3 files")
	r.sees("#group-0 .keeper", "a Live Photo's film: beach.mov")
	r.sees("#group-1", markup)
	r.sees("#group-2", "has a date, a place and camera details")
	r.sees("#mirrors", "All 2 pictures in "+filepath.Join(root, "Backup"))
	r.look("review")

	r.press("c")
	r.sees("#verdict", "The same picture")
	r.press("z")
	r.await(`document.querySelector(".sheet img").naturalWidth === 1600 && document.querySelector(".sheet").offsetWidth === 1600`)
	r.press(kb.Escape)

	// What is unticked stays so after reloading, and only the rest moves.
	r.press("lx")
	r.sees("#apply", "Move 2 files")
	r.open(address, 390, 844)
	r.sees("#apply", "Move 2 files")
	r.look("review-phone")
	r.apply("Move 2 files")
	wantGone("Backup/"+markup, "Backup/beach.jpg")
	r.press("u")
	r.sees("#message", "Put back 2 files")
	checkRestored(t, root, before)

	// With another keeper, an equal file is ticked and a better one is not.
	r.open(address, 1280, 800)
	r.press("s")
	r.sees("#group-0 .keeper .folder", "Backup")
	r.sees("#group-0", "has a date, a place and camera details; has a Live Photo's film")
	r.press("js")
	r.sees("#group-1 .ticked", "tower.jpg")
	r.press("kx")
	r.sees("#group-0 .ticked", "has a date")
	r.apply("1 file may hold something")
	if exists(filepath.Join(root, "2020", "beach.mov")) || !exists(filepath.Join(root, "Backup", "beach.jpg")) {
		t.Error("a picture that was chosen did not take its film along")
	}
	r.press("jjn")
	r.sees("#group-2", "They are copies")
	stop()
	dbtool(t, "clean", "--undo", filepath.Join(root, defaultInto))
	checkRestored(t, root, before)

	// "Not copies" survives a move, and at edited nothing is ticked.
	must(t, os.Rename(filepath.Join(root, "shared"), filepath.Join(root, "sent")))
	if groups := string(dbtool(t, "dupes", "--db", store, root)); strings.Contains(groups, "garden") || !strings.Contains(groups, "tower") {
		t.Errorf("dupes gives %s", groups)
	}
	address, _ = startReview(t, "--db", store, "--threshold", "edited", root)
	r.open(address, 1280, 800)
	r.sees("#apply", "Nothing is ticked")
	r.look("review-edited")
	r.compare("cropped.jpg")
	r.look("review-crop")
	r.press(kb.Escape)
	r.compare(".png")
	r.look("review-invoices")
	r.checkDigitIsMarked()
	must(t, chromedp.Do(r.browser, chromedp.EmulateViewport(390, 844)))
	r.look("review-phone-compare")
}

// compare opens the comparison of the first copy with some text in its name.
func (r reviewer) compare(name string) {
	r.Helper()
	evaluate[bool](r.browser, r.T, fmt.Sprintf(`[...document.querySelectorAll(".card:not(.keeper)")]
		.find(card => card.querySelector(".name").textContent.includes(%q)).querySelector(".frame").click() ?? true`, name))
	r.await(`document.querySelectorAll("#compare[open] .marks").length === 2`)
}

func (r reviewer) checkDigitIsMarked() {
	const cell = 8
	_, digit := imagetest.Document{Seed: 1, Size: 14}.Invoice()
	file, err := base64.StdEncoding.DecodeString(evaluate[string](r.browser, r.T, `document.querySelector(".marks").src.split(",")[1]`))
	must(r.T, err)
	marks := decodeImage(r.T, file)
	var marked image.Rectangle
	for y := range marks.Bounds().Dy() {
		for x := range marks.Bounds().Dx() {
			if _, _, _, alpha := marks.At(x, y).RGBA(); alpha > 0 {
				marked = marked.Union(image.Rect(x*cell, y*cell, (x+1)*cell, (y+1)*cell))
			}
		}
	}
	if !marked.Overlaps(digit) || !marked.In(digit.Inset(-2*cell)) {
		r.Errorf("%v is marked, and the digit is at %v", marked, digit)
	}
}

func TestReviewDrawsOnePageOfManyGroups(t *testing.T) {
	r, root := reviewer{t, newBrowser(t)}, t.TempDir()
	for i := range *reviewGroups {
		data := imagetest.JPEG(imagetest.Scene(uint64(i), 48, 32), 80)
		writeFile(t, filepath.Join(root, "a", fmt.Sprint(i, ".jpg")), data, time.Now())
		writeFile(t, filepath.Join(root, "b", fmt.Sprint(i, ".jpg")), data, time.Now())
	}
	address, _ := startReview(t, root)
	r.open(address, 1280, 800)
	r.press(kb.End + "x")
	r.sees("#apply", fmt.Sprintf("Move %s files", humanize.Comma(int64(*reviewGroups-1))))
	r.sees("section:last-child h2", fmt.Sprint(*reviewGroups, "."))
	r.await(`document.querySelectorAll("section").length <= 40`)
	r.look("review-many")
	fetched, err := chromedp.Run(r.browser, chromedp.Evaluate[float64](`performance.getEntriesByName(location.href + "state")[0].decodedBodySize`))
	must(t, err)
	t.Logf("the page fetched %.0f bytes for each group", fetched/float64(*reviewGroups))
}
