package browser

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// holds reports whether the field has the value that was asked for.
func (r reading) holds(asked string) bool { return sameValue(r.Value, asked, r.Notation) }

// sameValue reports whether a field that was given one text, and holds another, has only formatted it.
func sameValue(held, asked string, n notation) bool {
	if heldLines, askedLines := plainLines(held), plainLines(asked); len(heldLines) > 1 || len(askedLines) > 1 {
		return slices.Equal(heldLines, askedLines)
	}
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
		return heldAmount.equals(askedAmount, n.decimalMark())
	case dateOrTime.MatchString(asked):
		return sameDate(held, asked, n.dateOrder())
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
	lines, parts := plainLines(whole), plainLines(part)
	if len(parts) <= 1 {
		return lineHolds(whole, part)
	}
	for ; len(lines) >= len(parts); lines = lines[1:] {
		if slices.EqualFunc(lines[:len(parts)], parts, lineHolds) {
			return true
		}
	}
	return false
}

func lineHolds(whole, part string) bool {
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

// plainLines leaves out empty lines, since editors put their own between paragraphs.
func plainLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = plainText(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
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
// Order is that of the field's dates, if it is known.
func sameDate(held, asked, order string) bool {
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
	layouts := []string{"2 Jan 2006", "Jan 2 2006", "2 January 2006", "January 2 2006", "2006 1 2"}
	if day.Day() > 12 || day.Day() == int(day.Month()) { // it cannot be read as another date
		layouts = append(layouts, dayFirst, monthFirst)
	} else if order != "" {
		layouts = append(layouts, order)
	}
	return err == nil && slices.ContainsFunc(layouts, func(layout string) bool {
		shown, err := time.Parse(layout, strings.Join(strings.FieldsFunc(held, func(r rune) bool { return strings.ContainsRune(" ,./-年月日", r) }), " "))
		return err == nil && shown.Equal(day)
	})
}
