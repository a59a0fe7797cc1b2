package holdings

import (
	"encoding/binary"
	"hash/crc32"
)

// WithOrientation returns a copy of a JPEG or PNG file whose EXIF says only that
// it has an orientation, from 1 to 8. That turns its picture without coding it
// again. It returns nil for any other file.
func WithOrientation(file []byte, orientation int) []byte {
	exif := oneField(fieldOrientation, typeShort, 1, uint32(orientation)<<16)
	switch {
	case hasAt(file, 0, jpegStart):
		return jpegWithEXIF(file, exif)
	case hasAt(file, 0, pngStart):
		return pngWithEXIF(file, exif)
	}
	return nil
}

func jpegWithEXIF(file, exif []byte) []byte {
	out := append(make([]byte, 0, len(file)+64), 0xff, markerStart, 0xff, markerApp1)
	out = binary.BigEndian.AppendUint16(out, uint16(2+len(exifPrefix)+len(exif)))
	out = append(out, exifPrefix...)
	out = append(out, exif...)
	copied := 2
	segments(file, func(s segment) bool {
		if s.marker == markerApp1 && hasAt(s.body, 0, exifPrefix) {
			out = append(out, file[copied:s.start]...)
			copied = s.start + 4 + len(s.body)
		}
		return s.marker != markerScan
	})
	return append(out, file[copied:]...)
}

func pngWithEXIF(file, exif []byte) []byte {
	out := append(make([]byte, 0, len(file)+64), pngStart...)
	_, sound := chunks(file, func(name string, _, whole []byte) {
		if name != "eXIf" {
			out = append(out, whole...)
		}
		if name == "IHDR" {
			chunk := append([]byte("eXIf"), exif...)
			out = binary.BigEndian.AppendUint32(out, uint32(len(exif)))
			out = append(out, chunk...)
			out = binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(chunk))
		}
	})
	if !sound {
		return nil
	}
	return out
}
