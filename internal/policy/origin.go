package policy

import (
	"errors"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"interlock/internal/change/wire"
)

// An origin is one entry of an allowlist.
type origin struct {
	scheme     string
	host       string
	port       string // "*" for any
	subdomains bool   // the names under host, and not host itself
}

func parseOrigins(at place, entries []string) []origin {
	var all []origin
	for i, entry := range entries {
		origins, err := parseOrigin(entry)
		if err != nil {
			at.index(i).fail("%q is not an origin: %v", entry, err)
		}
		all = append(all, origins...)
	}
	return all
}

var hostName = regexp.MustCompile(`^([a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])$`)

// parseOrigin reads an entry without a scheme as https, and on loopback as http too.
func parseOrigin(entry string) ([]origin, error) {
	scheme, rest, hasScheme := strings.Cut(strings.TrimSpace(entry), "://")
	if !hasScheme {
		scheme, rest = "https", scheme
	}
	rest, subdomains := strings.CutPrefix(strings.TrimSuffix(rest, "/"), "*.")
	rest, anyPort := strings.CutSuffix(rest, ":*")
	switch {
	case strings.ContainsAny(rest, `/\?#`):
		return nil, errors.New("it has a path; give only the scheme, host and port")
	case strings.Contains(rest, "*"):
		return nil, errors.New("* may stand only for all subdomains (*.example.com) or all ports (example.com:*)")
	}
	u, err := wire.ParseURL(scheme + "://" + rest)
	if err != nil {
		return nil, err
	}
	o := origin{scheme: u.Scheme, host: strings.TrimSuffix(u.Host, "."), port: u.Port, subdomains: subdomains}
	address, err := netip.ParseAddr(strings.Trim(o.host, "[]"))
	isAddress := err == nil
	suffix, _ := publicsuffix.PublicSuffix(o.host)
	switch {
	case !hostName.MatchString(o.host):
		return nil, errors.New("its host is not a name or an address")
	case anyPort && strings.Contains(rest[strings.LastIndex(rest, "]")+1:], ":"):
		return nil, errors.New("it has two ports")
	case subdomains && (isAddress || suffix == o.host && o.host != "localhost"):
		return nil, errors.New("a wildcard must be under a domain that one owner controls")
	case anyPort:
		o.port = "*"
	}
	if !hasScheme && (o.host == "localhost" || isAddress && address.IsLoopback()) {
		plain, err := parseOrigin("http://" + strings.TrimSpace(entry))
		return append(plain, o), err
	}
	return []origin{o}, nil
}

func (o origin) base() (string, bool) {
	return wire.URL{Scheme: o.scheme, Host: o.host, Port: o.port}.Origin(), !o.subdomains && o.port != "*"
}

func admits(origins []origin, u wire.URL) bool {
	host := strings.TrimSuffix(u.Host, ".")
	return slices.ContainsFunc(origins, func(o origin) bool {
		if o.scheme != u.Scheme || o.port != "*" && o.port != u.Port {
			return false
		}
		if o.subdomains {
			return strings.HasSuffix(host, "."+o.host)
		}
		return host == o.host
	})
}

// looseOrigin takes off the dot that a host may end with, as admits does.
func looseOrigin(origin string) string {
	return strings.TrimSuffix(strings.Replace(origin, ".:", ":", 1), ".")
}
