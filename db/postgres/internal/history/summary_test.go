package history

import (
	"reflect"
	"testing"
)

func FuzzRecords(f *testing.F) {
	f.Add(Summary([]Record{{[]byte("a"), Held, []byte("value")}, {Name: []byte("b"), State: Elsewhere}}))
	f.Add([]byte{1, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1})
	f.Fuzz(func(t *testing.T, summary []byte) {
		records, err := Records(summary)
		if err != nil {
			return
		}
		decoded, err := Records(Summary(records))
		if err != nil || !reflect.DeepEqual(decoded, records) {
			t.Errorf("got %v, %v; want %v", decoded, err, records)
		}
	})
}
