package browser

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	localized "golang.org/x/text/message"
)

// A notation is what a page says about how a field writes dates and numbers.
type notation struct{ Language, Placeholder string }

// The orders of a date in figures that ends in its year, as layouts for time.Parse.
const dayFirst, monthFirst = "2 1 2006", "1 2 2006"

var (
	datePlaceholder   = regexp.MustCompile(`(?:^| |\()(\pL{1,2}|\d\d?)[-/.] ?(\pL{1,2}|\d\d?)[-/.] ?(?:\pL{2,4}|\d{4})`)
	amountPlaceholder = regexp.MustCompile(`^\D*\d(?:[\d.,' ]*\d)?([.,])\d\d?\D*$`)
)

// dateOrder returns dayFirst, monthFirst, or "" if the page does not say.
func (n notation) dateOrder() string {
	if parts := datePlaceholder.FindStringSubmatch(plainText(n.Placeholder)); parts != nil {
		isMonth := func(part string) bool { return strings.Trim(part, "mм") == "" }
		isDay := func(part string) bool {
			number, err := strconv.Atoi(part)
			return err == nil && number > 12
		}
		switch {
		case isMonth(parts[2]) || isDay(parts[1]):
			return dayFirst
		case isMonth(parts[1]) || isDay(parts[2]):
			return monthFirst
		}
	}
	base, _, region := language.Make(n.Language).Raw()
	switch tag := base.String() + "-" + region.String(); {
	case tag == "en-US" || tag == "en-PH":
		return monthFirst
	case slices.Contains([]string{"en-ZZ", "en-CA", "en-ZA", "es-US", "es-PR", "es-PA"}, tag): // both are in use; ZZ is no region
		return ""
	case slices.Contains([]string{"und", "zh", "ja", "ko", "hu", "lt", "mn", "fa", "fil", "tl"}, base.String()):
		return ""
	}
	return dayFirst
}

// decimalMark returns "." or ",", or "" if the page does not say.
func (n notation) decimalMark() string {
	sample := n.Placeholder
	if tag := language.Make(n.Language); !amountPlaceholder.MatchString(sample) && tag != language.Und {
		sample = localized.NewPrinter(tag).Sprintf("%.1f", 1.5)
	}
	if parts := amountPlaceholder.FindStringSubmatch(sample); parts != nil {
		return parts[1]
	}
	return ""
}
