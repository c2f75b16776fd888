package broker

import (
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"

	"interlock/internal/change/wire"
)

func jarAddress(u wire.URL) *url.URL {
	return &url.URL{Scheme: u.Scheme, Host: u.Authority(), Path: u.Path}
}

// keep notes a cookie as the browser gets it. Its name and value go in as hex, since browsers accept more than net/http does.
func (b *Broker) keep(from wire.URL, line string) {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value := splitCookie(pair)
	if c, err := http.ParseSetCookie(hex.EncodeToString([]byte(name+"=")) + "=" + hex.EncodeToString([]byte(value)) + ";" + attributes); err == nil {
		b.jar.SetCookies(jarAddress(from), []*http.Cookie{c})
	}
}

// CookiesFor returns the Cookie header that the browser would send, less any cookies that scripts have set.
func (b *Broker) CookiesFor(to wire.URL) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	var pairs []string
	for _, c := range b.jar.Cookies(jarAddress(to)) {
		pair, _ := hex.DecodeString(c.Name + c.Value) // keep encoded them
		pairs = append(pairs, strings.TrimPrefix(string(pair), "="))
	}
	return pairs
}
