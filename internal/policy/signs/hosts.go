package signs

import (
	"slices"
	"strings"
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

// IsTracker reports whether a host only collects visits.
func IsTracker(host string) bool { return isUnder(trackers, host) }

// IsPublicResolver reports whether a host answers DNS over HTTPS.
func IsPublicResolver(host string) bool { return isUnder(publicResolvers, host) }

var browserServices = []string{"clients2.google.com", "dl.google.com", "update.googleapis.com", "clientservices.googleapis.com", "gvt1.com"}

// IsBrowserService reports whether Chromium asks a host for updates or the time.
func IsBrowserService(host string) bool { return isUnder(browserServices, host) }
