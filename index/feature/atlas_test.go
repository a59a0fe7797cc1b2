package feature

import (
	"testing"

	"github.com/axialdb/axialdb/codec/imagetest"
	"github.com/axialdb/axialdb/codec/raster"
)

func TestAPlacementDoesNotDependOnTheAtlasesKept(t *testing.T) {
	r, err := raster.Decode(imagetest.PNG(imagetest.Card(1)), raster.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	worn := new(picture).reset(r)
	g := worn.ownGrain()
	for i := range 2 * mostAtlases {
		start := affine{xx: 0.7 + 0.1*float32(i%6), yy: 0.7 + 0.1*float32(i/6)}
		fresh := new(picture).reset(r)
		if worn.placeNear(g, start) != fresh.placeNear(fresh.ownGrain(), start) {
			t.Errorf("the placements near %v differ", start)
		}
	}
	if len(worn.atlases.drawn) != mostAtlases {
		t.Errorf("%d atlases are kept", len(worn.atlases.drawn))
	}
	own := worn.placeNear(g, identity)
	if own.to != identity || own.agreeing != worn.marks || own.clashing != 0 {
		t.Errorf("on itself: %v, with %d of %d marks agreeing and %d clashing", own.to, own.agreeing, worn.marks, own.clashing)
	}
}
