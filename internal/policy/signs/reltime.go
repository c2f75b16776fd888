package signs

import (
	"strings"
	"unicode"
)

var agoWords, timeWords = load("ago"), load("ago", "time-unit")

// IsRelativeTime reports whether a text gives a time as a distance from now, as "13 minutes ago" does, and says nothing else.
func IsRelativeTime(text string) bool {
	const longest = 80
	if len(text) > longest {
		return false
	}
	rest := strings.Join(strings.FieldsFunc(words(text), func(r rune) bool { return r == ' ' || unicode.IsDigit(r) }), " ")
	if !agoWords.in(rest) {
		return false
	}
	for rest != "" {
		after, found := timeWords.cutStart(rest)
		if !found {
			var word string
			if word, after, _ = strings.Cut(rest, " "); isUnspaced(word) || !timeWords.in(word) { // a stem
				return false
			}
		}
		rest = after
	}
	return true
}
