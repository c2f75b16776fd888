package sheet

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/width"
)

// amountSyntax has a sign, a currency, a sign, the number and a currency. Cents are no currency: 50¢ is not 50.
var amountSyntax = sync.OnceValue(func() *regexp.Regexp {
	const (
		codes = `USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|SEK|NOK|DKK|ISK|PLN|CZK|HUF|RON|BGN|TRY|UAH|RUB|INR|BRL|MXN|ZAR|SGD|HKD|KRW|ILS|AED|SAR|THB|IDR|MYR|PHP`
		sign  = `((?:US|CA|AU|NZ|HK|MX|NT|[ACRS])?\$|[£¥￥€₹₩₽₺₪₫₴₦₱฿円元]|` + codes + `|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?|lei)?`
		space = `[\s\x{a0}\x{202f}]*`
	)
	return regexp.MustCompile(`^([-+−(]?)` + space + sign + space + `([-−(]?)([\d.,](?:[\d.,'’ \x{a0}\x{202f}\x{2009}]*\d)?)(\)?)` + space + sign + `(\)?)$`)
})

// bareAmount takes the currency off a number, and turns an accountant's brackets into a minus. Other text stays.
func bareAmount(cell string) (number, currency string) {
	if !strings.ContainsFunc(cell, func(r rune) bool { return !strings.ContainsRune("0123456789.,-", r) }) || !strings.ContainsFunc(cell, unicode.IsDigit) {
		return cell, ""
	}
	parts := amountSyntax().FindStringSubmatch(width.Fold.String(cell)) // East Asian keyboards give wide digits
	if parts == nil || parts[2] != "" && parts[6] != "" {
		return cell, ""
	}
	switch signs := parts[1] + parts[3] + parts[5] + parts[7]; signs {
	case "()":
		return "-" + parts[4], parts[2] + parts[6]
	case "", "+", "-", "−":
		return signs + parts[4], parts[2] + parts[6]
	}
	return cell, ""
}

// IsAmount reports whether a cell is a number, with or without a currency.
func IsAmount(cell string) bool {
	number, _ := bareAmount(cell)
	return notationsOf(number) != 0
}

// Amount reads a row's cell as a number. The currency is dropped, so a column may have only one.
func (t *Table) Amount(row Row, column string) (float64, error) {
	cell, err := row.Text(column)
	if err != nil {
		return 0, err
	}
	number, currency := row.amount(column)
	s := row.stored[column]
	switch first := t.evidence(column).currency; {
	case currency != "" && currency != first:
		return 0, refuseCell(column, cell, "is in "+currency+", but an earlier row is in "+first).Next("Keep to one currency, or give it a column of its own.")
	case s == nil:
		return t.Number(column, number)
	case s.isMoment:
		return 0, refuseCell(column, cell, "is a date or time, not a number").Next("Format the column as numbers, and type the value again.")
	}
	return s.number, nil
}

func (r Row) amount(column string) (number, currency string) {
	if s := r.stored[column]; s != nil {
		return "", s.currency
	}
	return bareAmount(r.Cells[column])
}

// evidence is what a whole column shows of how to read each of its cells.
type evidence struct {
	notations notation  // those that some cell can only be in
	currency  string    // the first
	orders    dateOrder // those that fit every date
	// swapped is set if a spreadsheet took for dates only those cells that it could read with day and month exchanged.
	swapped bool
}

func (t *Table) evidence(column string) *evidence {
	if e := t.seen[column]; e != nil {
		return e
	}
	e := &evidence{orders: anyOrder}
	earlyDays, lateDays := false, false
	for _, row := range t.Rows {
		number, currency := row.amount(column)
		e.notations, e.currency = e.notations|onlyNotation(number), cmp.Or(e.currency, currency)
		day, _, _ := splitMoment(row.Cells[column])
		if s := row.stored[column]; s == nil {
			e.orders &= t.ordersOf(day)
		} else if s.isMoment && len(day) == len("2031-03-28") {
			earlyDays, lateDays = earlyDays || day[8:] <= "12", lateDays || day[8:] > "12"
		}
	}
	e.swapped = earlyDays && !lateDays
	t.seen[column] = e
	return e
}
