package gate

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"interlock/internal/change/wire"
)

// freeWords returns the first words of an entry, or nil if a page may send it in another form: a choice, a date or an amount.
func freeWords(e Entry) []string {
	const maxWords, minLetters = 20, 5
	if role, _, _ := strings.Cut(e.Field, " "); slices.Contains([]string{"combobox", "listbox", "spinbutton", "slider"}, role) {
		return nil
	}
	var words []string
	for word := range strings.FieldsFuncSeq(e.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes := []rune(letters(word))
		if words = append(words, string(runes[:min(len(runes), maxProbe)])); len(words) == maxWords {
			break
		}
	}
	text := strings.Join(words, "")
	if utf8.RuneCountInString(text) < minLetters || len(words) <= 5 && strings.ContainsFunc(text, unicode.IsDigit) && dateOrAmount.MatchString(e.Text) {
		return nil
	}
	return words
}

var (
	// dateOrAmount allows two words among its figures, as in "Monday, 3 March 2031".
	dateOrAmount  = regexp.MustCompile(`^\PL*(\pL+\PL*)?$|^\PL*(\pL+\PL*){0,2}\d{4}|^\d{4}-|\d:\d\d`)
	unicodeEscape = regexp.MustCompile(`\\u[\da-fA-F]{4}`)
	htmlTag       = regexp.MustCompile(`<[^<>]*>`)
)

// noteSent takes a write to have sent every entry, except free text that it is seen not to carry.
func (all entries) noteSent(r wire.Request) {
	values, searchable := searchableValues(r)
	for _, e := range all {
		e.unsent = e.unsent && searchable && e.words != nil && !slices.ContainsFunc(values, func(value string) bool {
			return !slices.ContainsFunc(e.words, func(word string) bool { return !strings.Contains(value, word) })
		})
	}
}

// searchableValues returns a request's values as normalised by letters, unless some are too long, or are not text.
// A socket's message may have only the letters that changed.
func searchableValues(r wire.Request) (values []string, ok bool) {
	if r.IsMessage() || len(r.Body) > maxSearched || !utf8.ValidString(wire.Unescape(string(r.Body))) {
		return nil, false
	}
	texts := []string{r.URL.Path}
	for _, f := range r.Change().Fields {
		texts = append(texts, f.Value)
	}
	for _, text := range texts {
		decoded := unicodeEscape.ReplaceAllStringFunc(wire.Unescape(text), func(escape string) string {
			character, _ := strconv.Unquote(`"` + escape + `"`) // half of a surrogate pair is no letter
			return character
		})
		values = append(values, letters(text), letters(html.UnescapeString(htmlTag.ReplaceAllString(decoded, ""))))
	}
	return values, true
}
