package browser

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"
)

// An amount is a number as some country writes it.
type amount struct {
	negative bool
	unit     string // the letters around it
	scaled   bool   // they may multiply it, as in 5k
	// whole and fraction are its digits, and mark is what stands between them.
	whole, mark, fraction string
}

var (
	amountSyntax = regexp.MustCompile(`^(-|\()?(\pL{0,3}\p{Sc} ?|\pL{1,4}\.? )?([-+])?([\d.,]|[\d.,][\d.,' ]*[\d.,])(-)?( ?[\pL\p{Sc}%°]{1,4}\.?)?(\))?$`)
	// Groups are of three digits, or in India of two before the last.
	amountDigits = regexp.MustCompile(`^(\d*|\d{1,3}(?:(?:,\d{2,3})*,\d{3}|(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+))(?:([.,])(\d*))?$`)
)

func parseAmount(text string) (a amount, ok bool) {
	outer := amountSyntax.FindStringSubmatch(text)
	if outer == nil || (outer[1] == "(") != (outer[7] == ")") {
		return a, false
	}
	inner := amountDigits.FindStringSubmatch(outer[4])
	if inner == nil || inner[1]+inner[3] == "" || inner[2] != "" && strings.Contains(inner[1], inner[2]) && len(inner[3]) != 3 {
		return a, false
	}
	a = amount{
		negative: outer[1] != "" || outer[3] == "-" || outer[5] != "", unit: alphanumerics(outer[2] + outer[6]),
		whole: alphanumerics(inner[1]), mark: inner[2], fraction: inner[3],
	}
	a.scaled = !isPlainUnit(alphanumerics(outer[6])) || slices.Contains([]string{"k", "m", "t"}, alphanumerics(outer[2]))
	if a.mark != "" && strings.Contains(inner[1], a.mark) {
		return a.asGrouped(), true
	}
	return a, true
}

// plainUnits are the currencies and measures that a field may add. A bare m may mean millions.
var plainUnits = strings.Fields(`kr zł kč ft lei лв руб р грн din дин kn tl rs rp r us ca euro 円 元 원 đ บาท
	mg kg g lb lbs oz mm cm km mi in m2 m3 ml l h hr hrs min s sec ms d day days pc pcs stk шт px pt c f kw kwh w v`)

func isPlainUnit(unit string) bool {
	_, err := currency.ParseISO(unit)
	return unit == "" || err == nil || slices.Contains(plainUnits, unit)
}

// mayBeGrouped reports whether it is like 1.500, which is a thousand times more in some countries than in others.
func (a amount) mayBeGrouped() bool {
	return len(a.fraction) == 3 && len(a.whole) >= 1 && len(a.whole) <= 3 && a.whole[0] != '0'
}

func (a amount) asGrouped() amount {
	a.whole, a.mark, a.fraction = a.whole+a.fraction, "", ""
	return a
}

func (a amount) value() string {
	return fmt.Sprint(a.negative, strings.TrimLeft(a.whole, "0"), ".", strings.TrimRight(a.fraction, "0"))
}

// equals reports whether a, which a field shows, is the amount that was asked for.
// DecimalMark is the field's, if it is known.
func (a amount) equals(asked amount, decimalMark string) bool {
	switch {
	case a.unit != asked.unit && (asked.unit != "" || a.scaled):
		return false
	case len(asked.whole) > 1 && asked.whole[0] == '0' && asked.mark == "": // a code, whose zeros count
		return a.whole == asked.whole && a.value() == asked.value()
	case a.mayBeGrouped() && asked.mayBeGrouped():
		return a.mark == asked.mark && a.value() == asked.value()
	case asked.mayBeGrouped() && asked.mark == ",":
		asked = asked.asGrouped()
	}
	switch {
	case !a.mayBeGrouped() || a.mark == decimalMark:
		return a.value() == asked.value()
	case decimalMark != "":
		return a.asGrouped().value() == asked.value()
	}
	return a.mark == asked.mark && a.value() == asked.value() // it has only added zeros
}
