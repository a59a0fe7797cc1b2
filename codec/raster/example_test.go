package raster_test

import (
	"errors"
	"fmt"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

func ExampleDecode() {
	file := imagetest.JPEG(imagetest.Scene(1, 640, 480), 90)

	r, err := raster.Decode(file, raster.Limits{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(r.Format, r.Width, r.Height)

	_, err = raster.Decode(file[:len(file)/2], raster.Limits{})
	fmt.Println(errors.Is(err, raster.ErrDamaged), err)
	// Output:
	// jpeg 640 480
	// true JPEG: damaged image: the file is cut off
}
