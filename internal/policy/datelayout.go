package policy

import (
	"regexp"
	"strings"
	"time"
)

var (
	layoutSyntax = regexp.MustCompile(`^(YYYY|MM?|DD?|[-./ ])+$`)
	goLayout     = strings.NewReplacer("YYYY", "2006", "MM", "01", "M", "1", "DD", "02", "D", "2")
)

// inLayout writes an ISO date as a layout such as DD.MM.YYYY does. Any other text stays as it is.
func inLayout(date, layout string) string {
	day, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return date
	}
	return day.Format(goLayout.Replace(layout))
}

// DateLayout returns the layout in which a page has sent an ISO date, or "" if there is none or it is ISO.
func DateLayout(date, sent string) string {
	for _, order := range []string{"DD.MM.YYYY", "MM.DD.YYYY", "YYYY.MM.DD", "D.M.YYYY", "M.D.YYYY"} {
		for _, mark := range []string{".", "/", "-", ""} {
			if layout := strings.ReplaceAll(order, ".", mark); sent != date && inLayout(date, layout) == sent {
				return layout
			}
		}
	}
	return ""
}
