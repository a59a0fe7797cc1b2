package page

import (
	"fmt"
	"io"
	"strings"

	"github.com/axialdb/axialdb/tools/dbtool/internal/outfile"
)

const plotMark = `<svg xmlns="http://www.w3.org/2000/svg" class="dbtool"`

// PlotOutput is the kind of file that a plot is.
var PlotOutput = outfile.Kind{Name: "a plot by dbtool", Recognise: outfile.StartsWith(plotMark)}

// Plot draws an order distribution in oblique projection: for each class, from
// the back, the curve of the share of images within a threshold.
func Plot(w io.Writer, feature string, counts [][]int64) error {
	// All three coordinates are from 0 to 1.
	at := func(threshold, class, share float64) (x, y float64) {
		return 80 + 420*threshold + 190*class, 450 - 170*class - 220*share
	}
	var svg strings.Builder
	line := func(t0, c0, s0, t1, c1, s1 float64) {
		x0, y0 := at(t0, c0, s0)
		x1, y1 := at(t1, c1, s1)
		fmt.Fprintf(&svg, `<path d="M%.1f %.1fL%.1f %.1f" stroke="#ccc"/>`+"\n", x0, y0, x1, y1)
	}
	label := func(t, c, s, dx, dy float64, anchor string, text any) {
		x, y := at(t, c, s)
		fmt.Fprintf(&svg, `<text x="%.1f" y="%.1f" text-anchor="%s">%v</text>`+"\n", x+dx, y+dy, anchor, text)
	}
	for v := 0.0; v <= 1; v += 0.25 {
		line(v, 0, 0, v, 1, 0)
		line(v, 1, 0, v, 1, 1)
		line(0, v, 0, 1, v, 0)
		line(0, v, 0, 0, v, 1)
		line(0, 0, v, 0, 1, v)
		line(0, 1, v, 1, 1, v)
		label(v, 0, 0, 0, 18, "middle", v)
		label(1, v, 0, 18, 5, "start", v*float64(len(counts)))
		label(0, 0, v, -8, 4, "end", fmt.Sprint(100*v, "%"))
	}
	label(0.5, 0, 0, 0, 40, "middle", "threshold")
	label(1, 0.4, 0, 48, 10, "start", "class of the query")
	label(0, 0, 1, -8, -38, "end", "images")
	label(0, 0, 1, -8, -22, "end", "passed")

	for c := len(counts) - 1; c >= 0; c-- {
		var total, within int64
		for _, n := range counts[c] {
			total += n
		}
		if total == 0 {
			continue
		}
		class := float64(c) / float64(len(counts))
		x, y := at(0, class, 0)
		points := fmt.Sprintf("%.1f,%.1f", x, y)
		for bin, n := range counts[c] {
			within += n
			x, y = at(float64(bin)/float64(len(counts[c])-1), class, float64(within)/float64(total))
			points += fmt.Sprintf(" %.1f,%.1f", x, y)
		}
		x, y = at(1, class, 0)
		fmt.Fprintf(&svg, `<polygon points="%s %.1f,%.1f" fill="hsl(%.0f,60%%,80%%)" fill-opacity="0.85" stroke="#234"><title>class %d: %d pairs</title></polygon>`+"\n",
			points, x, y, 220-200*class, c, total)
	}
	_, err := fmt.Fprintf(w, `%s viewBox="0 0 760 510" width="760" height="510" font-family="sans-serif" font-size="13">
<rect width="760" height="510" fill="#fff"/>
<text x="380" y="30" text-anchor="middle" font-size="17">Order distribution of %s</text>
%s</svg>
`, plotMark, feature, &svg)
	return err
}
