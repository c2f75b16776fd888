// Package broker keeps secrets out of the sandbox. The page gets placeholders
// and aliases; the gate swaps them for the real values on the way out, and
// scrubs the real values from all that comes back. Nothing here is stored.
package broker

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/wire"
)

// A Broker holds one session's secrets.
type Broker struct {
	declared []string // cookies to alias even though scripts may read them

	mu      sync.Mutex
	secrets []*secret
	cookies map[string]cookie   // by alias
	recent  map[string][]cookie // by name, newest last
	scrub   *Scrubber           // nil when it must be rebuilt
}

type secret struct {
	value, placeholder string
	spent              bool
}

// New returns a broker that aliases HttpOnly cookies and the declared ones.
func New(declaredCookies []string) *Broker {
	return &Broker{declared: declaredCookies, cookies: map[string]cookie{}, recent: map[string][]cookie{}}
}

// Placeholder returns what to type into the page in place of a secret.
func (b *Broker) Placeholder(ctx context.Context, source string) (string, error) {
	value, err := Resolve(ctx, source)
	if err != nil {
		return "", err
	}
	// Short, and of every character class, to pass a page's own checks.
	s := &secret{value: value, placeholder: "Il0-" + rand.Text()[:16]}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.secrets = append(b.secrets, s)
	return s.placeholder, nil
}

// Carries reports whether a request holds a placeholder, in any encoding that we know.
func (b *Broker) Carries(r wire.Request) bool {
	b.mu.Lock()
	var placeholders []replacement
	for _, s := range b.secrets {
		placeholders = append(placeholders, replacement{s.placeholder, ""})
	}
	b.mu.Unlock()
	if len(placeholders) == 0 {
		return false
	}
	texts := []string{r.URL.String(), string(r.Body)}
	for _, values := range r.Header {
		texts = append(texts, values...)
	}
	text := strings.Join(texts, "\n")
	return newScrubber(placeholders).String(text) != text
}

// SignIn returns the login's request with its secrets in place. Each goes in
// once, as the whole value of one body field.
func (b *Broker) SignIn(r wire.Request) (wire.Request, error) {
	refusal := fault.New(fault.LoginFailed, "the login request does not carry the secret once, as typed, in one field").
		Next("The broker cannot sign in to a page that hashes, encodes or repeats the password.")
	fields := r.Fields()
	var edits []change.Edit
	b.mu.Lock()
	for _, s := range b.secrets {
		i := slices.IndexFunc(fields, func(f change.Field) bool { return f.In == change.InBody && f.Value == s.placeholder })
		if i >= 0 && !s.spent {
			s.spent, b.scrub = true, nil
			edits = append(edits, change.Edit{Field: fields[i].ID, Set: s.value})
		}
	}
	b.mu.Unlock()
	r, err := r.Edit(edits)
	if err != nil || len(edits) == 0 || b.Carries(r) {
		return wire.Request{}, refusal
	}
	return r, nil
}

// Unsent reports whether a secret was typed but never reached the login's request.
func (b *Broker) Unsent() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.secrets, func(s *secret) bool { return !s.spent })
}

// Scrubber returns a scrubber of every secret and recent cookie known now.
func (b *Broker) Scrubber() *Scrubber {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.scrub == nil {
		var all []replacement
		for _, s := range b.secrets {
			if s.spent {
				all = append(all, replacement{s.value, redacted})
			}
		}
		for _, cookies := range b.recent {
			for _, c := range cookies {
				all = append(all, replacement{wire.Unescape(strings.Trim(c.value, `"`)), c.alias})
			}
		}
		b.scrub = newScrubber(all)
	}
	return b.scrub
}
