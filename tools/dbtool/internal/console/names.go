package console

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Plain quotes text that a terminal would act on rather than show.
func Plain(s string) string {
	if !utf8.ValidString(s) || strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(s)
	}
	return s
}

// A Name is a key or a path in JSON. It may be any bytes.
type Name string

// MarshalJSON writes a byte that is not UTF-8 as a lone surrogate, as Python does
// in file names. Package json would write U+FFFD, and so name another file.
func (n Name) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, len(n)+2), '"')
	for s := string(n); s != ""; {
		r, width := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && width == 1:
			out = fmt.Appendf(out, `\udc%02x`, s[0])
		case r == '"' || r == '\\':
			out = append(out, '\\', s[0])
		case strconv.IsGraphic(r):
			out = append(out, s[:width]...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
		s = s[width:]
	}
	return append(out, '"'), nil
}

// UnmarshalJSON reads a string, and turns lone surrogates back into bytes.
func (n *Name) UnmarshalJSON(quoted []byte) error {
	const firstLone = 0xdc00
	var whole string
	err := json.Unmarshal(quoted, &whole)
	if err != nil || !strings.ContainsRune(whole, utf8.RuneError) {
		*n = Name(whole)
		return err
	}
	*n = Name(jsonEscape.ReplaceAllStringFunc(string(quoted[1:len(quoted)-1]), func(escape string) string {
		unit, err := strconv.ParseUint(escape[2:], 16, 16)
		if err == nil && unit&^0x7f == firstLone+0x80 {
			return string([]byte{byte(unit)})
		}
		var text string
		_ = json.Unmarshal([]byte(`"`+escape+`"`), &text) // the whole was sound
		return text
	}))
	return nil
}

// jsonEscape matches one escape, or the two of a surrogate pair.
var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.`)

// Count is "1 image" or "2 images".
func Count(n int, noun string) string { return english.Plural(n, noun, "") }

// Size is "1.5 MiB".
func Size[N int | int64](bytes N) string { return humanize.IBytes(uint64(bytes)) }
