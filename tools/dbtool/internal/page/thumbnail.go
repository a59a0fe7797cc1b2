package page

import (
	"bytes"
	"context"
	"encoding/base64"
	"html/template"
	"image"
	"image/jpeg"

	"github.com/axialdb/axialdb/codec/raster"
	"github.com/axialdb/axialdb/db"
	"github.com/axialdb/axialdb/tools/dbtool/internal/disk"
)

// shownSide is the long side of a picture on the page, as in page.html.
const shownSide = 240

// thumbnailSide gives up sharpness to keep a page of many pictures small.
func thumbnailSide(pictures int) int {
	switch {
	case pictures <= 200:
		return 2 * shownSide
	case pictures <= 2000:
		return shownSide
	}
	return shownSide * 2 / 3
}

// A Thumbnail is a picture as a page shows it.
type Thumbnail struct {
	Info                    db.Info
	ShownWidth, ShownHeight int
	Source                  template.HTMLAttr // src, with the JPEG file in it
	Lacking                 string            // why there is no Source
}

// fit scales a picture so that its long side is side.
func fit(info db.Info, side int) (width, height int) {
	long := max(info.Width, info.Height, 1)
	return max(info.Width*side/long, 1), max(info.Height*side/long, 1)
}

// newThumbnail draws the stored image under a key, or the outside file at it.
func newThumbnail(ctx context.Context, d *disk.Decoder, tx *db.Txn, key string, outside *db.Info, side int) *Thumbnail {
	t := new(Thumbnail)
	var img image.Image
	var err error
	if outside != nil {
		t.Info = *outside
		t.Info.Key = key
		img, err = drawFile(ctx, d, tx, t.Info, disk.Current, side)
	} else {
		t.Info, err = tx.Stat(key)
		if err == nil {
			img, err = DrawStored(ctx, d, tx, t.Info, side)
		}
	}
	t.ShownWidth, t.ShownHeight = fit(t.Info, shownSide)
	if err == nil {
		t.Source, err = source(img)
	}
	if err != nil {
		t.Lacking = "No picture: " + err.Error()
		t.ShownWidth, t.ShownHeight = max(t.ShownWidth, shownSide/2), max(t.ShownHeight, shownSide/2)
	}
	return t
}

// DrawStored draws a stored image from its file, or else from the small picture that the store has.
func DrawStored(ctx context.Context, d *disk.Decoder, tx *db.Txn, info db.Info, side int) (image.Image, error) {
	where, _ := disk.Locate(ctx, info)
	drawn, err := drawFile(ctx, d, tx, info, where, side)
	if err == nil {
		return drawn, nil
	}
	stored, err := tx.Get(info.Key)
	if err != nil {
		return nil, err
	}
	return d.Store.Thumbnail(ctx, stored.WithoutFile(), side)
}

func drawFile(ctx context.Context, d *disk.Decoder, tx *db.Txn, info db.Info, where disk.Presence, side int) (image.Image, error) {
	release, err := d.Files.Take(ctx, int64(info.Size))
	if err != nil {
		return nil, err
	}
	defer release()
	data, err := d.Contents(tx, info, where)
	if err != nil {
		return nil, err
	}
	return Draw(ctx, d, data, info, side)
}

// Draw decodes a file with no side longer than side. What is transparent lies on a grey
// chequerboard, where black and white both show.
func Draw(ctx context.Context, d *disk.Decoder, data []byte, info db.Info, side int) (*image.YCbCr, error) {
	const squares, darkSquare, lighter = 16, 160, 40
	side = max(min(side, max(info.Width, info.Height)), 1)
	width, height := fit(info, side)
	view := raster.View{Width: width, Height: height}
	header, err := raster.InspectView(data, view, d.Limits())
	if err != nil {
		return nil, err
	}
	release, err := d.Work.Take(ctx, header.Memory)
	if err != nil {
		return nil, err
	}
	defer release()
	p, err := raster.DecodeView(ctx, data, view, d.Limits())
	if err != nil {
		return nil, err
	}
	for i, alpha := range p.Alpha {
		ground := darkSquare + lighter*((i%width*squares/side+i/width*squares/side)%2)
		p.Y[i] = uint8(min(int(p.Y[i])+ground*int(255-alpha)/255, 255))
	}
	return &image.YCbCr{Y: p.Y, Cb: p.Cb, Cr: p.Cr, YStride: width, CStride: width, Rect: image.Rect(0, 0, width, height)}, nil
}

func source(img image.Image) (template.HTMLAttr, error) {
	var file bytes.Buffer
	err := jpeg.Encode(&file, img, &jpeg.Options{Quality: 70})
	return template.HTMLAttr(`src="data:image/jpeg;base64,` + base64.StdEncoding.EncodeToString(file.Bytes()) + `"`), err
}
