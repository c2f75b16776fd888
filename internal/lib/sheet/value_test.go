package sheet

import (
	"fmt"
	"strings"
	"testing"
)

// firstValue reads the first cell of the column v as text, a number, or a format of JSON Schema.
func firstValue(table *Table, as string) (string, error) {
	switch row := table.Rows[0]; as {
	case "text":
		return row.Text("v")
	case "number":
		n, err := table.Amount(row, "v")
		return fmt.Sprint(n), err
	default:
		return table.Moment(row, "v", as)
	}
}

// wantValue takes a want that starts with "!" for part of a refusal.
func wantValue(t *testing.T, name string, table *Table, as, want string) {
	t.Helper()
	got, err := firstValue(table, as)
	if part, refused := strings.CutPrefix(want, "!"); refused {
		wantFault(t, name+" read as "+got, err, part)
	} else if err != nil || got != want {
		t.Errorf("%s as %s: got %q, %v; want %q", name, as, got, err, want)
	}
}

func TestValuesInCSV(t *testing.T) {
	berlin := Options{TimeZone: "Europe/Berlin"}
	for _, c := range []struct {
		column, as, want string
		options          Options
	}{
		{column: "2031-03-04", as: "date", want: "2031-03-04"},
		{column: "2031/3/4", as: "date", want: "2031-03-04"},
		{column: "20310304", as: "date", want: "2031-03-04"},
		{column: "2031年3月4日", as: "date", want: "2031-03-04"},
		{column: "28.3.2031", as: "date", want: "2031-03-28"},
		{column: "3/28/2031 12:00:00 AM", as: "date", want: "2031-03-28"},
		{column: "04/04/2031", as: "date", want: "2031-04-04"},
		{column: "Tuesday, March 4th, 2031", as: "date", want: "2031-03-04"},
		{column: "4. März 2031", as: "date", want: "2031-03-04"},
		{column: "4 de marzo de 2031", as: "date", want: "2031-03-04"},
		{column: "04-OCT-2031", as: "date", want: "2031-10-04"},
		{column: "03/04/2031", as: "date", want: "!--date-order"},
		{column: "03/04/2031\n2031-03-28", as: "date", want: "!--date-order"},
		{column: "03/04/2031\n28/04/2031", as: "date", want: "2031-04-03"},
		{column: "03/04/2031\n04/28/2031", as: "date", want: "2031-03-04"},
		{column: "03/04/2031\n04/28/2031\n28/04/2031", as: "date", want: "!ambiguous"},
		{column: "03/04/2031", as: "date", want: "2031-04-03", options: Options{DateOrder: "dmy"}},
		{column: "03/28/2031", as: "date", want: "!order that was named", options: Options{DateOrder: "dmy"}},
		{column: "2031-03-04", as: "date", want: "2031-03-04", options: Options{DateOrder: "dmy"}},
		{column: "3/28/31", as: "date", want: "!--century"},
		{column: "28-Mar-31", as: "date", want: "!--date-order", options: Options{Century: 2000}},
		{column: "28-Mar-31", as: "date", want: "1931-03-28", options: Options{Century: 1900, DateOrder: "dmy"}},
		{column: "47935", as: "date", want: "!--date-system"},
		{column: "47935", as: "date", want: "2031-03-28", options: Options{DateSystem: 1900}},
		{column: "46473,75", as: "date-time-local", want: "2031-03-28T18:00", options: Options{DateSystem: 1904}},
		{column: "2031", as: "date", want: "!not a date", options: Options{DateSystem: 1900}},
		{column: "2031-02-30", as: "date", want: "!not a date"},
		{column: "4 jui 2031", as: "date", want: "!not a date"},
		{column: "March 2031", as: "date", want: "!not a date"},
		{column: "2031-03-28 09:00", as: "date", want: "!would be lost"},

		{column: "16:30:00", as: "time", want: "16:30:00"},
		{column: "16:30:05.50+02:00", as: "time", want: "16:30:05.50+02:00"},
		{column: "9:05", as: "time", want: "09:05"},
		{column: "4:30\u202fPM", as: "time", want: "16:30"},
		{column: "12 a.m.", as: "time", want: "00:00"},
		{column: "16h30", as: "time", want: "16:30"},
		{column: "25:00", as: "time", want: "!not a time"},
		{column: "2031-03-28 16:30", as: "time", want: "!not a time"},

		{column: "2031-03-28T16:30:00.120-05:00", as: "date-time", want: "2031-03-28T16:30:00.120-05:00"},
		{column: "28 Oct 2031, 4:30 pm UTC", as: "date-time", want: "2031-10-28T16:30:00Z"},
		{column: "2031-03-28 16:30", as: "date-time", want: "!--time-zone"},
		{column: "2031-07-01 16:30", as: "date-time", want: "2031-07-01T16:30:00+02:00", options: berlin},
		{column: "2031-03-30 02:30", as: "date-time", want: "!clocks change", options: berlin},
		{column: "2031-10-26 02:30", as: "date-time", want: "!clocks change", options: berlin},
		{column: "2031-03-28T16:30:00", as: "date-time-local", want: "2031-03-28T16:30:00"},
		{column: "28.03.2031 16:30:00", as: "date-time-local", want: "2031-03-28T16:30"},
		{column: "2031-03-28T16:30Z", as: "date-time-local", want: "!would be lost"},
		{column: "2031-03-28", as: "date-time-local", want: "!no valid time"},

		{column: "$1,234.50", as: "number", want: "1234.5"},
		{column: "￥１，２３４．５", as: "number", want: "1234.5"},
		{column: "1.234,50\u00a0€", as: "number", want: "1234.5"},
		{column: "CHF 1'234.50", as: "number", want: "1234.5"},
		{column: "-£5", as: "number", want: "-5"},
		{column: "$-5", as: "number", want: "-5"},
		{column: "($5.25)", as: "number", want: "-5.25"},
		{column: "$ (5.25)", as: "number", want: "-5.25"},
		{column: "$1,234\n$2.50", as: "number", want: "1234"},
		{column: "$1,234", as: "number", want: "!--decimal"},
		{column: "-$-5", as: "number", want: "!not a number"},
		{column: "(5", as: "number", want: "!not a number"},
		{column: "50¢", as: "number", want: "!not a number"},
		{column: "5 KGS", as: "number", want: "!not a number"},
		{column: "15%", as: "number", want: "!not a number"},
	} {
		c.options.Columns, c.options.Delimiter = []string{"v"}, "|"
		table, err := Read([]byte("v\n"+c.column), c.options)
		if err != nil {
			t.Fatal(err)
		}
		wantValue(t, c.column, table, c.as, c.want)
	}
}

func TestAColumnHasOneCurrency(t *testing.T) {
	table, err := Read([]byte("v\n$5\n6\n7 €\n"), Options{Columns: []string{"v"}})
	if err != nil {
		t.Fatal(err)
	}
	_, err = table.Amount(table.Rows[2], "v")
	wantFault(t, "euros", err, "is in €, but an earlier row is in $")
}

func TestBadOptionsNameTheirFlags(t *testing.T) {
	for flag, o := range map[string]Options{
		"--date-order": {DateOrder: "us"}, "--date-system": {DateSystem: 1970}, "--century": {Century: 21},
		"--time-zone": {TimeZone: "Mars"}, "--hidden-rows": {HiddenRows: "yes"},
	} {
		_, err := Read([]byte("a\nb\n"), o)
		wantFault(t, flag, err, flag)
	}
}
