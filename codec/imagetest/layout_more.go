package imagetest

import (
	"image"
	"image/color"
	"strconv"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
)

// list is Mail with fainter lines of nearly one length, so that only the words differ.
func list(seed uint64) *image.RGBA {
	c := newCanvas(seed, 960, 600, color.White)
	plain := newFace(goregular.TTF, 12)
	c.fill(image.Rect(0, 0, 960, 56), appColor)
	c.fill(image.Rect(0, 56, 190, 600), color.RGBA{238, 241, 246, 255})
	for i, folder := range []string{"Inbox", "Starred", "Sent", "Drafts", "Spam", "Bin"} {
		c.write(plain, 20, 95+36*i, folder, darkInk)
	}
	for top := 60; top < 560; top += 44 {
		c.write(plain, 208, top+22, c.words(plain, 120), darkInk)
		c.write(plain, 360, top+22, c.words(plain, c.between(430, 500)), paleInk)
		c.fill(image.Rect(190, top+43, 960, top+44), ruleInk)
	}
	return c.img
}

// prose is a Page of one paragraph, so that only the words differ.
func prose(seed uint64) *image.RGBA {
	c := newCanvas(seed, 620, 877, color.Gray{250})
	face := newFace(goregular.TTF, 12)
	for y := 80; y < 810; y += 16 {
		c.write(face, 60, y, c.words(face, 530), darkInk)
	}
	return c.img
}

// mug draws a mug that bears a Scene, on a table before a shaded wall, 500 by 500.
func mug(seed uint64) *image.RGBA {
	c := newCanvas(seed, 500, 500, color.White)
	for y := range 360 {
		c.fill(image.Rect(0, y, 500, y+1), color.Gray{uint8(200 + y/12)})
	}
	c.fill(image.Rect(0, 360, 500, 500), color.RGBA{176, 140, 104, 255})
	china := color.Gray{250}
	c.rounded(image.Rect(95, 385, 385, 425), 20, color.NRGBA{A: 70})
	c.rounded(image.Rect(310, 170, 430, 340), 55, china)
	c.rounded(image.Rect(335, 198, 404, 312), 32, color.Gray{220})
	c.rounded(image.Rect(110, 120, 350, 410), 24, china)
	c.rounded(image.Rect(118, 126, 342, 150), 12, color.RGBA{70, 45, 30, 255})
	c.photo(image.Rect(150, 190, 310, 350))
	return c.img
}

// player draws a screenshot of a music player with a dark theme, 390 by 844.
func player(seed uint64) *image.RGBA {
	c := newCanvas(seed, 390, 844, color.Gray{18})
	plain, bold := newFace(goregular.TTF, 15), newFace(gobold.TTF, 22)
	bright, dim := color.Gray{240}, color.Gray{150}
	c.write(plain, 20, 26, "9:41", bright)
	c.write(bold, 128, 80, "Now playing", bright)
	c.photo(image.Rect(105, 130, 285, 310))
	c.write(bold, 30, 380, c.words(bold, 320), bright)
	c.write(plain, 30, 408, c.words(plain, 220), dim)
	c.fill(image.Rect(30, 450, 360, 454), color.Gray{70})
	c.fill(image.Rect(30, 450, c.between(40, 350), 454), bright)
	c.rounded(image.Rect(155, 490, 235, 570), 40, bright)
	c.polygon(color.Black, point{183, 510}, point{218, 530}, point{183, 550})
	c.polygon(bright, point{105, 512}, point{75, 530}, point{105, 548})
	c.polygon(bright, point{285, 512}, point{315, 530}, point{285, 548})
	c.write(bold, 30, 640, "Up next", bright)
	for row := range 3 {
		c.write(plain, 30, 676+30*row, c.words(plain, 320), dim)
	}
	for i, tab := range []string{"Home", "Search", "Library"} {
		c.rounded(image.Rect(52+128*i, 780, 78+128*i, 806), 8, dim)
		c.write(plain, 44+128*i, 828, tab, dim)
	}
	return c.img
}

// editor draws a screenshot of a text editor with a dark theme, 1280 by 720.
func editor(seed uint64) *image.RGBA {
	c := newCanvas(seed, 1280, 720, color.RGBA{30, 32, 38, 255})
	mono, plain := newFace(gomono.TTF, 14), newFace(goregular.TTF, 14)
	inks := []color.RGBA{{215, 215, 215, 255}, {110, 170, 240, 255}, {150, 200, 120, 255}}
	c.fill(image.Rect(0, 0, 1280, 34), color.Gray{58})
	c.write(plain, 14, 22, "File    Edit    Selection    View    Go    Run    Help", inks[0])
	c.fill(image.Rect(0, 34, 240, 696), color.RGBA{40, 42, 50, 255})
	for i, name := range []string{"cmd", "docs", "internal", "testdata", "go.mod", "go.sum", "main.go", "main_test.go", "README.md"} {
		c.write(plain, 28, 70+26*i, name, inks[0])
	}
	c.fill(image.Rect(0, 696, 1280, 720), appColor)
	indent := 0
	for line := range 32 {
		y := 60 + 20*line
		c.write(mono, 256, y, strconv.Itoa(line+1), color.Gray{110})
		indent = min(max(indent+c.between(-1, 1), 0), 4)
		if c.rng.IntN(8) > 0 {
			c.write(mono, 304+34*indent, y, c.words(mono, c.between(120, 700)), inks[c.rng.IntN(len(inks))])
		}
	}
	return c.img
}
