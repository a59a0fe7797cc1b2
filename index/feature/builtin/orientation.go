package builtin

import (
	"encoding/hex"
	"sync"
)

// orientationPoints holds, in hexadecimal, those that are not all zeros.
//
// Any value would be correct. These came from a search over photos and coats of
// arms for points that spread images over many classes, and whose classes
// predict how many neighbours an image has. Plain points fail at both: all
// histograms are about equally far from zero.
var orientationPoints = map[string]string{
	"symmetry": "f6000068",
	"colour-histogram": "4d4d474644492fc3176f000000000003000000001c995a000000000000000000" +
		"0e3f2e0000000002000000000000000000000000000003000b35060000000000" +
		"00000000960810000000000000000000",
	"colour-layout": "6975726a8787888a83979281c28c8bb945252533261b1b293618183255222255" +
		"e9e3e3e9e1ddddd6e3d7d8d5c6e0dcc6",
	"colour-texture": "2b4f657a7d725c160516323f648884449a738d5f15010100344283947d4c0300" +
		"ab78875a2b020001684f8592774c000b",
	"edges": "554e575347535152504c4f494b5a5754584e595a4e5b55525c484c4145524f4a",
	"edge-layout": "4a406033544f714e484273574e415f48655c6056575a6e566d576864624b5d48" +
		"61585e4c73637458665a6a687a557556564b5a5747557e50485979463a534b45",
	"texture": "983944523c5a005a59685074005b25592039003d38203b4e4a534d3e0e111000" +
		"9447455b4e5a004f48554869005434422e3e0039313f355363595350212c2a08" +
		"78464063534f005a4d624c6a004e444f384400423246405c5e5b563b1a271b00",
	"shape":         "6479742a6279834c65796e296377874f617eb626617e7f525f7e7224657b7f4d",
	"object-layout": "ffffffffffffffffffffffffffffffff",
	"division":      "1a382b260020333b2e38342926331c53",
	"axial":         "7db1749f7a528324855a82bb7bd8749e8441775484917eb0749b86535e6f7d81",
	"subject":       "e9dff1bfd62e76b6d48d8a5c83705b6280bd947d84887a5d86788b74937d617c",
}

var decodedPoints = sync.OnceValue(func() map[*spec][]byte {
	points := map[*spec][]byte{}
	for i := range specs {
		s := &specs[i]
		points[s] = make([]byte, s.size)
		_, _ = hex.Decode(points[s], []byte(orientationPoints[s.name])) // the tests check the table
	}
	return points
})

func (s *spec) OrientationPoint() []byte { return decodedPoints()[s] }
