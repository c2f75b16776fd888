// Package signs holds all of Interlock's heuristics: the words and patterns by which it
// guesses that a link writes, that a value is a secret or a card, or that a form pays.
//
// A sign may make a verdict stricter, or choose a question. It never lets anything through.
// The words are data, in words/, with one line for each language.
package signs

import (
	"embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

//go:embed words/*.txt
var wordFiles embed.FS

// A list is the terms of some files in words/. It is read when it is first used.
type list struct{ terms func() *terms }

type terms struct {
	// language has each term, as normalised by words.
	language map[string]string
	// unspaced are the terms of scripts that put no spaces between words.
	unspaced []string
	stems    []string
	// longest is the most words in a term.
	longest int
}

func load(files ...string) list {
	return list{sync.OnceValue(func() *terms {
		t := &terms{language: map[string]string{}}
		for _, file := range files {
			for language, entries := range readWords(file) {
				for _, entry := range entries {
					t.add(language, entry)
				}
			}
		}
		return t
	})}
}

// readWords returns a file's entries by language.
func readWords(file string) map[string][]string {
	text, err := wordFiles.ReadFile("words/" + file + ".txt")
	if err != nil {
		panic(err) // the files are embedded, and a test loads every list
	}
	byLanguage := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		if language, entries, found := strings.Cut(strings.TrimSpace(line), ": "); found && !strings.HasPrefix(line, "#") {
			byLanguage[language] = strings.Split(entries, ", ")
		}
	}
	return byLanguage
}

// minUnaccented keeps a short word without its accents from being taken for another language's.
const minUnaccented = 5

func (t *terms) add(language, entry string) {
	term := words(entry)
	switch {
	case term == "": // a symbol
		t.language[entry] = language
		return
	case strings.HasSuffix(entry, "*"):
		t.stems = append(t.stems, term)
		return
	case isUnspaced(term):
		t.unspaced = append(t.unspaced, term)
	}
	// Addresses spell words without accents or spaces.
	for _, spelling := range []string{term, unaccented(term), strings.ReplaceAll(unaccented(term), " ", "")} {
		if _, known := t.language[spelling]; !known && (spelling == term || len(spelling) >= minUnaccented) {
			t.language[spelling] = language
		}
	}
	t.longest = max(t.longest, strings.Count(term, " ")+1)
}

// is reports whether the text is one of the terms. Like the other methods, it takes text normalised by words.
func (l list) is(text string) bool { return l.terms().language[text] != "" }

// in reports whether a term stands anywhere in the text.
func (l list) in(text string) bool {
	t := l.terms()
	for rest, more := text, true; more; _, rest, more = strings.Cut(rest, " ") {
		if _, found := l.cutStart(rest); found || slices.ContainsFunc(t.stems, func(stem string) bool { return strings.HasPrefix(rest, stem) }) {
			return true
		}
	}
	return isUnspaced(text) && slices.ContainsFunc(t.unspaced, func(term string) bool { return strings.Contains(text, term) })
}

// cutStart returns the text without the longest term that it starts with.
func (l list) cutStart(text string) (rest string, found bool) {
	t, parts := l.terms(), strings.SplitN(text, " ", l.terms().longest+1)
	for n := min(t.longest, len(parts)); n > 0; n-- {
		if term := strings.Join(parts[:n], " "); l.is(term) {
			return strings.TrimSpace(text[len(term):]), true
		}
	}
	return cutUnspaced(t.unspaced, text, strings.CutPrefix)
}

// cutEnd returns the text without the longest term that it ends with.
func (l list) cutEnd(text string) (rest string, found bool) {
	t, parts := l.terms(), strings.Split(text, " ")
	for n := min(t.longest, len(parts)); n > 0; n-- {
		if l.is(strings.Join(parts[len(parts)-n:], " ")) {
			return strings.Join(parts[:len(parts)-n], " "), true
		}
	}
	return cutUnspaced(t.unspaced, text, strings.CutSuffix)
}

func cutUnspaced(terms []string, text string, cut func(string, string) (string, bool)) (rest string, found bool) {
	rest = text
	for i := 0; i < len(terms) && isUnspaced(text); i++ {
		if left, has := cut(text, terms[i]); has && len(left) < len(rest) {
			rest, found = strings.TrimSpace(left), true
		}
	}
	return rest, found
}

func (l list) starts(text string) bool {
	_, found := l.cutStart(text)
	return found
}

func (l list) ends(text string) bool {
	_, found := l.cutEnd(text)
	return found
}

func isUnspaced(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	})
}

var plainLetters = strings.NewReplacer("ı", "i", "ł", "l", "ø", "o", "đ", "d", "ß", "ss", "æ", "ae")

// unaccented takes the accents off Latin, Greek and Cyrillic letters.
func unaccented(text string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFD.String(plainLetters.Replace(text))))
}

// maxWorded is longer than any real name.
const maxWorded = 2000

// words returns a name or a text as lower-case words with single spaces: card[expMonth] is "card exp month".
func words(name string) string {
	var out strings.Builder
	var last rune
	isLetter := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
	}
	for _, r := range norm.NFKC.String(name[:min(len(name), maxWorded)]) {
		if isLetter(r) || unicode.IsDigit(r) {
			continues := isLetter(last) && isLetter(r) && (unicode.IsUpper(last) || !unicode.IsUpper(r)) || unicode.IsDigit(last) && unicode.IsDigit(r)
			if !continues && out.Len() > 0 {
				out.WriteByte(' ')
			}
			out.WriteRune(unicode.ToLower(r))
		}
		last = r
	}
	return out.String()
}

func joined(name string) string { return strings.ReplaceAll(words(name), " ", "") }

func countWords(text string) int { return strings.Count(text, " ") + 1 }
