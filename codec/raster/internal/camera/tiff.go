package camera

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/axialdb/axialdb/codec/raster/internal/fault"
	"github.com/axialdb/axialdb/codec/raster/internal/ifd"
	"github.com/axialdb/axialdb/codec/raster/internal/source"
)

// Tags of TIFF, EXIF and DNG.
const (
	tagSubfileType    = 254
	tagCompression    = 259
	tagPhotometric    = 262
	tagStripOffsets   = 273
	tagStripSizes     = 279
	tagSubDirectories = 330
	tagJPEGOffset     = 513
	tagJPEGSize       = 514
	tagEXIF           = 34665
	tagMakerNote      = 37500
	tagDNGVersion     = 50706
)

// Tags of camera makers.
const (
	tagPanasonicPreview     = 0x002e
	tagSonyRawType          = 0x7000
	tagNikonPreviews        = 0x0011
	tagOlympusThumbnail     = 0x0100
	tagOlympusSettings      = 0x2020
	tagOlympusPreviewOffset = 0x0101 // among the settings
	tagOlympusPreviewSize   = 0x0102
)

// Only a sensor's data has one of these interpretations (a colour filter array, and
// linear raw) or compressions (Sony, Epson, Samsung twice, Nikon, Kodak and Pentax).
var (
	sensorInterpretations = []int{32803, 34892}
	sensorCompressions    = []int{32767, 32769, 32770, 32772, 34713, 65000, 65535}
)

func isSensorData(d ifd.Directory) bool {
	return slices.Contains(sensorInterpretations, d.Int(tagPhotometric, 0)) ||
		slices.Contains(sensorCompressions, d.Int(tagCompression, 0)) ||
		d.Field(tagSonyRawType).Len() > 0
}

// HoldsSensorData reports whether a TIFF file is a camera's raw file. The maker's
// name does not count, as cameras and scanners write plain TIFF too.
func HoldsSensorData(data []byte) bool {
	first, err := ifd.First(data)
	if err != nil {
		return false
	}
	const canonMark = "CR\x02"
	if bytes.HasPrefix(data[8:], []byte(canonMark)) || first.Field(tagDNGVersion).Len() > 0 {
		return true
	}
	all, _ := directories(first)
	return slices.ContainsFunc(all, isSensorData)
}

// maxDirectories is several times what any camera writes. It also ends loops.
const maxDirectories = 32

// directories returns the first directory and those that it leads to. With an
// error, it returns those that it could read.
func directories(first ifd.Directory) ([]ifd.Directory, error) {
	all := []ifd.Directory{first}
	var damage error
	add := func(d ifd.Directory, err error) {
		if err != nil {
			damage = err
			return
		}
		all = append(all, d)
	}
	for i := 0; i < len(all) && len(all) < maxDirectories; i++ {
		children := all[i].Field(tagSubDirectories)
		for k := range min(children.Len(), maxDirectories) {
			add(first.At(children.At(k)))
		}
		if all[i].HasNext() {
			add(all[i].Next())
		}
	}
	return all, damage
}

// OpenTIFF reads the raw files that are built like TIFF: DNG, NEF, CR2, ARW, ORF,
// RW2 and their kin.
func OpenTIFF(data []byte) (*source.File, error) {
	first, err := ifd.First(data)
	if err != nil {
		return nil, err
	}
	all, err := directories(first)
	if err != nil {
		return nil, err
	}
	s := newSearch(data)
	for _, d := range all {
		s.inDirectory(data, d)
	}
	s.inField(first.Field(tagPanasonicPreview))
	if at := first.Field(tagEXIF); at.Len() > 0 {
		exif, _ := first.At(at.At(0)) // a broken one has no fields
		s.inMakerNote(data, exif)
	}
	return s.result(first)
}

func (s *search) inField(f ifd.Field) {
	if f.CutOff {
		s.damage = fault.ErrCutOff
	}
	s.consider(f.Bytes)
}

// inDirectory considers the picture of a directory whose offsets count from data.
func (s *search) inDirectory(data []byte, d ifd.Directory) {
	s.inRange(data, d.Field(tagJPEGOffset), d.Field(tagJPEGSize))

	const oldJPEG, newJPEG = 6, 7
	// DNG marks masks, depth maps and gain maps by other types.
	const mainPicture, preview, otherPreview = 0, 1, 0x10001
	compression := d.Int(tagCompression, 0)
	isJPEG := compression == oldJPEG || compression == newJPEG
	shown := slices.Contains([]int{mainPicture, preview, otherPreview}, d.Int(tagSubfileType, mainPicture))
	if isJPEG && shown && !isSensorData(d) {
		s.inRange(data, d.Field(tagStripOffsets), d.Field(tagStripSizes))
	}
}

// inRange considers the part of data that two fields give, if it is in one piece.
func (s *search) inRange(data []byte, offset, size ifd.Field) {
	if offset.Len() == 1 && size.Len() == 1 {
		s.considerAt(data, offset.At(0), size.At(0))
	}
}

// inMakerNote considers the previews that Olympus and Nikon keep in their notes.
func (s *search) inMakerNote(data []byte, exif ifd.Directory) {
	note := exif.Field(tagMakerNote)
	if note.CutOff {
		s.damage = fault.ErrCutOff
		return
	}
	// A preview may lie past the end that the note declares.
	onwards := data[note.Offset:]
	startsWith := func(name string) bool { return len(note.Bytes) > 16 && bytes.HasPrefix(note.Bytes, []byte(name)) }
	switch {
	case startsWith("Nikon\x00\x02"):
		s.inNikonNote(onwards[10:])
	case startsWith("OLYMP\x00"):
		s.inOlympusNote(data, exif.Order, note.Offset+8)
	case startsWith("OLYMPUS\x00"):
		s.inOlympusNote(onwards, byteOrder(note.Bytes[8]), 12)
	case startsWith("OM SYSTEM\x00"):
		s.inOlympusNote(onwards, byteOrder(note.Bytes[12]), 16)
	}
}

func byteOrder(mark byte) binary.ByteOrder {
	if mark == 'M' {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// inNikonNote reads a note that is a TIFF file of its own. Its preview is never
// larger than one in the main directories, and editors often break its offsets, so
// it is only the last resort.
func (s *search) inNikonNote(data []byte) {
	note, _ := ifd.First(data)
	at := note.Field(tagNikonPreviews)
	if s.largest != nil || at.Len() == 0 {
		return
	}
	previews, _ := note.At(at.At(0))
	s.inDirectory(data, previews)
}

func (s *search) inOlympusNote(data []byte, order binary.ByteOrder, offset uint64) {
	note, err := ifd.Bare(data, order, offset)
	if err != nil {
		s.damage = err
		return
	}
	s.inField(note.Field(tagOlympusThumbnail))
	// Older cameras put the directory of settings in the field, and newer ones its offset.
	field := note.Field(tagOlympusSettings)
	at := field.Offset
	if field.Len() == 1 {
		at = field.At(0)
	}
	if at != 0 {
		settings, _ := note.At(at)
		s.inRange(data, settings.Field(tagOlympusPreviewOffset), settings.Field(tagOlympusPreviewSize))
	}
}
