package policy

import (
	"slices"
	"strings"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

func isDNSOverHTTPS(r wire.Request) bool {
	types := strings.ToLower(r.Header.Get("Accept") + r.Header.Get("Content-Type"))
	return strings.Contains(types, "application/dns-") || strings.Contains(types, "application/oblivious-dns-") ||
		slices.Equal(looseParts(r.URL.Path), []string{"dns-query"}) || signs.IsPublicResolver(r.URL.Host)
}

// isBrowsersOwn reports whether full Chromium made a request by itself, as it does whatever its flags say.
// No page can send that Sec-Fetch-Site. Plain http has none, but there every request of a page has Accept or is an upgrade.
func isBrowsersOwn(r wire.Request) bool {
	return r.Header.Get("Sec-Fetch-Site") == "none" && !r.IsNavigation() || r.Header["Accept"] == nil && !r.IsUpgrade() && signs.IsBrowserService(r.URL.Host)
}

// unwanted returns the verdict on what stays out though its origin may be admitted, or nil.
func (t *Target) unwanted(r wire.Request) *Decision {
	ip, isLiteral := wire.LiteralAddress(r.URL.Host)
	switch {
	case isLiteral && wire.IsForbidden(ip):
		return new(denied("address", fault.New(fault.DestinationDenied, "%s is a link-local, multicast or cloud metadata address", ip).Next("No policy admits one.")))
	case isDNSOverHTTPS(r):
		return new(dropped("dns-over-https", "a DNS query to %s was dropped", fault.Clip(r.URL.Origin(), 200)))
	case !signs.IsTracker(r.URL.Host) || slices.ContainsFunc(t.origins, func(o origin) bool { return !o.subdomains && admits([]origin{o}, r.URL) }):
		return nil
	case r.Header.Get("Sec-Fetch-Dest") == "document": // or the agent would not know why it is still on the same page
		return new(dropped("tracker", "%s is a tracker, and was not opened", fault.Clip(r.URL.Origin(), 200)))
	}
	return &Decision{Verdict: Drop, Rule: "tracker"}
}
