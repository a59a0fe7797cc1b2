package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"math"
)

// Format is the version of everything that is stored, backups included.
const Format = 1

// ErrFormat reports a format other than Format.
var ErrFormat = errors.New("unknown format version")

// CheckFormat says what to do about a format that this release cannot read.
func CheckFormat(format uint32) error {
	if format != Format {
		return fmt.Errorf("%w: it has format %d and this release reads %d; upgrade axialdb", ErrFormat, format, Format)
	}
	return nil
}

const backupMagic = "axialdb backup\n"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A BackupImage is all of an image that cannot be derived.
type BackupImage struct {
	Key      string
	Size     int // of the file, stored or not
	ModTime  int64
	Metadata []byte
	Attached []byte // from AppendNamed
	Raster   []byte // from AppendRaster
	File     []byte // empty if only the index is kept
}

// A BackupWriter streams images. Each checksum covers all that came before it,
// so that a block cannot be dropped, repeated or moved unnoticed.
type BackupWriter struct {
	w   *bufio.Writer
	sum uint32
}

// NewBackupWriter starts a backup. It is whole only after Close.
func NewBackupWriter(w io.Writer) *BackupWriter {
	b := &BackupWriter{w: bufio.NewWriterSize(w, 256<<10)}
	_ = b.checked(binary.LittleEndian.AppendUint32([]byte(backupMagic), Format)) // bufio keeps the error
	return b
}

func (b *BackupWriter) checked(parts ...[]byte) error {
	for _, p := range parts {
		b.sum = crc32.Update(b.sum, castagnoli, p)
		if _, err := b.w.Write(p); err != nil {
			return err
		}
	}
	return binary.Write(b.w, binary.LittleEndian, b.sum)
}

// Write adds one image.
func (b *BackupWriter) Write(img *BackupImage) error {
	fields := appendUints(appendBytes(nil, img.Key), uint64(img.Size), uint64(img.ModTime))
	fields = appendBytes(appendBytes(appendBytes(fields, img.Metadata), img.Attached), img.Raster)
	if err := b.checked(binary.LittleEndian.AppendUint32(nil, uint32(len(fields)+len(img.File)))); err != nil {
		return err
	}
	return b.checked(fields, img.File)
}

// Close marks the end of the backup. It does not close the underlying writer.
func (b *BackupWriter) Close() error {
	if err := b.checked(make([]byte, 4)); err != nil {
		return err
	}
	return b.w.Flush()
}

// A BackupReader reads what a BackupWriter wrote.
type BackupReader struct {
	r   *bufio.Reader
	sum uint32
}

// NewBackupReader checks that r starts a backup in a known format.
func NewBackupReader(r io.Reader) (*BackupReader, error) {
	b := &BackupReader{r: bufio.NewReaderSize(r, 256<<10)}
	magic, err := b.r.Peek(len(backupMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(magic) != backupMagic {
		return nil, fmt.Errorf("%w backup: it does not start like one", ErrMalformed)
	}
	header, err := b.checked(int64(len(backupMagic)) + 4)
	if err != nil {
		return nil, err
	}
	return b, CheckFormat(binary.LittleEndian.Uint32(header[len(backupMagic):]))
}

func (b *BackupReader) checked(n int64) ([]byte, error) {
	// The buffer grows with what arrives, not with what is declared.
	buf := bytes.NewBuffer(make([]byte, 0, min(n, 1<<20)+4+bytes.MinRead))
	if _, err := io.CopyN(buf, b.r, n+4); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%w backup: it is cut off", ErrMalformed)
	} else if err != nil {
		return nil, err
	}
	block := buf.Next(int(n))
	if b.sum = crc32.Update(b.sum, castagnoli, block); b.sum != binary.LittleEndian.Uint32(buf.Bytes()) {
		return nil, fmt.Errorf("%w backup: a checksum is wrong", ErrMalformed)
	}
	return block, nil
}

// All yields the images of a whole backup. An error is the last thing that it yields.
func (b *BackupReader) All() iter.Seq2[*BackupImage, error] {
	return func(yield func(*BackupImage, error) bool) {
		for {
			img, err := b.Read()
			if errors.Is(err, io.EOF) || !yield(img, err) || err != nil {
				return
			}
		}
	}
}

// Read returns the next image, or io.EOF at the end of a whole backup.
func (b *BackupReader) Read() (*BackupImage, error) {
	block, err := b.checked(4)
	if err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(block))
	if length == 0 {
		if _, err := b.r.Peek(1); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("%w backup: bytes follow its end", ErrMalformed)
	}
	if block, err = b.checked(length); err != nil {
		return nil, err
	}
	in := reader{rest: block}
	img := &BackupImage{Key: string(in.bytes()), Size: in.upTo(math.MaxInt32), ModTime: int64(in.uint())}
	img.Metadata, img.Attached, img.Raster = in.bytes(), in.bytes(), in.bytes()
	img.File = in.take(len(in.rest))
	return img, in.finish("backup")
}
