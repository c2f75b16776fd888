package broker

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// A pattern is a secret as a list of characters, each with all its spellings.
// Encoders disagree on which characters they escape, so each is matched alone.
type pattern [][]string

// patterns returns the secret itself, its hex, and its base64 at each alignment.
func patterns(secret string) []pattern {
	inHex := hex.EncodeToString([]byte(secret))
	texts := []string{secret, inHex, strings.ToUpper(inHex)}
	if trimmed := strings.TrimSpace(secret); trimmed != "" && trimmed != secret {
		texts = append(texts, trimmed)
	}
	for shift := range 3 {
		// Leave out the characters at either end that also depend on neighbouring bytes.
		padded := append(make([]byte, shift), secret...)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			encoded := encoding.EncodeToString(padded)[:len(padded)*8/6]
			if from := (shift*8 + 5) / 6; len(encoded)-from >= 6 && !slices.Contains(texts, encoded[from:]) {
				texts = append(texts, encoded[from:])
			}
		}
	}
	all := make([]pattern, len(texts))
	for i, text := range texts {
		for len(text) > 0 {
			_, size := utf8.DecodeRuneInString(text)
			all[i], text = append(all[i], spellingsOf(text[:size])), text[size:]
		}
	}
	return all
}

var (
	knownSpellings sync.Map
	otherSpellings = map[rune][]string{
		' ': {"+", "%2B", "&nbsp;"}, '&': {"&amp;", "&amp;amp;", `\u0026amp;`}, '<': {"&lt;"}, '>': {"&gt;"},
		'"': {"&quot;", `\"`}, '\'': {"&apos;", `\'`}, '/': {`\/`}, '\\': {`\\`}, '\n': {`\n`, "\r\n", "%0D%0A"}, '\t': {`\t`},
	}
)

// spellingsOf returns a character as URLs, HTML, JSON and JavaScript write it, longest first.
func spellingsOf(char string) []string {
	if known, ok := knownSpellings.Load(char); ok {
		return known.([]string)
	}
	r, _ := utf8.DecodeRuneInString(char)
	all := append([]string{char, fmt.Sprintf("&#%d;", r), fmt.Sprintf("&#%03d;", r)}, otherSpellings[r]...)
	for _, x := range []string{"x", "X"} {
		var percent, twice, escaped, units string
		for _, b := range []byte(char) {
			percent += fmt.Sprintf("%%%02"+x, b)
			twice += fmt.Sprintf("%%25%02"+x, b)
			escaped += fmt.Sprintf(`\x%02`+x, b)
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			units += fmt.Sprintf(`\u%04`+x, unit)
		}
		all = append(all, percent, twice, escaped, units, fmt.Sprintf("&#x%"+x+";", r))
	}
	if r > 127 && r < 256 { // Latin-1
		all = append(all, string([]byte{byte(r)}), fmt.Sprintf("%%%02X", r))
	}
	slices.Sort(all)
	all = slices.Compact(all)
	slices.SortStableFunc(all, func(a, b string) int { return len(b) - len(a) })
	knownSpellings.Store(char, all)
	return all
}

// match returns the length of the secret at the start of data, or 0. Partial
// is set if more data could yet make a match, or a longer one.
func (p pattern) match(data []byte) (length int, partial bool) {
	for _, spelling := range p[0] {
		if len(data) < len(spelling) {
			partial = partial || spelling[:len(data)] == string(data)
			continue
		}
		if spelling[0] != data[0] || spelling != string(data[:len(spelling)]) {
			continue
		}
		if len(p) == 1 {
			return len(spelling), partial
		}
		rest, restPartial := p[1:].match(data[len(spelling):])
		partial = partial || restPartial
		if rest > 0 {
			return len(spelling) + rest, partial
		}
	}
	return 0, partial
}
