package broker

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

const (
	aliasPrefix = "alias-"
	// A shorter value, such as "true" or a user's name, is ordinary page text too.
	minScrubbed = 12
	// Some apps issue a new value with every response; only the latest are looked for in pages.
	scrubbedPerName = 4
)

type cookie struct{ name, value, alias, host string }

// AliasCookies replaces the values of secret cookies in a response's header.
// The attributes stay, so the browser still decides when each is sent.
func (b *Broker) AliasCookies(from wire.URL, header http.Header) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, line := range header["Set-Cookie"] {
		b.remember(from, line)
		pair, attributes, _ := strings.Cut(line, ";")
		name, value := splitCookie(pair)
		httpOnly := slices.ContainsFunc(strings.Split(attributes, ";"), func(attribute string) bool {
			key, _, _ := strings.Cut(attribute, "=")
			return strings.EqualFold(strings.TrimSpace(key), "HttpOnly")
		})
		if value != "" && (httpOnly || slices.Contains(b.declared, name)) {
			header["Set-Cookie"][i] = joinCookie(name, b.alias(cookie{name: name, value: value, host: from.Host})) + line[len(pair):]
		}
		b.keep(from, header["Set-Cookie"][i])
	}
}

func (b *Broker) alias(c cookie) string {
	recent := b.recent[c.name]
	if i := slices.IndexFunc(recent, func(known cookie) bool { return known.value == c.value && known.host == c.host }); i >= 0 {
		return recent[i].alias
	}
	c.alias = aliasPrefix + strings.ToLower(rand.Text())
	b.cookies[c.alias] = c
	if len(c.value) >= minScrubbed {
		b.recent[c.name], b.scrub = append(recent[max(0, len(recent)-scrubbedPerName+1):], c), nil
	}
	return c.alias
}

// splitCookie reads a pair as browsers do: with no "=", it is all value.
func splitCookie(pair string) (name, value string) {
	name, value, named := strings.Cut(pair, "=")
	if !named {
		name, value = "", name
	}
	return strings.TrimSpace(name), strings.TrimSpace(value)
}

func joinCookie(name, value string) string { return strings.TrimPrefix(name+"="+value, "=") }

// restoreCookies swaps an alias only under its own cookie's name, or as an anti-forgery
// token for the host that set it, which is how apps use a cookie that they also print in their forms.
func (b *Broker) restoreCookies(r wire.Request, cookieHeader []string) (wire.Request, error) {
	var pairs []string
	for pair := range strings.SplitSeq(strings.Join(cookieHeader, "; "), "; ") {
		name, value := splitCookie(pair)
		if c, known := b.cookies[value]; known && c.name == name {
			pair = joinCookie(name, c.value)
		}
		pairs = append(pairs, pair)
	}
	if len(cookieHeader) > 0 {
		r.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
	if len(b.cookies) == 0 {
		return r, nil
	}
	var edits []change.Edit
	searched := r
	if !strings.Contains(r.BodyText(), aliasPrefix) { // no need to parse it again
		searched.Body = nil
	}
	for _, f := range searched.Fields() {
		c, known := b.cookies[f.Value]
		if !known || c.host != r.URL.Host || !signs.IsAntiForgery(f.Name) {
			continue
		}
		if token := wire.Unescape(strings.Trim(c.value, `"`)); f.In == change.InHeader {
			r.Header.Set(f.Name, token)
		} else {
			edits = append(edits, change.Edit{Field: f.ID, Set: token})
		}
	}
	if edits == nil {
		return r, nil
	}
	return r.Edit(edits)
}
