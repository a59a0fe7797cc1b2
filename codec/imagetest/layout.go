package imagetest

import (
	"fmt"
	"image"
	"image/color"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
)

// A Layout draws pictures that share a design and differ in content. No two
// seeds give copies of each other.
type Layout struct {
	Name string
	Draw func(seed uint64) *image.RGBA
}

// Layouts returns screenshots, scans and product shots. The last three, from "mug" on,
// set no limit of the copy distance.
func Layouts() []Layout {
	return []Layout{
		{"mail", Mail}, {"shirt", Shirt}, {"page", Page}, {"chat", Chat}, {"card", Card},
		{"list", list}, {"prose", prose},
		{"mug", mug}, {"player", player}, {"editor", editor},
	}
}

var (
	darkInk  = color.Gray{30}
	paleInk  = color.Gray{100}
	ruleInk  = color.Gray{225}
	appColor = color.RGBA{30, 90, 200, 255}
)

// Mail draws a screenshot of a mail app's list of messages, 960 by 600.
func Mail(seed uint64) *image.RGBA {
	c := newCanvas(seed, 960, 600, color.White)
	plain, bold := newFace(goregular.TTF, 13), newFace(gobold.TTF, 13)
	c.fill(image.Rect(0, 0, 960, 48), appColor)
	c.write(newFace(gobold.TTF, 20), 20, 31, "Mail", color.White)
	c.fill(image.Rect(0, 48, 180, 600), color.RGBA{238, 241, 246, 255})
	for i, folder := range []string{"Inbox", "Starred", "Sent", "Drafts", "Spam", "Bin"} {
		c.write(plain, 20, 84+32*i, folder, darkInk)
	}
	for top := 54; top < 560; top += 45 {
		c.write(bold, 200, top+26, c.words(bold, c.between(90, 160)), darkInk)
		c.write(plain, 380, top+26, c.words(plain, c.between(340, 500)), paleInk)
		c.write(plain, 900, top+26, fmt.Sprintf("%02d:%02d", c.rng.IntN(24), c.rng.IntN(60)), paleInk)
		c.fill(image.Rect(180, top+44, 960, top+45), ruleInk)
	}
	return c.img
}

// Shirt draws a shirt in one of four colours on white, 400 by 400. Its print is
// a Scene or, for one seed in four, an Icon.
func Shirt(seed uint64) *image.RGBA {
	c := newCanvas(seed, 400, 400, color.White)
	cloths := []color.RGBA{{20, 20, 20, 255}, {30, 40, 90, 255}, {170, 30, 30, 255}, {130, 130, 130, 255}}
	c.polygon(cloths[c.rng.IntN(len(cloths))],
		point{150, 50}, point{178, 68}, point{222, 68}, point{250, 50}, point{350, 110}, point{320, 170}, point{285, 150},
		point{285, 360}, point{115, 360}, point{115, 150}, point{80, 170}, point{50, 110})
	if seed%4 == 3 {
		c.paste(image.Rect(135, 120, 265, 250), Icon(c.rng.Uint64(), 130, color.White))
	} else {
		c.photo(image.Rect(140, 120, 260, 260))
	}
	return c.img
}

// Page draws a page full of paragraphs, 620 by 877.
func Page(seed uint64) *image.RGBA {
	c := newCanvas(seed, 620, 877, color.Gray{250})
	face := newFace(goregular.TTF, 12)
	for y := 80; y < 810; y += 16 {
		width := 510
		if c.rng.IntN(12) == 0 { // the end of a paragraph
			width = c.between(60, 450)
		}
		c.write(face, 60, y, c.words(face, width), darkInk)
	}
	return c.img
}

// Chat draws a screenshot of a conversation on a phone, 390 by 844.
func Chat(seed uint64) *image.RGBA {
	c := newCanvas(seed, 390, 844, color.RGBA{236, 229, 221, 255})
	plain, bold := newFace(goregular.TTF, 15), newFace(gobold.TTF, 17)
	green := color.RGBA{7, 94, 84, 255}
	c.fill(image.Rect(0, 0, 390, 96), green)
	c.write(plain, 20, 26, fmt.Sprintf("%02d:%02d", c.rng.IntN(24), c.rng.IntN(60)), color.White)
	c.rounded(image.Rect(340, 14, 370, 27), 3, color.White)
	c.rounded(image.Rect(36, 46, 76, 86), 20, ruleInk)
	c.write(bold, 88, 72, c.words(bold, 150), color.White)
	for top := 110; top < 720; {
		lines, width := c.between(1, 2), c.between(140, 290)
		bubble, paper := image.Rect(12, top, 12+width, top+18+20*lines), color.RGBA{255, 255, 255, 255}
		if c.rng.IntN(2) == 0 {
			bubble, paper = bubble.Add(image.Pt(366-width, 0)), color.RGBA{210, 248, 190, 255}
		}
		c.rounded(bubble, 10, paper)
		for line := range lines {
			c.write(plain, bubble.Min.X+10, top+24+20*line, c.words(plain, width-16), darkInk)
		}
		top = bubble.Max.Y + 10
	}
	c.rounded(image.Rect(10, 786, 326, 832), 23, color.White)
	c.write(plain, 32, 814, "Message", paleInk)
	c.rounded(image.Rect(334, 786, 380, 832), 23, green)
	return c.img
}

// Card draws a shop's card for one product, with its photo, name and price,
// 480 by 640.
func Card(seed uint64) *image.RGBA {
	c := newCanvas(seed, 480, 640, color.RGBA{228, 232, 238, 255})
	plain, bold := newFace(goregular.TTF, 16), newFace(gobold.TTF, 26)
	c.rounded(image.Rect(20, 20, 460, 620), 18, color.White)
	c.rounded(image.Rect(44, 40, 84, 80), 20, appColor)
	c.write(bold, 96, 70, "Corner Shop", appColor)
	c.photo(image.Rect(130, 110, 350, 330))
	c.write(bold, 44, 385, c.words(bold, c.between(240, 390)), darkInk)
	for line := range 3 {
		c.write(plain, 44, 420+24*line, c.words(plain, 390), paleInk)
	}
	c.write(bold, 44, 520, fmt.Sprintf("$%d.99", c.between(5, 300)), color.RGBA{190, 40, 30, 255})
	c.rounded(image.Rect(44, 545, 436, 598), 26, color.RGBA{250, 170, 30, 255})
	c.write(bold, 150, 581, "Add to basket", darkInk)
	return c.img
}

// Icon draws strokes and dots in one ink on a transparent square. Different
// seeds give unrelated drawings, from hairlines to bold ones, and one seed gives
// the same drawing at every size.
func Icon(seed uint64, side int, ink color.Color) *image.RGBA {
	c := newCanvas(seed, side, side, color.Transparent)
	size := float64(side)
	anywhere := func() point { return point{size * (0.1 + 0.8*c.rng.Float64()), size * (0.1 + 0.8*c.rng.Float64())} }
	width := size * []float64{0.008, 0.025, 0.06}[seed%3]
	for range c.between(6, 12) {
		c.line(anywhere(), anywhere(), width, ink)
	}
	for range c.between(0, 2) {
		centre, radius := anywhere(), side/16
		c.rounded(image.Rect(-radius, -radius, radius, radius).Add(image.Pt(int(centre.x), int(centre.y))), radius, ink)
	}
	return c.img
}
