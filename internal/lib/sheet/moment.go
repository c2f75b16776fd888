package sheet

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Formats of JSON Schema.
const (
	dateFormat  = "date"
	timeFormat  = "time"
	zonedFormat = "date-time"
	localFormat = "date-time-local"
)

// IsMoment reports whether Moment can give this format of JSON Schema.
func IsMoment(format string) bool {
	return format == dateFormat || format == timeFormat || format == zonedFormat || format == localFormat
}

var (
	momentSyntax = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:(.*?\d)T|(.*?),?(?: at)? +)??(\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?|\d\d? ?[ap]\.?m\.?) ?(Z|UTC|GMT|[-+]\d\d:?\d\d)?$`)
	})
	standardTime = regexp.MustCompile(`^\d\d:\d\d(:\d\d(\.\d+)?)?$`)
	serialSyntax = regexp.MustCompile(`^\d{5}([.,]\d+)?$`)
	spaces       = strings.NewReplacer("\u00a0", " ", "\u202f", " ")
)

func splitMoment(cell string) (day, clock, zone string) {
	cell = spaces.Replace(cell)
	if parts := momentSyntax().FindStringSubmatch(cell); parts != nil {
		return parts[1] + parts[2], parts[3], strings.ToUpper(parts[4])
	}
	return cell, "", ""
}

func clockText(at time.Time) string {
	if at.Second() == 0 && at.Nanosecond() == 0 {
		return at.Format("15:04")
	}
	return at.Format("15:04:05.999999999")
}

// standardClock rewrites a time of day for the 24-hour clock. With keep, one that is standard stays as it is.
func standardClock(clock string, keep bool) (text string, valid bool) {
	plain := strings.NewReplacer(" ", "", "A.M.", "AM", "P.M.", "PM", "H", ":").Replace(strings.ToUpper(clock))
	for _, layout := range []string{"15:04", time.TimeOnly, "3:04PM", "3:04:05PM", "3PM"} {
		if at, err := time.Parse(layout, plain); err == nil && keep && standardTime.MatchString(clock) {
			return clock, true
		} else if err == nil {
			return clockText(at), true
		}
	}
	return "", false
}

// Moment reads a row's cell as a date, a time or both, and writes it in the format. It drops nothing but a midnight.
func (t *Table) Moment(row Row, column, format string) (string, error) {
	cell, err := row.Text(column)
	if err != nil {
		return "", err
	}
	refuse := func(why, next string) (string, error) { return "", refuseCell(column, cell, why).Next("%s", next) }
	text := cell
	if serialSyntax.MatchString(cell) && format != timeFormat { // five digits are 1927 to 2173; fewer are more likely a year
		if t.dateSystem == 0 {
			return refuse("is ambiguous: it may count days from 1900 or from 1904", "If it is a spreadsheet's date, give --date-system 1900, or 1904 for an old Mac's.")
		}
		days, _ := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64) // it has the syntax
		at, _ := fromSerial(days, t.dateSystem)
		text = at.Format(time.DateOnly) + " " + clockText(at)
	}
	day, clock, zone := splitMoment(text)
	if s := row.stored[column]; s != nil && s.isMoment && clock == "" && format != timeFormat {
		clock = "00:00"
	}
	if zone == "UTC" || zone == "GMT" {
		zone = "Z"
	} else if len(zone) == len("+0200") {
		zone = zone[:3] + ":" + zone[3:]
	}
	standard, valid := standardClock(clock, format == timeFormat || strings.Contains(cell, "T"+clock))
	if len(standard) == len("16:30") && (zone != "" || format == zonedFormat) {
		standard += ":00"
	}
	switch {
	case format == timeFormat && (!valid || day != ""):
		return refuse("is not a time of day", "Write it as in 16:30 or 4:30 PM.")
	case format == timeFormat:
		return standard + zone, nil
	}
	date, err := t.date(column, cell, day)
	day = date.Format(time.DateOnly)
	switch {
	case err != nil:
		return "", err
	case format == dateFormat && clock != "" && (!valid || strings.Trim(standard, "0:.") != ""):
		return refuse("has a time of day, which would be lost", "Leave only the date.")
	case format == dateFormat:
		return day, nil
	case !valid:
		return refuse("has no valid time of day", "Write it as in 2031-03-28 16:30.")
	case format == localFormat && zone != "":
		return refuse("has a time zone, which would be lost", "Write the local time alone.")
	case format == localFormat || zone != "":
		return day + "T" + standard + zone, nil
	case t.zone == nil:
		return refuse("is ambiguous: it has no time zone", "Name one, as in --time-zone Europe/Berlin.")
	}
	if zone = offsetAt(day+"T"+standard, t.zone); zone == "" {
		return refuse("comes twice or never in that time zone, as the clocks change", "Write its offset, as in 2031-10-26 02:30+02:00.")
	}
	return day + "T" + standard + zone, nil
}

// offsetAt returns the offset of a local time, or nothing unless it has exactly one.
func offsetAt(local string, zone *time.Location) (offset string) {
	wall, _ := time.Parse(time.RFC3339, local+"Z") // it was checked
	for _, near := range []time.Time{wall.AddDate(0, 0, -1), wall.AddDate(0, 0, 1)} {
		_, seconds := near.In(zone).Zone()
		at := wall.Add(-time.Duration(seconds) * time.Second).In(zone)
		if _, actual := at.Zone(); actual != seconds {
			continue
		}
		found := at.Format("Z07:00")
		if offset = cmp.Or(offset, found); offset != found {
			return ""
		}
	}
	return offset
}
