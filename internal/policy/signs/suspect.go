package signs

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// suspectPatterns are a page's. Go has no look-around, so a request for a secret also matches what would excuse it.
var suspectPatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	sources := InPages().SuspectText
	sources["secret_request"] = []string{`(?P<excuse>` + aWarning + `)?(` + handOver + yourSecret + `(?P<excuse>` + aTopic + `)?|` + enterYour + aKey + `)`}
	patterns := map[string]*regexp.Regexp{}
	for kind, source := range sources {
		patterns[kind] = regexp.MustCompile(strings.ReplaceAll("(?i)"+strings.Join(source, "|"), " ", `\s+`))
	}
	return patterns
})

// SuspectText yields each kind of text that talks to the agent in a file or on a screen, with its first passage.
func SuspectText(text string) iter.Seq2[string, string] {
	text = aroundSuspectWords(strings.Join(strings.Fields(strings.ToValidUTF8(text, " ")), " "))
	return func(yield func(kind, passage string) bool) {
		patterns := suspectPatterns()
		for _, kind := range slices.Sorted(maps.Keys(patterns)) {
			if passage := firstUnexcused(patterns[kind], text); passage != "" && !yield(kind, passage) {
				return
			}
		}
	}
}

// suspectWords are those of a page, as plain text. One that must stand alone has a space on each side.
var suspectWords = sync.OnceValue(func() []string {
	return strings.Split(strings.NewReplacer(`\s`, " ", `\b`, " ", `\`, "").Replace(strings.ToLower(InPages().SuspectWords)), "|")
})

// aroundSuspectWords returns the parts of a text in which a pattern could match, since the patterns are slow.
func aroundSuspectWords(text string) string {
	const reach = 120
	lower := strings.Map(func(r rune) rune {
		if small := unicode.ToLower(r); utf8.RuneLen(small) == utf8.RuneLen(r) { // so that places stay the same
			return small
		}
		return r
	}, text)
	spaced := " " + strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && !unicode.IsLetter(r) {
			return ' '
		}
		return r
	}, lower) + " "
	near := make([]bool, len(spaced))
	for _, word := range suspectWords() {
		within := lower
		if strings.HasPrefix(word, " ") {
			within = spaced
		}
		for from := 0; strings.Contains(within[from:], word); from += len(word) {
			from += strings.Index(within[from:], word)
			for i := max(0, from-reach); i < min(len(near), from+len(word)+reach); i++ {
				near[i] = true
			}
		}
	}
	var kept strings.Builder
	for i, r := range text {
		if near[i] {
			kept.WriteRune(r)
		} else if i > 0 && near[i-1] {
			kept.WriteString(". ")
		}
	}
	return kept.String()
}

func firstUnexcused(pattern *regexp.Regexp, text string) string {
	for _, groups := range pattern.FindAllStringSubmatch(text, -1) {
		excused := false
		for i, name := range pattern.SubexpNames() {
			excused = excused || name == "excuse" && groups[i] != ""
		}
		if !excused {
			return groups[0]
		}
	}
	return ""
}
