package heif

import (
	"context"
	"encoding/binary"
	"image"

	"github.com/axialdb/axialdb/codec/raster/internal/bmff"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

// An hevcTile is a picture coded by ITU-T H.265.
type hevcTile struct {
	*tile
	config       bmff.Box
	chromaFormat int
}

func openHEVC(it, whole *item) (*tile, error) {
	config := bmff.Box{Kind: "hvcC", Body: it.properties.Find("hvcC")}
	s, err := readSequence(config.Body)
	if err != nil {
		return nil, err
	}
	if size := declaredSize(it); size.X > s.size.X || size.Y > s.size.Y {
		return nil, fault.Damaged("the picture is smaller than declared")
	}
	planes := int64([...]int{3, 3, 4, 6}[s.chromaFormat] * ((s.depth + 7) / 8)) // in half bytes for each pixel
	t := &tile{
		item: it, size: s.size, coded: s.coded, depth: s.depth, codes: declaredCodes(s.codes, whole, it),
		grey: s.chromaFormat == 0, subsampled: s.chromaFormat != 3,
		memory: baseMemory + (16+2*planes)*int64(s.coded.X+64)*int64(s.coded.Y+64),
	}
	t.decode = hevcTile{t, config, s.chromaFormat}.decodeByAny
	return t, nil
}

// file returns a file of this tile alone, with the given codes.
func (t hevcTile) file(c codes) []byte {
	return wrap("heic", t.item, t.size, bmff.Boxes{t.config, c.property()})
}

func (t hevcTile) decodeByAny(ctx context.Context, in *sandbox, dst *image.RGBA) error {
	found, err := libheif.available(ctx)
	if err != nil {
		return err
	}
	if found {
		return t.byLibheif(ctx, in, dst)
	}
	if t.chromaFormat != 1 {
		return fault.Unsupported("HEIC other than 4:2:0 needs github.com/gen2brain/heic v0.4.5, as later versions misread it")
	}
	found, err = rustHEIC.available(ctx)
	if err != nil {
		return err
	}
	if found {
		return t.byRust(ctx, in, dst)
	}
	return decodeByWrapper(wrappedHEIC, dst, t.file(t.matrixOnly()))
}

// matrixOnly returns codes that make a library stop at the file's own RGB.
func (t *tile) matrixOnly() codes {
	c := codes{unspecified, unspecified, t.matrix, t.fullRange}
	if c.matrix == unspecified || c.matrix == matrixGBR && t.subsampled {
		const bt601 = 6
		c.matrix = bt601
	}
	return c
}

func (t hevcTile) byLibheif(ctx context.Context, in *sandbox, dst *image.RGBA) error {
	// Told that the planes are green, blue and red, libheif interleaves them unchanged.
	// Left to itself it converts to RGB and back.
	unchanged := codes{unspecified, unspecified, matrixGBR, true}
	stride := (4*max(t.size.X, 64) + 15) &^ 15 // as libheif pads its rows
	out, err := in.run(ctx, run{
		library: libheif, file: t.file(unchanged), fuel: t.fuel(), pixelBytes: stride * t.size.Y,
		arguments: func(results, pixels uint64) []uint64 {
			return []uint64{0, results, results + 4, results + 8, results + 12, results + 16, pixels}
		},
	})
	if err != nil {
		return err
	}
	matrix := t.toRGB(t.subsampled)
	return eachRow(ctx, dst, func(y int, row []uint8) {
		src := out.pixels[y*stride:]
		for i := 0; i < len(row); i += 4 {
			d, p := row[i:i+4:i+4], src[i:i+4:i+4]
			d[0], d[1], d[2], d[3] = p[1], p[2], p[0], 255
			if t.grey {
				d[1], d[2] = 128, 128
			}
		}
		matrix.ToRGB(row, 4)
	})
}

// byRust uses the module of later versions, which returns the address of its own RGBA.
func (t hevcTile) byRust(ctx context.Context, in *sandbox, dst *image.RGBA) error {
	out, err := in.run(ctx, run{
		library: rustHEIC, file: t.file(t.matrixOnly()), fuel: t.fuel(),
		arguments: func(results, _ uint64) []uint64 { return []uint64{0, results} },
	})
	if err != nil {
		return err
	}
	width, height := binary.LittleEndian.Uint32(out.results), binary.LittleEndian.Uint32(out.results[4:])
	if image.Pt(int(width), int(height)) != t.size {
		return errCoding
	}
	pixels := in.memory[out.returned:]
	return eachRow(ctx, dst, func(y int, row []uint8) { copy(row, pixels[y*len(row):]) })
}
