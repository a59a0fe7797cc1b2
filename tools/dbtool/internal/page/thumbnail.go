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
	t, where := new(Thumbnail), disk.Current
	var err error
	if outside != nil {
		t.Info = *outside
		t.Info.Key = key
	} else if t.Info, err = tx.Stat(key); err == nil {
		where, _ = disk.Locate(d.Store, tx, t.Info)
	}
	if t.ShownWidth, t.ShownHeight = fit(t.Info, shownSide); err == nil {
		t.Source, err = draw(ctx, d, tx, t.Info, where, side)
	}
	if err != nil && outside == nil { // the store still has a small picture
		if img, failed := tx.Get(key); failed == nil {
			t.Source, err = source(img.Picture())
		}
	}
	if err != nil {
		t.Lacking = "No picture: " + err.Error()
		t.ShownWidth, t.ShownHeight = max(t.ShownWidth, shownSide/2), max(t.ShownHeight, shownSide/2)
	}
	return t
}

func draw(ctx context.Context, d *disk.Decoder, tx *db.Txn, info db.Info, where disk.Presence, side int) (template.HTMLAttr, error) {
	release, err := d.Files.Take(ctx, int64(info.Size))
	if err != nil {
		return "", err
	}
	defer release()
	data, err := d.Contents(tx, info, where)
	if err != nil {
		return "", err
	}
	done, err := d.RoomToDecode(ctx, data)
	if err != nil {
		return "", err
	}
	defer done()
	width, height := fit(info, min(side, max(info.Width, info.Height)))
	p, err := raster.DecodePicture(data, width, height, d.Limits())
	if err != nil {
		return "", err
	}
	for i, alpha := range p.Alpha { // on a grey chequerboard, where black and white both show
		ground := 160 + 40*((i%width*16/side+i/width*16/side)%2)
		p.Y[i] = uint8(min(int(p.Y[i])+ground*int(255-alpha)/255, 255))
	}
	return source(&image.YCbCr{Y: p.Y, Cb: p.Cb, Cr: p.Cr, YStride: width, CStride: width, Rect: image.Rect(0, 0, width, height)})
}

func source(img image.Image) (template.HTMLAttr, error) {
	var file bytes.Buffer
	err := jpeg.Encode(&file, img, &jpeg.Options{Quality: 70})
	return template.HTMLAttr(`src="data:image/jpeg;base64,` + base64.StdEncoding.EncodeToString(file.Bytes()) + `"`), err
}
