package sheet

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"interlock/internal/fault"
)

// A notation is a set of decimal marks.
type notation int

const (
	point notation = 1 << iota
	comma
	either = point | comma
)

var (
	marks       = map[notation]rune{point: '.', comma: ','}
	pointNumber = numberSyntax(`\.`, ",")
	commaNumber = numberSyntax(",", `\.`)
)

// numberSyntax has no exponent: a spreadsheet that writes one has already dropped digits.
func numberSyntax(mark, thousands string) *regexp.Regexp {
	grouped := `[1-9]\d{0,2}(?:(?:` + thousands + `\d{3})+|(?:[ \x{a0}\x{202f}\x{2009}'’]\d{3})+)`
	return regexp.MustCompile(`^[-+−]?(?:(?:\d+|` + grouped + `)(?:` + mark + `\d+)?|` + mark + `\d+)$`)
}

func parseDecimal(option string) (notation, error) {
	n, known := map[string]notation{"": 0, ".": point, "point": point, "dot": point, ",": comma, "comma": comma}[strings.ToLower(option)]
	if !known {
		return 0, invalid("%q cannot be the decimal mark", fault.Clip(option, 20)).Next("Give --decimal point or --decimal comma.")
	}
	return n, nil
}

// notationsOf returns those in which the cell is a number.
func notationsOf(cell string) (n notation) {
	if pointNumber.MatchString(cell) {
		n |= point
	}
	if commaNumber.MatchString(cell) {
		n |= comma
	}
	return n
}

// onlyNotation returns the notation that the cell proves, if any.
func onlyNotation(cell string) notation {
	if strings.ContainsAny(cell, ".,") {
		if n := notationsOf(cell); n != either {
			return n
		}
	}
	return 0
}

// Number reads text from one of Columns. The caller knows the cell's line, and adds it to an error.
func (t *Table) Number(column, cell string) (float64, error) {
	cell = strings.TrimSpace(cell)
	refuse := func(why string) *fault.Error { return refuseCell(column, cell, why) }
	n := notationsOf(cell)
	if n == 0 {
		return 0, refuse("is not a number").Next("Write it in digits, with no unit or exponent.")
	}
	if n &= cmp.Or(t.decimal, either); n == 0 {
		return 0, refuse("does not have the decimal mark that was named").Next("Correct the cell, or --decimal.")
	}
	if n == either && !strings.ContainsAny(cell, ".,") {
		n = point
	} else if n == either {
		n = t.evidence(column).notations
	}
	mark, settled := marks[n]
	if !settled {
		return 0, refuse("is ambiguous: its mark may be for decimals or for thousands").Next("Say which mark is the decimal one, with --decimal point or --decimal comma.")
	}
	value, err := strconv.ParseFloat(strings.Map(func(r rune) rune {
		switch {
		case r == mark:
			return '.'
		case r == '-' || r == '−':
			return '-'
		case r >= '0' && r <= '9':
			return r
		}
		return -1
	}, cell), 64)
	if err != nil || math.Abs(value) >= 1<<53 {
		return 0, refuse("is too large to be exact as a number").Next("If it is an identifier, declare it as a string.")
	}
	return value, nil
}
