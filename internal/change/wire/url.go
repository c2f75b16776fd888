package wire

import (
	"errors"
	"net"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// A URL is an http or https address, normalised as a browser would.
type URL struct {
	Scheme string
	Host   string // lower case, ASCII, IPv6 in brackets
	Port   string // never empty
	Path   string // still percent-encoded
	Query  string // with its "?", if it has one
}

// Resolve returns ref as an absolute address, fragment included. Base may be empty.
func Resolve(base, ref string) (string, error) {
	u, err := whatwg.ParseRef(base, ref)
	if err != nil {
		return "", errors.New("it is not a valid URL")
	}
	return u.Href(false), nil
}

// ParseURL normalises an absolute address and drops its fragment.
func ParseURL(raw string) (URL, error) {
	u, err := whatwg.Parse(raw)
	switch {
	case err != nil:
		return URL{}, errors.New("it is not a valid URL")
	case defaultPort(u.Scheme()) == "":
		return URL{}, errors.New("only http and https addresses can be opened")
	case u.Username() != "" || u.Password() != "":
		return URL{}, errors.New("an address may not carry a user name or password")
	}
	parsed := URL{Scheme: u.Scheme(), Host: u.Hostname(), Port: u.Port(), Path: u.Pathname()}
	if parsed.Port == "" {
		parsed.Port = defaultPort(parsed.Scheme)
	}
	if _, query, found := strings.Cut(u.Href(true), "?"); found {
		parsed.Query = "?" + query
	}
	return parsed, nil
}

// Locate is ParseURL for an address that may be relative to base.
func Locate(base, ref string) (URL, error) {
	address, err := Resolve(base, ref)
	if err != nil {
		return URL{}, err
	}
	return ParseURL(address)
}

func defaultPort(scheme string) string {
	return map[string]string{"http": "80", "https": "443"}[scheme]
}

// Authority returns the host, and the port unless it is the scheme's own.
func (u URL) Authority() string {
	if u.Port == defaultPort(u.Scheme) {
		return u.Host
	}
	return u.Host + ":" + u.Port
}

// Address returns what to dial.
func (u URL) Address() string { return net.JoinHostPort(strings.Trim(u.Host, "[]"), u.Port) }

// Origin returns the scheme and authority.
func (u URL) Origin() string { return u.Scheme + "://" + u.Authority() }

func (u URL) String() string { return u.Origin() + u.Path + u.Query }
