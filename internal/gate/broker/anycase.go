package broker

import (
	"regexp"
	"slices"
	"strings"
)

// ScrubScreen is Scrubber's String, and also finds a password in another case, as a host with only capitals echoes it.
func (b *Broker) ScrubScreen(text string) string {
	text = b.Scrubber().String(text)
	b.mu.Lock()
	passwords := append(slices.Clone(b.typed), b.account.Password)
	for _, s := range b.secrets {
		if s.spent {
			passwords = append(passwords, s.value)
		}
	}
	b.mu.Unlock()
	slices.SortFunc(passwords, func(a, b string) int { return len(b) - len(a) })
	for _, password := range passwords {
		if password = strings.TrimSpace(password); password != "" && strings.Contains(strings.ToUpper(text), strings.ToUpper(password)) {
			pattern := regexp.MustCompile("(?i)" + redacted + "|" + regexp.QuoteMeta(strings.ToValidUTF8(password, "\ufffd")))
			text = pattern.ReplaceAllLiteralString(text, redacted)
		}
	}
	return text
}
