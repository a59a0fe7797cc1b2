package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/axialdb/axialdb/codec/imagetest"
)

func TestReviewShowsPartsAndMovesNone(t *testing.T) {
	root, scene := t.TempDir(), imagetest.Scene(1, 320, 240)
	writeFile(t, filepath.Join(root, "whole.jpg"), imagetest.JPEG(scene, 90), time.Unix(1.6e9, 0))
	writeFile(t, filepath.Join(root, "corner.jpg"), imagetest.JPEG(imagetest.Crop(scene, 0.4, 0.4, 1, 1), 90), time.Unix(1.6e9, 0))
	address, _ := startReview(t, "--partial", root)
	own, err := url.Parse(address)
	must(t, err)
	ask := func(method, path, body string, into any) int {
		request, err := http.NewRequestWithContext(t.Context(), method, address+path, strings.NewReader(body))
		must(t, err)
		request.Header.Set("Origin", "http://"+own.Host)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		if into != nil {
			must(t, json.NewDecoder(response.Body).Decode(into))
		}
		must(t, response.Body.Close())
		return response.StatusCode
	}
	var state struct {
		Groups []struct {
			Partial bool
			Files   []struct {
				Name, Locked string
				Outlines     []string
				Ticked       bool
			}
		}
	}
	ask("GET", "state", "", &state)
	if len(state.Groups) != 1 || !state.Groups[0].Partial || len(state.Groups[0].Files) != 2 || state.Groups[0].Files[0].Name != "whole.jpg" {
		t.Fatalf("the page shows %+v", state)
	}
	for id, f := range state.Groups[0].Files {
		if f.Locked == "" || f.Ticked || len(f.Outlines) != 1 {
			t.Errorf("%+v can be moved, or has no outline", f)
		}
		for _, command := range []string{"apply", "keep"} {
			if status := ask("POST", command, fmt.Sprintf(`{"files":[%d]}`, id), nil); status != http.StatusBadRequest {
				t.Errorf("%s of %s gives %d", command, f.Name, status)
			}
		}
	}
}
