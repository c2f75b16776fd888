package session

import (
	"strings"

	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// redactLink masks the tokens in the address that ends a line of a view. The rest is what the page shows to anyone.
func (s *session) redactLink(line string) string {
	start, link, found := strings.Cut(line, ` url="`)
	end := strings.LastIndex(link, `"`)
	if !found || end < 0 {
		return line
	}
	return start + ` url="` + s.broker.RedactURL(link[:end]) + link[end:]
}

// withoutCards returns a view as the log may have it.
func withoutCards(view string) string {
	var masked strings.Builder
	for line := range strings.Lines(view) {
		label, _, _ := strings.Cut(line, "[ref=")
		masked.WriteString(signs.MaskCards(signs.Field{Label: label, Value: line}))
	}
	return masked.String()
}

// redacted returns an error as the log may have it.
func (s *session) redacted(err error) *fault.Error {
	if err == nil {
		return nil
	}
	return fault.From(err).Scrubbed(s.broker.Redact)
}

// shownPage is page as an agent or the log may have it.
func (s *session) shownPage() string { return fault.Clip(s.broker.RedactURL(s.page()), 2000) }
