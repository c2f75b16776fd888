package console

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/unicode/bidi"
)

// words makes a name such as told_to_stop readable.
func words(name string) string { return strings.NewReplacer("_", " ", ".", " ").Replace(name) }

// count says a number of things, as in "1,000 writes".
func count(n int, noun string) string {
	text := message.NewPrinter(language.English).Sprintf("%d %s", n, noun)
	if n != 1 && noun != "" {
		text += "s"
	}
	return strings.TrimSpace(text)
}

// span says a number of seconds in its largest unit.
func span(seconds float64) string {
	for _, unit := range []struct {
		name    string
		seconds float64
	}{{"d", 86400}, {"h", 3600}, {"min", 60}} {
		if seconds >= unit.seconds {
			return fmt.Sprintf("%.0f %s", seconds/unit.seconds, unit.name)
		}
	}
	return fmt.Sprintf("%.1f s", seconds)
}

func isoMoment(text string) int64 {
	t, _ := time.Parse(time.RFC3339, text) // it came from audit.Timestamp
	return t.UnixMilli()
}

// A moment is shown in UTC until the page's script makes it local.
type moment struct{ ISO, Text string }

func momentOf(ms int64) moment {
	t := time.UnixMilli(ms).UTC()
	return moment{t.Format(time.RFC3339), t.Format("2 Jan 15:04:05 UTC")}
}

var escapedText = regexp.MustCompile(`(?i)(%[89a-f][0-9a-f])+`)

// readableAddress spells out the letters that an address has as escapes, since the address may be all that names the record.
// ASCII stays escaped, so the address keeps its parts. So does whatever is invisible or could reorder the line.
func readableAddress(address string) string {
	return escapedText.ReplaceAllStringFunc(address, func(escaped string) string {
		text, _ := url.PathUnescape(escaped) // the pattern admits only whole escapes
		if strings.ContainsFunc(text, func(r rune) bool { return !isPlainLetter(r) }) {
			return escaped
		}
		return text
	})
}

func isPlainLetter(r rune) bool {
	direction, _ := bidi.LookupRune(r)
	return unicode.In(r, unicode.L, unicode.M) && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) &&
		direction.Class() != bidi.R && direction.Class() != bidi.AL
}
