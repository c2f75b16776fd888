// Package broker keeps secrets out of the sandbox. The page gets placeholders
// and aliases; the gate swaps them for the real values on the way out, and
// scrubs the real values from all that comes back. Nothing here is stored.
package broker

import (
	"crypto/tls"
	"errors"
	"maps"
	"net/http/cookiejar"
	"slices"
	"strings"
	"sync"

	"interlock/internal/change/wire"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
)

// A Broker holds one session's secrets.
type Broker struct {
	declared   []string // cookies to alias even though scripts may read them
	tokenNames []string
	// Page has the tokens that the page keeps to itself.
	Page PageTokens

	mu        sync.Mutex
	forgotten bool
	values
}

// values is all that Forget drops.
type values struct {
	secrets     []*secret
	account     account
	certificate *tls.Certificate
	cookies     map[string]cookie   // by alias
	recent      map[string][]cookie // by name, newest last
	jar         *cookiejar.Jar      // every cookie that was set, for requests that the browser does not make
	tokens      map[string]token    // by alias
	issued      map[issuer][]token  // the login's, then the latest
	carriers    map[issuer]carrier  // how the page last sent each
	typed       []string            // by a person
	private     []string            // likewise, but not into a credential's field
	set         map[string]setCookie
	owed        []setCookie
	scrub       *Scrubber // nil when it must be rebuilt
}

func noValues() values {
	jar, _ := cookiejar.New(nil) // it never fails
	return values{
		cookies: map[string]cookie{}, recent: map[string][]cookie{}, jar: jar, set: map[string]setCookie{},
		tokens: map[string]token{}, issued: map[issuer][]token{}, carriers: map[issuer]carrier{},
	}
}

// New returns a broker that aliases HttpOnly cookies, and the cookies and tokens that the target declares.
func New(target *policy.Target) *Broker {
	b := &Broker{declared: target.Cookies, values: noValues()}
	if target.Login != nil {
		b.tokenNames = target.Login.Tokens
	}
	return b
}

// Forget drops every value, for good. No alias means anything after it.
func (b *Broker) Forget() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.forgotten, b.values = true, noValues()
}

var errForgotten = errors.New("the session's credentials have been revoked")

// Restore returns the request as the target must get it.
func (b *Broker) Restore(r wire.Request, cookieHeader []string) (wire.Request, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.forgotten {
		return wire.Request{}, errForgotten
	}
	r.Header = r.Header.Clone()
	b.restoreTokens(r)
	if b.account.basic != "" && b.account.origin == r.URL.Origin() {
		r.Header.Set("Authorization", "Basic "+b.account.basic)
	}
	return b.restoreCookies(r, cookieHeader)
}

// Scrubber returns a scrubber of every secret, and every recent cookie and token, known now.
func (b *Broker) Scrubber() *Scrubber {
	//without:scrubbing return ScrubberOf()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.scrub == nil {
		all := []replacement{{b.account.Password, redacted}, {b.account.basic, redacted}}
		for _, s := range b.secrets {
			if s.spent {
				all = append(all, replacement{s.value, redacted})
			}
		}
		for _, typed := range b.typed {
			all = append(all, replacement{typed, redacted})
		}
		for _, cookies := range b.recent {
			for _, c := range cookies {
				all = append(all, replacement{wire.Unescape(strings.Trim(c.value, `"`)), c.alias})
			}
		}
		for _, tokens := range b.issued {
			for _, t := range tokens {
				if len(t.value) >= minScrubbed {
					all = append(all, replacement{t.value, t.alias})
				}
			}
		}
		b.scrub = newScrubber(all)
		b.scrub.maskPrivate = maskPrivate(b.private)
	}
	return b.scrub
}

// Redact returns text as an agent or the log may have it: with no secret, none of the page's tokens, and no card number.
func (b *Broker) Redact(text string) string {
	return signs.MaskCards(signs.Field{Value: b.Page.Mask(b.Scrubber().String(text))})
}

// RedactURL is Redact for an address, which may have tokens that no request has shown yet.
func (b *Broker) RedactURL(address string) string {
	return b.Page.MaskURL(b.Scrubber().String(address))
}

// CopyFrom replaces all that the broker holds with what another does now, so that it serves a copy of that one's browser.
func (b *Broker) CopyFrom(other *Broker) {
	other.mu.Lock()
	copied := noValues()
	copied.account, copied.certificate = other.account, other.certificate
	copied.typed, copied.private, copied.secrets = slices.Clone(other.typed), other.private, slices.Clone(other.secrets)
	copied.cookies, copied.tokens, copied.carriers = maps.Clone(other.cookies), maps.Clone(other.tokens), maps.Clone(other.carriers)
	for name, cookies := range other.recent {
		copied.recent[name] = slices.Clone(cookies)
	}
	for by, tokens := range other.issued {
		copied.issued[by] = slices.Clone(tokens)
	}
	other.mu.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.forgotten {
		b.values = copied
	}
}
