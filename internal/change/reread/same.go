package reread

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change/story"
)

var amount = regexp.MustCompile(`^[^\d\pL(−-]*([(−-]?)[^\d\pL]*?(\d{1,3}(?:[ ,'\x{a0}\x{202f}]\d{3})+|\d+)(?:\.(\d*?)0*)?\)?(?:\s*[^\d\pL\s.,:/-]|\s[A-Z]{3})?$`)

// number returns an amount in one spelling, or "" if the text is none. "1,234.50" is 1234.5, and "1,23" is left alone.
func number(text string) string {
	parts := amount.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return ""
	}
	digits := strings.Join(story.Words(parts[2]), "")
	return strings.Repeat("-", min(len(parts[1]), 1)) + digits + "." + parts[3]
}

// same reports whether two texts are one value, once an app has curled its quotes, added markup or formatted it.
func same(a, b string) bool {
	if x, y := number(a), number(b); x != "" || y != "" {
		return x == y
	}
	first, second := story.Words(a), story.Words(b)
	return slices.Equal(first, second) && (len(first) > 0 || identical(a, b)) && keepsSigns(a, b) && keepsSigns(b, a)
}

// exactPart matches a mail address, a link or a signed number, in which punctuation is part of the value.
var exactPart = regexp.MustCompile(`[\w.+-]+@[\w-]+(\.[\w-]+)+|https?://[^\s<>"]*[\w/]|^\s*-\d`)

var plainSigns = strings.NewReplacer("−", "-", "&amp;", "&")

// keepsSigns reports whether a text has each such part of a value, as it is.
func keepsSigns(text, value string) bool {
	text = strings.ToLower(plainSigns.Replace(text))
	return !slices.ContainsFunc(exactPart.FindAllString(strings.ToLower(html.UnescapeString(value)), -1), func(part string) bool { return !strings.Contains(text, strings.TrimSpace(part)) })
}

// standsApart reports whether a cell has a value that does not run on into other words, as "Dogwood" does in "Dogwood Holdings".
func standsApart(cell, value string) bool {
	return slices.ContainsFunc(separator.Split(cell, -1), func(part string) bool { return same(part, value) })
}

var separator = regexp.MustCompile(`\s[-–—|·•/]\s|[:;,]\s|[()\[\]]`)

func identical(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// becomes reports whether a place now holds a value that it did not hold before.
func becomes(before, after, value string) bool {
	return identical(after, value) && !identical(before, value) || same(after, value) && !same(before, value)
}

// isCutFrom reports whether a cell is the start of a long value.
func isCutFrom(cell, value string) bool {
	const shortestCut = 30
	start := story.Letters(cell)
	return len(start) >= shortestCut && strings.HasPrefix(story.Letters(value), start)
}

// cutWords returns the words without one run of them that is the value.
func cutWords(words []string, value string) (rest []string, found bool) {
	wanted := story.Words(value)
	for i := 0; len(wanted) > 0 && i+len(wanted) <= len(words); i++ {
		if slices.Equal(words[i:i+len(wanted)], wanted) {
			return slices.Concat(words[:i], []string{""}, words[i+len(wanted):]), true
		}
	}
	return words, false
}

func isTyped(v story.Value) bool { return v.Type == "" || v.Type == api.DocumentChange }

// isTelling reports whether a value was typed, and is too long to turn up by chance.
func isTelling(v story.Value) bool {
	letters := story.Letters(v.After)
	return isTyped(v) && !v.Masked && !v.Private && (len(letters) > 3 || len(letters) == 3 && number(v.After) == "")
}

func sameLabel(a, b string) bool {
	return story.Letters(a) != "" && story.Letters(a) == story.Letters(b)
}

func isValue(a, b story.Value) bool { return a.Key == b.Key && a.Label == b.Label && a.Path == b.Path }
