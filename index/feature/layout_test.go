package feature_test

import (
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/index"
	"github.com/axialdb/axialdb/index/feature"
)

// requireApart fails if any two of the pictures match at Edited. It returns how many
// pairs the index would have passed on to Compare.
func requireApart(t *testing.T, pictures []*raster.Raster) (candidates int) {
	t.Helper()
	for i, r := range pictures {
		query := feature.NewQuery(r, false)
		for j, earlier := range pictures[:i] {
			m, ok := query.Compare(earlier, feature.Edited)
			if ok {
				t.Errorf("pictures %d and %d: distance %.3f", j, i, m.Distance)
			}
			rows := feature.Signatures(earlier)
			if index.Passes(query.Probes(feature.Same), rows) {
				t.Errorf("pictures %d and %d are candidates at Same", j, i)
			}
			if index.Passes(query.Probes(feature.Edited), rows) {
				candidates++
			}
		}
	}
	return candidates
}

func TestASharedLayoutIsNotACopy(t *testing.T) {
	const pictures, reposts = 8, 2
	for _, layout := range imagetest.Layouts() {
		t.Run(layout.Name, func(t *testing.T) {
			var drawn []*raster.Raster
			for seed := range uint64(pictures) {
				img := layout.Draw(seed)
				original := decode(t, imagetest.JPEG(img, 85))
				drawn = append(drawn, original)
				if seed >= reposts {
					continue
				}
				d := distance(t, original, decode(t, imagetest.Repost().Apply(img, seed)))
				if d > feature.Edited {
					t.Errorf("the repost of picture %d: distance %.3f", seed, d)
				}
			}
			const pairs = pictures * (pictures - 1) / 2
			candidates := requireApart(t, drawn)
			if candidates > pairs/5 {
				t.Errorf("%d of %d pairs pass the index", candidates, pairs)
			}
			checkContract(t, drawn[0], drawn[1], true)
		})
	}
}

func TestBlankIsNoEvidence(t *testing.T) {
	inks := map[string]color.NRGBA{"black": black, "white": white, "nearly black": {6, 6, 6, 255}, "red": red}
	for name, ink := range inks {
		t.Run(name, func(t *testing.T) {
			var drawn []*raster.Raster
			for seed := range uint64(6) {
				drawn = append(drawn, lossless(t, imagetest.Icon(seed, 200, ink)))
			}
			requireApart(t, drawn)

			paper := white
			if ink == white {
				paper = black
			}
			for seed, original := range drawn {
				icon := imagetest.Icon(uint64(seed), 200, ink)
				for kind, copied := range map[string]*raster.Raster{
					"cropped":   lossless(t, imagetest.Resize(imagetest.Crop(icon, 0.02, 0.01, 0.97, 0.96), 120, 120)),
					"flattened": decode(t, imagetest.JPEG(imagetest.Flatten(icon, paper), 80)),
				} {
					d := distance(t, original, copied)
					if d > feature.Edited {
						t.Errorf("drawing %d, %s: distance %.3f", seed, kind, d)
					}
				}
			}
			for _, blank := range []color.NRGBA{black, white, {}} {
				d := distance(t, drawn[0], lossless(t, flag(blank)))
				if d <= feature.Edited {
					t.Errorf("a drawing and a blank of %v: distance %.3f", blank, d)
				}
			}
		})
	}
}

// On black, all that shows of these drawings is the badge that they share.
func TestABadgeOnDifferentDrawingsIsNoEvidence(t *testing.T) {
	var drawn []*raster.Raster
	for seed := range uint64(6) {
		icon := imagetest.Icon(seed, 200, black)
		draw.Draw(icon, image.Rect(150, 150, 200, 200), imagetest.Scene(1, 50, 50), image.Point{}, draw.Src)
		drawn = append(drawn, lossless(t, icon))
	}
	for i, a := range drawn {
		for j, b := range drawn[:i] {
			d := distance(t, a, b)
			if d <= feature.Edited {
				t.Errorf("drawings %d and %d: distance %.3f", j, i, d)
			}
		}
	}
}
