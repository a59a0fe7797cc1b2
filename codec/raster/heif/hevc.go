package heif

import (
	"context"
	"image"

	"github.com/axialdb/axialdb/codec/raster/heif/internal/hevc"
	"github.com/axialdb/axialdb/codec/raster/internal/fault"
)

func openHEVC(it, whole *item) (*tile, error) {
	config, err := hevc.ReadConfig(it.properties.Find("hvcC"))
	if err != nil {
		return nil, err
	}
	size := config.Shown.Size()
	if declared := declaredSize(it); declared.X > size.X || declared.Y > size.Y {
		return nil, fault.Damaged("the picture is smaller than declared")
	}
	own := codes{config.Primaries, config.Transfer, config.Matrix, config.FullRange}
	t := &tile{
		item: it, size: size, coded: config.Coded, depth: config.Depth, codes: declaredCodes(own, whole, it),
		grey: config.Chroma == hevc.Grey, subsampled: config.Chroma != hevc.Chroma444,
		memory: config.Memory(it.size()), hevc: config,
	}
	t.decode = t.hevcToRGB
	return t, nil
}

// decodeHEVC returns the planes of the tile, at their coded size.
func (t *tile) decodeHEVC(ctx context.Context, w *workspace) ([]hevc.Plane, error) {
	err := w.hevc.Decode(ctx, t.hevc, t.item.data(), w.rough)
	return w.hevc.Planes, err
}

// shift returns by how many bits a plane of an HEVC tile is smaller than the tile.
func (t *tile) shift(plane int) image.Point {
	if plane == 0 {
		return image.Point{}
	}
	return t.hevc.Chroma.Shift()
}

// shownRow returns the samples of a plane for a row of the tile's pixels.
func (t *tile) shownRow(planes []hevc.Plane, plane, y int) []uint16 {
	shift, corner := t.shift(plane), t.hevc.Shown.Min
	return planes[plane].Row((corner.Y + y) >> shift.Y)[corner.X>>shift.X:]
}

// narrowing returns what each sample of a plane becomes in 8 bits. Only full-range luma
// and RGB grow with the depth up to their highest value. The others double with each bit.
func (t *tile) narrowing(plane int) []uint8 {
	table, extra := make([]uint8, 1<<t.depth), t.depth-8
	top := len(table) - 1
	for v := range table {
		if t.fullRange && (plane == 0 || t.matrix == matrixGBR) {
			table[v] = uint8((255*v + top/2) / top)
		} else {
			table[v] = uint8(min((v+1<<extra>>1)>>extra, 255))
		}
	}
	return table
}

func (t *tile) hevcToRGB(ctx context.Context, w *workspace, dst *image.RGBA) error {
	planes, err := t.decodeHEVC(ctx, w)
	if err != nil {
		return err
	}
	matrix, luma, chroma := t.toRGB(t.subsampled), t.narrowing(0), t.narrowing(1)
	shift := uint(t.shift(1).X)
	return eachRow(ctx, dst, func(y int, row []uint8) {
		for x, v := range t.shownRow(planes, 0, y)[:t.size.X] {
			*(*[4]uint8)(row[4*x:]) = [4]uint8{luma[v], 128, 128, 255}
		}
		for c := 1; c < len(planes); c++ {
			src := t.shownRow(planes, c, y)
			for x := range t.size.X {
				row[4*x+c] = chroma[src[x>>shift]]
			}
		}
		matrix.ToRGB(row, 4)
	})
}
