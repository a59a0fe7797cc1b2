package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestCases(t *testing.T) {
	cases := folderFrom(t, "AXIALDB_CASES")
	for folder, want := range map[string][]string{
		"keepers/resaved": {"lossless.png", "quality98.jpg"}, "keepers/enlarged": {"enlarged.jpg"}, "keepers/heic-export": {"export.jpg"},
		"keepers/deep-master": {"export.bmp"}, "keepers/layered": {"flat.tif"}, "keepers/motion-photo": {"still.png"},
		"keepers/companions": {"export/IMG_1.JPG"}, "keepers/each-has-something": nil, "keepers/not-the-users": nil,
		"keepers/named-as-copies": {"IMG_1 (1).jpg", "IMG_1 - Copy.jpg"}, "keepers/orientation-lost": {"stripped.jpg"},

		"pictures/float-samples": nil, "pictures/dim-16-bit": nil, "pictures/label-masks": nil, "pictures/second-picture": nil,
		"pictures/other-profile": nil, "pictures/sharpened": nil, "pictures/short-scan": nil, "pictures/one-ink": nil, "pictures/wide-tiles": nil,
		"pictures/display-p3": {"export.jpg"}, "pictures/adobe-rgb": {"export.jpg"}, "pictures/out-of-gamut": {"rendered.png"},

		"layouts": nil,
	} {
		root, err := filepath.Abs(filepath.Join(cases, folder))
		must(t, err)
		var got []string
		for path := range strings.FieldsFuncSeq(string(dbtool(t, "dupes", "-0", root)), func(c rune) bool { return c == 0 }) {
			got = append(got, filepath.ToSlash(path[len(root)+1:]))
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s lists %q, want %q", folder, got, want)
		}
	}
	for _, folder := range []string{"pictures/one-ink", "layouts/mail", "layouts/shirt", "layouts/page"} {
		if pairs := dbtool(t, "dupes", "--pairs", "--threshold", "edited", filepath.Join(cases, folder)); len(pairs) > 0 {
			t.Errorf("%s has pairs at edited:\n%s", folder, pairs)
		}
	}
}
