package imagetest

import (
	"image"
	"image/color"
	"math/rand/v2"
)

// An Edit is something that people do to a picture before they post it again.
type Edit struct {
	Name    string
	quality int // of the JPEG file that the copy is saved as
	steps   []editStep
}

// An editStep may draw on its argument and return it.
type editStep func(img *image.RGBA, rng *rand.Rand) *image.RGBA

// Apply returns the edited copy as a JPEG file, with any transparency
// flattened on white. The seed decides what the edit leaves open, such as the
// place of a sticker.
func (e Edit) Apply(img image.Image, seed uint64) []byte {
	rng := rand.New(rand.NewPCG(seed, 1))
	out := Flatten(img, color.White)
	for _, step := range e.steps {
		out = step(out, rng)
	}
	return JPEG(out, e.quality)
}

func newEdit(name string, steps ...editStep) Edit { return Edit{name, 90, steps} }

// Resaves returns the edits that leave the same picture: re-encoding and
// resizing.
func Resaves() []Edit {
	return []Edit{
		{"JPEG quality 90", 90, nil},
		{"JPEG quality 75", 75, nil},
		{"JPEG quality 50", 50, nil},
		newEdit("half size", scaleBy(0.5, 0.5)),
		{"half size, quality 40", 40, []editStep{scaleBy(0.5, 0.5)}},
	}
}

// Repost returns the edit that cuts 5% from the width and the height, unevenly,
// and saves the rest at half the size.
func Repost() Edit {
	return Edit{"repost", 80, []editStep{cropAnywhere(0.05), scaleBy(0.5, 0.5)}}
}

// Edits returns sixteen common edits, each of one kind.
func Edits() []Edit {
	return []Edit{
		{"JPEG quality 15", 15, nil},
		newEdit("128 px thumbnail", thumbnailOf(128)),
		newEdit("brightness x1.4", brightenBy(1.4)),
		newEdit("gamma 1.8", gammaOf(1.8)),
		newEdit("blur 1/150", blurBy(1.0/150)),
		newEdit("caption", addCaption),
		newEdit("sticker 30%", addSticker(0.3)),
		newEdit("white border 8%", addBorder(0.08, color.White)),
		newEdit("black bars", addBars),
		newEdit("centre crop 5%", cropCentre(0.05)),
		newEdit("centre crop 10%", cropCentre(0.1)),
		newEdit("centre crop 20%", cropCentre(0.2)),
		newEdit("off-centre crop 10%", cropOffCentre(0.1)),
		newEdit("off-centre crop 20%", cropOffCentre(0.2)),
		newEdit("rotation 2", rotateBy(2)),
		newEdit("rotation 5", rotateBy(5)),
	}
}

// MoreEdits returns other edits of the kinds in Edits, harder ones, and several
// together.
func MoreEdits() []Edit {
	return []Edit{
		newEdit("crop to square", cropToShape(1)),
		newEdit("crop to 16:9", cropToShape(16.0/9)),
		newEdit("one-sided crop 15%", cropOneSide(0.15)),
		newEdit("one-sided crop 25%", cropOneSide(0.25)),
		newEdit("corner crop 15%", cropCorner(0.15)),
		newEdit("uneven crop", cropUnevenly(0.15)),
		newEdit("centre crop 30%", cropCentre(0.3)),
		newEdit("stretch", scaleBy(1, 0.6)),
		newEdit("straighten 3", rotateBy(3), cropCentre(0.08)),
		newEdit("coloured frame", addFrame),
		newEdit("blurred bars", addBlurredBars),
		newEdit("meme band", addMemeBand),
		newEdit("phone screenshot", addScreen),
		newEdit("meme text", addMemeText),
		newEdit("watermark", addWatermark),
		newEdit("greyscale", saturateBy(0)),
		newEdit("saturation x1.6", saturateBy(1.6)),
		newEdit("sepia", saturateBy(0), balanceBy(1.2, 1, 0.75)),
		newEdit("warm filter", balanceBy(1.15, 1, 0.8)),
		newEdit("contrast x1.5", contrastBy(1.5)),
		newEdit("brightness x0.5", brightenBy(0.5)),
		newEdit("noise", addNoise(12)),
		{"crop, caption, quality 40", 40, []editStep{cropUnevenly(0.1), addCaption}},
		newEdit("crop, frame, gamma", cropUnevenly(0.1), gammaOf(0.7), addFrame),
		newEdit("grey, bars, thumbnail", saturateBy(0), addBars, thumbnailOf(200)),
		newEdit("turn, crop, sticker", rotateBy(2), cropCentre(0.1), addSticker(0.2)),
	}
}

// HardEdits returns edits at the limit of what is found. They are for measuring
// where that limit lies.
func HardEdits() []Edit {
	return []Edit{
		newEdit("corner crop 25%", cropCorner(0.25)),
		newEdit("corner crop 30%", cropCorner(0.3)),
		newEdit("one-sided crop 35%", cropOneSide(0.35)),
		newEdit("rotation 10", rotateBy(10)),
		newEdit("sticker 50%", addSticker(0.5)),
	}
}
