// Package bmff reads the boxes of ISO/IEC 14496-12, the container of HEIC, AVIF
// and Canon's CR3.
package bmff

import "encoding/binary"

// A Box is the unit of the container. Its body refers to the file's bytes.
type Box struct {
	Kind string
	Body []byte
}

// Boxes are the boxes of one level, in their order.
type Boxes []Box

// MaxBoxes bounds every list in a file. A 200-megapixel photo has 768 tiles.
const MaxBoxes = 1 << 14

// Split returns the whole boxes in data, and the kind of a last one that is cut off.
func Split(data []byte) (list Boxes, cut string) {
	for len(data) >= 8 && len(list) < MaxBoxes {
		size := uint64(binary.BigEndian.Uint32(data))
		kind := string(data[4:8])
		head := uint64(8)
		if size == 0 {
			size = uint64(len(data))
		} else if size == 1 && len(data) >= 16 {
			size = binary.BigEndian.Uint64(data[8:])
			head = 16
		}
		if size < head || size > uint64(len(data)) {
			return list, kind
		}
		list = append(list, Box{kind, data[head:size]})
		data = data[size:]
	}
	return list, ""
}

// Children returns the whole boxes in the body of another.
func Children(body []byte) Boxes {
	list, _ := Split(body)
	return list
}

// Find returns the body of the first box along the path, or nil.
func (list Boxes) Find(path ...string) []byte {
	for _, b := range list {
		if b.Kind != path[0] {
			continue
		}
		if len(path) == 1 {
			return b.Body
		}
		return Children(b.Body).Find(path[1:]...)
	}
	return nil
}
