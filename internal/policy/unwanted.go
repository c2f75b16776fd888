package policy

import (
	"slices"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/wire"
)

// Each of these covers the names under it too. The trackers are hosts that only collect, and never those of a dashboard.
var (
	trackers = strings.Fields(`google-analytics.com googletagmanager.com googlesyndication.com googleadservices.com doubleclick.net
		connect.facebook.net bat.bing.com clarity.ms px.ads.linkedin.com snap.licdn.com analytics.tiktok.com static.ads-twitter.com
		static.hotjar.com script.hotjar.com cdn.segment.com api.segment.io api-js.mixpanel.com api2.amplitude.com edge.fullstory.com
		js.hs-analytics.net mc.yandex.ru scorecardresearch.com quantserve.com adnxs.com criteo.net`)
	publicResolvers = strings.Fields("dns.google cloudflare-dns.com dns.quad9.net doh.opendns.com dns.adguard-dns.com dns.nextdns.io")
)

func isUnder(domains []string, host string) bool {
	host = strings.TrimSuffix(host, ".")
	return slices.ContainsFunc(domains, func(domain string) bool {
		rest, found := strings.CutSuffix(host, domain)
		return found && (rest == "" || strings.HasSuffix(rest, "."))
	})
}

func isDNSOverHTTPS(r wire.Request) bool {
	types := strings.ToLower(r.Header.Get("Accept") + r.Header.Get("Content-Type"))
	return strings.Contains(types, "application/dns-") || strings.Contains(types, "application/oblivious-dns-") ||
		slices.Equal(looseParts(r.URL.Path), []string{"dns-query"}) || isUnder(publicResolvers, r.URL.Host)
}

// unwanted returns the verdict on what stays out though its origin may be admitted, or nil.
func (t *Target) unwanted(r wire.Request) *Decision {
	ip, isLiteral := wire.LiteralAddress(r.URL.Host)
	switch {
	case isLiteral && wire.IsForbidden(ip):
		return &Decision{Deny, "address", fault.New(fault.DestinationDenied, "%s is a link-local, multicast or cloud metadata address", ip).Next("No policy admits one.")}
	case isDNSOverHTTPS(r):
		return new(dropped("dns-over-https", "a DNS query to %s was dropped", fault.Clip(r.URL.Origin(), 200)))
	case !isUnder(trackers, r.URL.Host) || slices.ContainsFunc(t.origins, func(o origin) bool { return !o.subdomains && admits([]origin{o}, r.URL) }):
		return nil
	case r.Header.Get("Sec-Fetch-Dest") == "document": // or the agent would not know why it is still on the same page
		return new(dropped("tracker", "%s is a tracker, and was not opened", fault.Clip(r.URL.Origin(), 200)))
	}
	return &Decision{Verdict: Drop, Rule: "tracker"}
}
