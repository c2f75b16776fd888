package sheet

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"interlock/internal/fault"
)

// A cell is one of a workbook. One of plain text has nothing stored.
type cell struct {
	text   string
	stored *stored
}

// stored is what a workbook knows of a cell, besides its text: that it is a number, a date, or not to be read.
type stored struct {
	number   float64
	currency string
	isMoment bool // a date or time, whose text is as in ISO 8601

	problem, mend string
}

type numberFormat int

const (
	general numberFormat = iota // or any other that is only for the eye, such as thousands separators
	pattern                     // such as 00000 for a postcode
	percent
	date
	clock
	elapsed
	unknown
)

func (b *workbook) cellOf(x xmlCell, raw, shown string) cell {
	refused := func(problem, mend string) cell { return cell{shown, &stored{problem: problem, mend: mend}} }
	switch {
	case x.Formula != nil && x.Inline == nil && (x.Value == nil || raw == "" && x.Type != "str" || raw == "0" && x.Type != "b" && b.uncalculated):
		return refused("is a formula that was never calculated", "Open the workbook in a spreadsheet program, and save it.")
	case x.Type == "e":
		return refused("is a formula's error", "Correct the formula.")
	case raw == "":
		return cell{}
	case x.Type == "b":
		return cell{text: strings.ToUpper(strconv.FormatBool(raw == "1" || raw == "true"))}
	case x.Type != "" && x.Type != "n":
		return cell{text: raw}
	}
	n, err := strconv.ParseFloat(raw, 64)
	if err != nil || math.IsNaN(n) {
		return refused("is damaged", "Type it again.")
	}
	if math.Abs(n) >= 1e15 {
		return refused("has more than the 15 digits that a spreadsheet keeps", "Format the column as text, and type the value again.")
	}
	// A spreadsheet shows 0.1+0.2 as 0.3.
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64)
	text := strconv.FormatFloat(n, 'f', -1, 64)
	switch format := b.formatOf(x.Style); {
	case format == unknown:
		return refused("has a format that is missing from the workbook", "Format it again.")
	case format == percent:
		return refused("is a percentage, so it could mean that number or "+text, "Format the column as plain numbers, and write the one that the app takes.")
	case format == clock && n >= 0 && n < 1, format == elapsed && n >= 0 && n < 1:
		return cell{clockText(time.Time{}.Add(fractionOfDay(n))), &stored{isMoment: true}}
	case format == elapsed:
		return cell{shown, &stored{isMoment: true}}
	case format == date, format == clock:
		at, valid := fromSerial(n, b.dateSystem)
		if !valid {
			return refused("is not a date that spreadsheets agree on", "Write it as text, as in 2031-03-28.")
		}
		return cell{strings.TrimSuffix(at.Format(time.DateOnly)+" "+clockText(at), " 00:00"), &stored{isMoment: true}}
	case format == pattern && showsAll(shown, text):
		text = shown
	}
	_, currency := bareAmount(shown)
	return cell{text, &stored{number: n, currency: currency}}
}

var (
	notDigits = regexp.MustCompile(`\D`)
	// formatText is what a format code shows as it is, and its colours, conditions and locales.
	formatText = regexp.MustCompile(`(?i)"[^"]*"|[\\_*].|general|\[(?:[^hms\]]|m[^m\]])[^\]]*\]`)
)

// showsAll reports whether the shown text has the number's sign and all its digits.
func showsAll(shown, number string) bool {
	return !strings.HasPrefix(number, "-") && strings.Contains(notDigits.ReplaceAllString(shown, ""), notDigits.ReplaceAllString(number, ""))
}

func (b *workbook) formatOf(style int) numberFormat {
	format, known := b.formats[style]
	if known {
		return format
	}
	switch s, err := b.file.GetStyle(style); {
	case err != nil && style == 0:
	case err != nil:
		format = unknown
	case s.CustomNumFmt != nil:
		format = customFormat(*s.CustomNumFmt)
	default:
		format = builtInFormat(s.NumFmt)
	}
	b.formats[style] = format
	return format
}

// builtInFormat goes by the numbers of ECMA-376, part 1, section 18.8.30.
func builtInFormat(id int) numberFormat {
	within := func(from, to int) bool { return id >= from && id <= to }
	switch {
	case id == 2:
		return pattern
	case within(9, 10), within(67, 68):
		return percent
	case id == 46, id == 79:
		return elapsed
	case within(18, 21), within(32, 33), within(45, 47), within(75, 76), within(78, 80):
		return clock
	case within(14, 22), within(27, 36), within(50, 58), within(71, 81):
		return date
	}
	return general
}

func customFormat(code string) numberFormat {
	signs := strings.ToLower(formatText.ReplaceAllString(code, ""))
	switch {
	case strings.Contains(signs, "%"):
		return percent
	case strings.Contains(signs, "["):
		return elapsed
	case strings.ContainsAny(signs, "yd"):
		return date
	case strings.ContainsAny(signs, "hs"):
		return clock
	case strings.Contains(signs, "m"):
		return date
	case strings.ContainsAny(signs, ",e/"), !strings.ContainsAny(signs, "0#"):
		return general
	}
	return pattern
}

func refuseCell(column, cell, why string) *fault.Error {
	if cell == "" {
		return invalid("the empty cell in column %q %s", column, why)
	}
	return invalid("%q in column %q %s", fault.Clip(cell, 40), column, why)
}

// Text returns a cell, unless a workbook shows that it cannot be trusted. The caller adds the line to an error.
func (r Row) Text(column string) (string, error) {
	if s := cmp.Or(r.stored[column], &stored{}); s.problem != "" {
		return "", refuseCell(column, r.Cells[column], s.problem).Next("%s", s.mend)
	}
	return r.Cells[column], nil
}
