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
const Format = 2

// ErrFormat reports a format after Format.
var ErrFormat = errors.New("unknown format version")

// CheckFormat says what to do about a format that this release cannot read.
func CheckFormat(format uint32) error {
	if format < 1 || format > Format {
		return fmt.Errorf("%w: it has format %d and this release reads up to %d; upgrade axialdb", ErrFormat, format, Format)
	}
	return nil
}

const backupMagic = "axialdb backup\n"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A BackupItem is a plain value, or all of an image that cannot be derived.
type BackupItem struct {
	Space    int // of keys; 0 is that of images
	Key      string
	Size     int // of the file, stored or not
	ModTime  int64
	Metadata []byte
	Attached []byte // from AppendNamed
	Raster   []byte // from AppendRaster
	Holdings []byte // from holdings.Holdings.Append
	Local    []byte // from local.Features.Append
	Body     []byte // the plain value, or the file if that is kept
}

// A BackupWriter streams items. Each checksum covers all that came before it,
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

// Write adds one item.
func (b *BackupWriter) Write(item *BackupItem) error {
	fields := appendBytes(appendUints(nil, uint64(item.Space)), item.Key)
	if item.Space == 0 {
		fields = appendUints(fields, uint64(item.Size), uint64(item.ModTime))
		for _, part := range [][]byte{item.Metadata, item.Attached, item.Raster, item.Holdings, item.Local} {
			fields = appendBytes(fields, part)
		}
	}
	if err := b.checked(binary.LittleEndian.AppendUint32(nil, uint32(len(fields)+len(item.Body)))); err != nil {
		return err
	}
	return b.checked(fields, item.Body)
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
	r      *bufio.Reader
	sum    uint32
	format uint32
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
	b.format = binary.LittleEndian.Uint32(header[len(backupMagic):])
	return b, CheckFormat(b.format)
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
	b.sum = crc32.Update(b.sum, castagnoli, block)
	if b.sum != binary.LittleEndian.Uint32(buf.Bytes()) {
		return nil, fmt.Errorf("%w backup: a checksum is wrong", ErrMalformed)
	}
	return block, nil
}

// All yields the items of a whole backup. An error is the last thing that it yields.
func (b *BackupReader) All() iter.Seq2[*BackupItem, error] {
	return func(yield func(*BackupItem, error) bool) {
		for {
			item, err := b.read()
			if errors.Is(err, io.EOF) || !yield(item, err) || err != nil {
				return
			}
		}
	}
}

// read returns the next item, or io.EOF at the end of a whole backup.
func (b *BackupReader) read() (*BackupItem, error) {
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
	block, err = b.checked(length)
	if err != nil {
		return nil, err
	}
	in := reader{rest: block}
	item := new(BackupItem)
	if b.format > 1 {
		item.Space = in.upTo(math.MaxUint8)
	}
	item.Key = string(in.bytes())
	if item.Space == 0 {
		item.Size = in.upTo(math.MaxInt32)
		item.ModTime = int64(in.uint())
		item.Metadata = in.bytes()
		item.Attached = in.bytes()
		item.Raster = in.bytes()
		if b.format > 1 {
			item.Holdings = in.bytes()
			item.Local = in.bytes()
		}
	}
	item.Body = in.take(len(in.rest))
	return item, in.finish("backup")
}
