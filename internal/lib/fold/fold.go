// Package fold takes the case out of text, in any script, fast enough to search a whole store.
package fold

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// Append appends text with its case taken out. Texts that differ only in case give the same bytes.
func Append(to, text []byte) []byte {
	const each, high = 0x0101010101010101, 0x8080808080808080
	for len(text) > 0 {
		if len(text) >= 8 {
			if word := binary.LittleEndian.Uint64(text); word&high == 0 { // eight ASCII letters at once
				capitals := (word + (0x80-'A')*each) &^ (word + (0x7f-'Z')*each) & high
				to, text = binary.LittleEndian.AppendUint64(to, word|capitals>>2), text[8:]
				continue
			}
		}
		r, size := utf8.DecodeRune(text)
		if r = unicode.ToLower(unicode.ToUpper(r)); r == 'ß' { // its capital is SS
			to = append(to, "ss"...)
		} else {
			to = utf8.AppendRune(to, r)
		}
		text = text[size:]
	}
	return to
}

// String returns text with its case taken out.
func String(text string) string { return string(Append(make([]byte, 0, len(text)), []byte(text))) }
