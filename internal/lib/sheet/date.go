package sheet

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

// A dateOrder is a set of the ways to read a date's three numbers.
type dateOrder int

const (
	dmy dateOrder = 1 << iota
	mdy
	ymd
	anyOrder = dmy | mdy | ymd
)

// monthNames are in English, German, French, Spanish, Italian, Portuguese, Dutch and Swedish.
var monthNames = [12]string{
	"january januar jänner janvier enero gennaio janeiro januari",
	"february februar février febrero febbraio fevereiro februari",
	"march märz mrz mars marzo março maart mrt",
	"april avril abril aprile",
	"may mai mayo maggio maio mei maj",
	"june juni juin junio giugno junho",
	"july juli juillet julio luglio julho",
	"august août agosto augustus augusti",
	"september septembre septiembre settembre setembro",
	"october oktober octobre octubre ottobre outubro",
	"november novembre noviembre novembro",
	"december dezember décembre diciembre dicembre dezembro",
}

// monthNamed takes a name, or three letters or more that begin the names of only one month.
func monthNamed(word string) (month int) {
	for i, names := range monthNames {
		if len(word) >= 3 && strings.Contains(" "+names, " "+word) {
			if month != 0 {
				return 0
			}
			month = i + 1
		}
	}
	return month
}

var (
	dateNoise = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b|(\d)(?:st|nd|rd|th|er)\b| (?:of|de)\b`)
	})
	compactDate = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)$`)
)

func dateWords(text string) []string {
	text = compactDate.ReplaceAllString(dateNoise().ReplaceAllString(strings.ToLower(text), "$1"), "$1 $2 $3")
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-/.,年月日년월일", r) })
}

// readings returns the date that the words are in each order that fits. Short is set if the year has two digits.
func (t *Table) readings(words []string) (dates map[dateOrder]time.Time, short bool) {
	dates = map[dateOrder]time.Time{}
	if len(words) != 3 {
		return dates, false
	}
	for o, at := range map[dateOrder][3]int{dmy: {2, 1, 0}, mdy: {2, 0, 1}, ymd: {0, 1, 2}} {
		y, m, d := words[at[0]], words[at[1]], words[at[2]]
		year, month, day := digits(y, 4), cmp.Or(monthNamed(m), digits(m, 2)), digits(d, 2)
		if year < 0 || len(y) != 2 && len(y) != 4 {
			continue
		}
		if len(y) == 2 {
			year += cmp.Or(t.century, 2000)
		}
		if date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC); int(date.Month()) == month && date.Day() == day {
			dates[o], short = date, len(y) == 2
		}
	}
	return dates, short
}

// digits returns -1 unless the word is a number of at most that many.
func digits(word string, most int) int {
	n, err := strconv.ParseUint(word, 10, 16)
	if err != nil || len(word) > most {
		return -1
	}
	return int(n)
}

// inDoubt reports whether a date is spelt in a way that countries read differently.
func inDoubt(words []string) bool {
	return len(words) == 3 && !slices.ContainsFunc(words, func(word string) bool { return digits(word, 4) < 0 }) && len(words[0]) <= 2
}

// ordersOf returns the orders that a cell leaves open for its column.
func (t *Table) ordersOf(day string) (orders dateOrder) {
	if words := dateWords(day); inDoubt(words) {
		dates, _ := t.readings(words)
		for o := range dates {
			orders |= o
		}
	}
	return cmp.Or(orders, anyOrder)
}

func (t *Table) date(column, cell, day string) (time.Time, error) {
	refuse := func(why, next string) (time.Time, error) {
		return time.Time{}, refuseCell(column, cell, why).Next("%s", next)
	}
	words := dateWords(day)
	dates, short := t.readings(words)
	if len(dates) == 0 {
		return refuse("is not a date", "Write its year, month and day, as in 2031-03-28.")
	}
	distinct := func(orders dateOrder) (found []time.Time) {
		for o, date := range dates {
			if o&orders != 0 && !slices.Contains(found, date) {
				found = append(found, date)
			}
		}
		return found
	}
	found := distinct(anyOrder)
	switch doubt := inDoubt(words); {
	case doubt && t.evidence(column).swapped:
		return refuse("is text among dates, so the spreadsheet may have exchanged day and month in the others", "Check them all, and write them as in 2031-03-28.")
	case t.order != 0 && (doubt || len(found) > 1):
		if found = distinct(t.order); len(found) == 0 {
			return refuse("is not a date in the order that was named", "Correct the cell, or --date-order.")
		}
	case doubt && len(found) > 1:
		found = distinct(t.evidence(column).orders)
	}
	switch {
	case len(found) != 1 && short && t.century == 0:
		return refuse("is ambiguous: its order and its century are in doubt", "Give --date-order dmy, mdy or ymd, and --century 2000 or 1900.")
	case len(found) != 1:
		return refuse("is ambiguous: it is another date in another order of day, month and year", "Say which, with --date-order dmy, mdy or ymd.")
	case short && t.century == 0:
		return refuse("is ambiguous: its year has two digits", "Say which century, with --century 2000 or --century 1900.")
	}
	return found[0], nil
}

// fromSerial reads a count of days. Before March 1900 spreadsheets differ, since Excel has a 29 February there.
func fromSerial(days float64, system int) (at time.Time, valid bool) {
	epoch, first := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC), 61.0
	if system == 1904 {
		epoch, first = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC), 1
	}
	if days < first || days > 3e6 {
		return at, false
	}
	at = epoch.AddDate(0, 0, int(days)).Add(fractionOfDay(days))
	return at, at.Year() <= 9999
}

func fractionOfDay(days float64) time.Duration {
	return time.Duration(math.Round((days-math.Floor(days))*24*60*60)) * time.Second
}
