package policy

import (
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/idna"
)

// formats are the values of a parameter's `format`, each with its check and an example.
var formats = map[string]struct {
	fits    func(string) bool
	example string
}{
	"date":            {isMoment(`\d{4}-\d\d-\d\d`, time.DateOnly), "2031-03-28"},
	"time":            {isMoment(`\d\d:\d\d`+secondsSyntax+`?`+zoneSyntax+`?`, "15:04", time.TimeOnly, "15:04:05Z07:00"), "16:30"},
	"date-time":       {isMoment(`.{10}T\d\d:\d\d`+secondsSyntax+zoneSyntax, time.RFC3339), "2031-03-28T16:30:00+02:00"},
	"date-time-local": {isMoment(`.{10}T\d\d:\d\d`+secondsSyntax+`?`, "2006-01-02T15:04", "2006-01-02T15:04:05"), "2031-03-28T16:30"},
	"duration":        {isDuration, "P1DT12H"},
	"email":           {isEmail, "name@example.com"},
	"hostname":        {isHostname, "shop.example.com"},
	"ipv4":            {func(s string) bool { return parseAddress(s).Is4() }, "192.0.2.1"},
	"ipv6":            {func(s string) bool { return parseAddress(s).Is6() }, "2001:db8::1"},
	"uri":             {func(s string) bool { return isURIReference(s) && uriScheme.MatchString(s) }, "https://example.com/a"},
	"uri-reference":   {isURIReference, "/orders/7"},
	"uuid":            {regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString, "3e4666bf-d5e5-4aa7-b8ce-cefe41c7568a"},
}

const (
	secondsSyntax = `(:\d\d(\.\d+)?)`
	zoneSyntax    = `(Z|[+-]([01]\d|2[0-3]):[0-5]\d)`
)

var (
	durationSyntax = regexp.MustCompile(`^P(\d+W|(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+S)?)?)$`)
	hostnameSyntax = regexp.MustCompile(`^(?i)[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\.[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)*$`)
	uriCharacters  = regexp.MustCompile(`^([\w.~:/?#\[\]@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*$`)
	uriScheme      = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(//)?[^/]|^file:/`)
)

// isMoment checks the syntax too, since Go's parser takes an hour of one digit and a zone of 24.
func isMoment(syntax string, layouts ...string) func(string) bool {
	pattern := regexp.MustCompile("^" + syntax + "$")
	return func(text string) bool {
		return pattern.MatchString(text) && slices.ContainsFunc(layouts, func(layout string) bool {
			_, err := time.Parse(layout, text)
			return err == nil
		})
	}
}

func isDuration(text string) bool {
	return durationSyntax.MatchString(text) && text != "P" && !strings.HasSuffix(text, "T")
}

func isEmail(text string) bool {
	parsed, err := mail.ParseAddress(text)
	if err != nil || parsed.Address != text {
		return false
	}
	host, err := idna.Lookup.ToASCII(text[strings.LastIndex(text, "@")+1:])
	return err == nil && isHostname(host)
}

func isHostname(text string) bool { return len(text) <= 253 && hostnameSyntax.MatchString(text) }

// parseAddress returns the zero address for text that is none.
func parseAddress(text string) netip.Addr {
	if address, err := netip.ParseAddr(text); err == nil && address.Zone() == "" {
		return address
	}
	return netip.Addr{}
}

func isURIReference(text string) bool {
	_, err := url.Parse(text)
	return err == nil && uriCharacters.MatchString(text)
}
