package logfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/axialdb/axialdb/codec"
	"github.com/axialdb/axialdb/db/internal/frame"
)

var magic = frame.Magic{1, 2, 3, 4, 5, 6, 7, 8}

func entry(flags byte, commit uint64, value []byte) []byte {
	key := binary.BigEndian.AppendUint64([]byte("name"), ^commit)
	b := slices.Concat([]byte{flags, 0, byte(len(key)), byte(len(value)), 0}, key, value)
	return binary.BigEndian.AppendUint32(b, frame.Checksum(b))
}

func commit(number uint64) []byte {
	f := frame.New([]byte("name"), []byte("body"))
	f.Commit = number
	return slices.Concat(entry(flagInCommit, number, magic.Encode(f)), entry(flagEndsCommit, number, nil))
}

func TestAnUnknownEntryIsNotTakenForATornOne(t *testing.T) {
	sound := slices.Concat(make([]byte, HeaderSize), commit(1))
	for what, tail := range map[string][]byte{
		"a new flag":          entry(flagInCommit|1<<4, 2, nil),
		"no commit":           entry(0, 2, nil),
		"a longer pointer":    entry(flagInCommit|FlagPointer, 2, make([]byte, 16)),
		"interleaved commits": slices.Concat(entry(flagInCommit, 2, nil), commit(3)),
	} {
		_, _, err := Replay("log", slices.Concat(sound, tail))
		if !errors.Is(err, codec.ErrFormat) {
			t.Errorf("%s: got %v", what, err)
		}
	}
	for size := range len(commit(2)) {
		commits, end, err := Replay("log", slices.Concat(sound, commit(2)[:size]))
		if len(commits) != 1 || end != len(sound) || err != nil {
			t.Errorf("torn at %d: %d commits end at %d, %v", size, len(commits), end, err)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(slices.Concat(make([]byte, HeaderSize), commit(1), commit(2)))
	f.Fuzz(func(t *testing.T, data []byte) {
		commits, end, err := Replay("log", data)
		if err == nil {
			again, _, _ := Replay("log", data[:end])
			if len(again) != len(commits) {
				t.Errorf("%d commits end at %d, and %d are before it", len(commits), end, len(again))
			}
		}
		for at, f := range magic.Carve(data) {
			if !bytes.Equal(magic.Encode(f), data[at:][:f.Size()]) {
				t.Errorf("the frame at %d is not what is there", at)
			}
		}
	})
}
