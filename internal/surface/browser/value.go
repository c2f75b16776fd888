package browser

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// sameValue reports whether a field that was given one text, and holds another, has only formatted it.
func sameValue(held, asked string) bool {
	held, asked = plainText(held), plainText(asked)
	if held == asked {
		return true
	}
	if asked == "" { // a mask's skeleton, or the zero of an amount
		return !strings.ContainsFunc(countryCode.ReplaceAllString(held, ""), func(r rune) bool { return isAlphanumeric(r) && r != '0' })
	}
	heldAmount, heldIsAmount := parseAmount(held)
	askedAmount, askedIsAmount := parseAmount(asked)
	switch {
	case heldIsAmount && askedIsAmount:
		return heldAmount.equals(askedAmount)
	case dateOrTime.MatchString(asked):
		return sameDate(held, asked)
	case askedIsAmount && (askedAmount.negative || strings.ContainsAny(asked, ".,")):
		return false
	case len(asked) > longestCode || strings.Count(held, "(") != strings.Count(held, ")"):
		return false
	case strings.ContainsFunc(asked, unicode.IsDigit): // a code, whose grouping means nothing
		asked = strings.TrimPrefix(asked[:1], "(") + codeGrouping.Replace(asked[1:])
		return onlyAddsMarks(held, asked) || onlyAddsMarks(countryCode.ReplaceAllString(held, ""), asked)
	}
	return onlyAddsMarks(held, asked)
}

// holdsText reports whether part is in whole, but for spacing and the marks that a mask adds.
func holdsText(whole, part string) bool {
	part = codeGrouping.Replace(plainText(part))
	return strings.Contains(strings.Map(func(r rune) rune {
		if isAlphanumeric(r) || strings.ContainsRune(part, r) {
			return r
		}
		return -1
	}, plainText(whole)), part)
}

// longestCode is the most that a mask is taken to group. In longer text, no mark may come or go.
const longestCode = 64

var (
	codeGrouping = strings.NewReplacer(" ", "", "(", "", ")", "", "-", "", "/", "")
	countryCode  = regexp.MustCompile(`^\+\d{1,3}\b`)
	dateOrTime   = regexp.MustCompile(`^\d{1,4}([-/.:]\d{1,2})+([-/.]\d{4})?([ t]\d\d?(:\d\d)+)?$`)
	digitRun     = regexp.MustCompile(`\d+`)
	typography   = strings.NewReplacer("\u200b", "", "\ufeff", "", "\u200e", "", "\u200f", "", "−", "-", "’", "'", "‘", "'", "“", `"`, "”", `"`)
)

// plainText evens out case, spacing, and the forms of one character.
func plainText(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(typography.Replace(norm.NFKC.String(text)))), " ")
}

func isAlphanumeric(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }

func alphanumerics(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isAlphanumeric(r) }), "")
}

// onlyAddsMarks reports whether held is asked with nothing but the separators of a mask put in.
func onlyAddsMarks(held, asked string) bool {
	for _, r := range held {
		rest, matches := strings.CutPrefix(asked, string(r))
		if asked = rest; !matches && !strings.ContainsRune(" ()-/.:_+", r) {
			return false
		}
	}
	return asked == ""
}

// sameDate lets a field change the separators and the padding of a date or a time, and write an ISO date its own way.
func sameDate(held, asked string) bool {
	parts := func(text string) []string {
		runs := digitRun.FindAllString(text, -1)
		for i, run := range runs {
			runs[i] = strings.TrimLeft(run, "0")
		}
		return runs
	}
	if dateOrTime.MatchString(strings.TrimRight(held, "_/.-: ")) && slices.Equal(parts(held), parts(asked)) {
		return true
	}
	day, err := time.Parse(time.DateOnly, asked)
	return err == nil && slices.ContainsFunc([]string{"2 1 2006", "1 2 2006", "2 Jan 2006", "Jan 2 2006", "2 January 2006", "January 2 2006", "2006 1 2"}, func(layout string) bool {
		shown, err := time.Parse(layout, strings.Join(strings.FieldsFunc(held, func(r rune) bool { return strings.ContainsRune(" ,./-年月日", r) }), " "))
		return err == nil && shown.Equal(day)
	})
}
