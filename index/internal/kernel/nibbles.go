package kernel

import "encoding/binary"

// A tile of nibbles holds Nibbles values from 0 to 15 for each of TileRows rows, two to a byte.
const (
	Nibbles        = 48
	NibbleTileSize = TileRows * Nibbles / 2
)

// SetNibbles writes one row of a tile. Lanes bytes have as many values in their low halves, and
// the next in their high halves.
func SetNibbles(tile *[NibbleTileSize]uint8, row int, values *[Nibbles]uint8) {
	for i := 0; i < Nibbles; i += 2 * Lanes {
		low, high := binary.LittleEndian.Uint32(values[i:]), binary.LittleEndian.Uint32(values[i+Lanes:])
		binary.LittleEndian.PutUint32(tile[Offset(row, i/2):], low|high<<4)
	}
}

// ScanNibbles sets bit r of masks[t] if the dot product of row r of tile t with the weights
// is at least floor. The sizes of the weights, times 15, must add up to what an int16 holds.
func ScanNibbles(masks []uint64, tiles []uint8, weights *[Nibbles]int8, floor int32) {
	if len(masks) > 0 {
		active.scanNibbles(masks, tiles[:len(masks)*NibbleTileSize], weights, floor)
	}
}

func scanNibblesGo(masks []uint64, tiles []uint8, weights *[Nibbles]int8, floor int32) {
	for t := range masks {
		var sums [TileRows]int32
		for i := 0; i < Nibbles; i += 2 * Lanes {
			w := (*[2 * Lanes]int8)(weights[i:])
			for j, both := range (*[TileRows * Lanes]uint8)(tiles[t*NibbleTileSize+Offset(0, i/2):]) {
				sums[j/Lanes] += int32(both&15)*int32(w[j%Lanes]) + int32(both>>4)*int32(w[Lanes+j%Lanes])
			}
		}
		masks[t] = maskOf(&sums, floor)
	}
}
