package holdings

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bep/imagemeta"
	"github.com/cespare/xxhash/v2"
)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// coding names the tags that say only how a file is coded, or which program wrote
// it. EXIF, IPTC, XMP and PNG's texts share one list, as they share most names.
var coding = setOf(`
	ImageWidth ImageHeight ImageLength ExifImageWidth ExifImageHeight PixelXDimension PixelYDimension RelatedImageWidth
	RelatedImageHeight RelatedImageLength BitsPerSample Compression PhotometricInterpretation SamplesPerPixel SampleFormat
	ExtraSamples PlanarConfiguration Predictor FillOrder RowsPerStrip StripOffsets StripByteCounts TileWidth TileLength
	TileOffsets TileByteCounts SubfileType OldSubfileType PageNumber MinSampleValue MaxSampleValue T4Options T6Options
	XResolution YResolution ResolutionUnit YCbCrPositioning YCbCrSubSampling YCbCrCoefficients ReferenceBlackWhite
	WhitePoint PrimaryChromaticities ColorSpace Gamma ComponentsConfiguration CompressedBitsPerPixel Orientation
	ExifVersion FlashpixVersion GPSVersionID InteropIndex InteropVersion ThumbnailOffset ThumbnailLength Padding OffsetSchema
	Software ProcessingSoftware CreatorTool OriginatingProgram ProgramVersion MetadataDate NativeDigest OffsetTime SubSecTime
	RecordVersion ApplicationRecordVersion EnvelopeRecordVersion CodedCharacterSet
	format ColorMode ICCProfile LegacyIPTCDigest Thumbnails`)

// tagKinds gives the kind of the tags that are compared by value alone, so that a
// caption is the same caption whether EXIF, IPTC or XMP carries it.
var tagKinds = func() map[string]Kind {
	byName := map[string]Kind{}
	for kind, names := range map[Kind]string{
		Date:     "DateTimeOriginal CreateDate DateTimeDigitized DateCreated CreationTime",
		Keywords: "Keywords subject hierarchicalSubject TagsList LastKeywordXMP PersonInImage",
		Caption:  "ImageDescription UserComment Caption-Abstract ObjectName Headline description title Description Title Comment",
		Credit:   "Artist Copyright By-line CopyrightNotice Credit creator rights Author",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = kind
		}
	}
	return byName
}()

var (
	ratingTags = setOf("Rating RatingPercent Label PickLabel ColorLabel")
	placeTags  = setOf("City State Country CountryCode Location Sub-location Province-State Country-PrimaryLocationName")
	timeTags   = setOf("OffsetTimeOriginal OffsetTimeDigitized SubSecTimeOriginal SubSecTimeDigitized TimeCreated")
	cameraTags = setOf("Make Model HostComputer")
)

// signatures start the comments that encoders write about themselves.
var signatures = []string{
	"CREATOR: gd-jpeg", "Lavc", "Created with GIMP", "Created with The GIMP", "File written by Adobe Photoshop",
	"LEAD Technologies", "Intel(R) JPEG Library", "Optimized by JPEGmini", "AppleMark", "Compressed by jpeg-recompress",
}

// tag records one named value. A tag that no list above names is of the kind other.
func (r *reader) tag(name, value string, other Kind) {
	value = strings.Trim(value, " \t\r\n\x00")
	if value == "" || coding[name] {
		return
	}
	kind, byValue := tagKinds[name]
	switch {
	case name == "ModifyDate", name == "DateTime":
		r.saved = append(r.saved, value)
	case byValue && kind == Date:
		r.addDate(value)
	case name == "Comment" && isSignature(value), ratingTags[name] && value == "0":
	case byValue:
		r.addDigest(kind, xxhash.Sum64String(value))
	default:
		r.addDigest(kindOf(name, other), xxhash.Sum64String(name+"="+value))
	}
}

func isSignature(comment string) bool {
	const longest = 80 // more is somebody's addition
	return len(comment) <= longest && slices.ContainsFunc(signatures, func(s string) bool { return strings.HasPrefix(comment, s) })
}

func kindOf(name string, other Kind) Kind {
	switch {
	case ratingTags[name]:
		return Rating
	case placeTags[name], strings.HasPrefix(name, "GPS"):
		return Place
	case timeTags[name]:
		return Date
	case cameraTags[name]:
		return Camera
	}
	return other
}

// addDate records a date without its punctuation, in which standards differ.
func (r *reader) addDate(date string) {
	bare := strings.Map(func(c rune) rune {
		if strings.ContainsRune(":-T ", c) {
			return -1
		}
		return c
	}, date)
	if strings.Trim(bare, "0") != "" { // a camera whose clock was never set writes zeros
		r.addDigest(Date, xxhash.Sum64String(bare))
	}
}

// decodeTags hands a TIFF structure to the metadata library, and returns how many
// tags that found.
func (r *reader) decodeTags(block []byte, source imagemeta.Source) (found int) {
	_, err := imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(block), ImageFormat: imagemeta.TIFF, Sources: source,
		LimitTagSize: maxFieldSize, LimitNumTags: 2 * maxFields,
		ShouldHandleTag: func(t imagemeta.TagInfo) bool {
			wanted := t.Tag == "Orientation" || !coding[t.Tag] && !strings.HasPrefix(t.Tag, "MakerNote")
			if !wanted {
				found++
			}
			return wanted
		},
		HandleTag: func(t imagemeta.TagInfo) error {
			found++
			r.libraryTag(t)
			return nil
		},
		Warnf: func(string, ...any) { r.add(Unread, block) },
	})
	if err != nil {
		r.add(Unread, block)
	}
	return found
}

// lastOrientation is the greatest value of EXIF's orientation tag.
const lastOrientation = 8

func (r *reader) libraryTag(t imagemeta.TagInfo) {
	other := Notes
	if strings.HasSuffix(t.Namespace, "GPSInfoIFD") {
		other = Place
	} else if strings.Contains(t.Namespace, "ExifIFD") {
		other = Camera
	}
	switch value := t.Value.(type) {
	case []string:
		for _, one := range value {
			r.tag(t.Tag, one, other)
		}
	case string:
		r.tag(t.Tag, value, other)
	case float64: // rounded, as its last bits may depend on the CPU
		r.tag(t.Tag, strconv.FormatFloat(value, 'g', 10, 64), other)
	case uint16:
		if t.Tag == "Orientation" && t.Namespace == "IFD0" && value <= lastOrientation && r.Orientation == 0 {
			r.Orientation = int(value)
		}
		r.tag(t.Tag, strconv.Itoa(int(value)), other)
	default:
		r.tag(t.Tag, fmt.Sprint(value), other)
	}
}
