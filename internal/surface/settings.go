package surface

import (
	"cmp"
	"slices"
	"strings"
)

// BrowserSettings say how a browser presents itself to pages. What is unset is the host's, or the default.
type BrowserSettings struct {
	UserAgent, Language, TimeZone string
	Width, Height                 int
}

// UserAgent returns the default user agent, given the one that the browser was built with.
func UserAgent(builtIn string) string {
	return strings.Replace(builtIn, "HeadlessChrome/", "Chrome/", 1) + " Interlock"
}

// AcceptedLanguages lists a language with and without its region.
func AcceptedLanguages(tag string) string {
	tag = cmp.Or(tag, "en-US")
	base, _, _ := strings.Cut(tag, "-")
	return strings.Join(slices.Compact([]string{tag, base}), ",")
}
