package content

import (
	"context"
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"

	"github.com/axialdb/axialdb/codec/raster"
)

// Thumbnail draws an image in its true shape, with neither side above a limit. It never
// enlarges. Without a file that this program decodes, it has only the raster to draw from.
func (w *Workshop) Thumbnail(ctx context.Context, img *Image, side int) (*image.RGBA, error) {
	if img.File != nil {
		thumbnail, err := w.fromFile(ctx, img, side)
		if err == nil || ctx.Err() != nil {
			return thumbnail, err
		}
	}
	thumbnail := image.NewRGBA(fit(img.Raster, min(side, raster.Side)))
	square := img.RGBA()
	draw.CatmullRom.Scale(thumbnail, thumbnail.Rect, square, square.Rect, draw.Src, nil)
	return thumbnail, nil
}

func fit(r *raster.Raster, side int) image.Rectangle {
	scale := min(float64(side)/float64(max(r.Width, r.Height)), 1)
	scaled := func(length int) int { return max(int(math.Round(float64(length)*scale)), 1) }
	return image.Rect(0, 0, scaled(r.Width), scaled(r.Height))
}

func (w *Workshop) fromFile(ctx context.Context, img *Image, side int) (*image.RGBA, error) {
	bounds := fit(img.Raster, side)
	p, err := w.view(ctx, img.File, raster.View{Width: bounds.Dx(), Height: bounds.Dy()})
	if err != nil {
		return nil, err
	}
	return toRGBA(bounds, p.Y, p.Cb, p.Cr, p.Alpha, 1), nil
}

func (w *Workshop) view(ctx context.Context, file []byte, view raster.View) (picture *raster.Picture, err error) {
	header, err := raster.InspectView(file, view, w.Limits)
	if err != nil {
		return nil, err
	}
	err = w.Within(ctx, header.Memory, func() (err error) {
		picture, err = raster.DecodeView(ctx, file, view, w.Limits)
		return err
	})
	return picture, err
}

// RGBA draws the raster.
func (p *Picture) RGBA() *image.RGBA {
	r := p.Raster
	var alpha []uint8
	if r.Alpha != nil {
		alpha = r.Alpha[:]
	}
	return toRGBA(image.Rect(0, 0, raster.Side, raster.Side), r.Y[:], r.Cb[:], r.Cr[:], alpha, raster.Side/raster.ChromaSide)
}

// toRGBA converts premultiplied planes. Each sample of chroma covers step by step pixels.
func toRGBA(bounds image.Rectangle, luma, cb, cr, alpha []uint8, step int) *image.RGBA {
	img := image.NewRGBA(bounds)
	width := bounds.Dx()
	for i := range luma {
		x, y := i%width, i/width
		opacity := uint8(math.MaxUint8)
		if alpha != nil {
			opacity = alpha[i]
		}
		chroma := y/step*(width/step) + x/step
		red, green, blue := color.YCbCrToRGB(luma[i], cb[chroma], cr[chroma])
		img.SetRGBA(x, y, color.RGBA{min(red, opacity), min(green, opacity), min(blue, opacity), opacity})
	}
	return img
}
