package broker

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
)

const (
	tokenPrefix = "token-"
	// The login's token and the latest ones are looked for in pages.
	scrubbedPerIssuer = 8
)

// An issuer is a declared token's name, and the origin that gave it.
type issuer struct{ origin, name string }

type token struct {
	issuer
	value, alias string
}

// A carrier is a request header, and what comes before the token in it, such as "Bearer ".
type carrier struct{ header, scheme string }

func splitScheme(value string) (scheme, credential string) {
	at := strings.LastIndexByte(value, ' ') + 1
	return value[:at], value[at:]
}

// AliasTokens replaces the declared tokens in a response's header, and returns its body without them.
// A body that may be JSON is read whole first.
func (b *Broker) AliasTokens(from wire.URL, header http.Header, body io.Reader) (io.Reader, error) {
	var paths []string
	for _, name := range b.tokenNames {
		key, inHeader := strings.CutPrefix(name, "header:")
		if !inHeader {
			paths = append(paths, name)
			continue
		}
		values := header.Values(key)
		for i, value := range values {
			if scheme, credential := splitScheme(value); credential != "" {
				values[i] = scheme + b.aliasToken(issuer{from.Origin(), name}, credential)
			}
		}
	}
	kind, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if paths == nil || kind == "text/event-stream" || kind == "application/x-ndjson" {
		return body, nil
	}
	buffered := bufio.NewReader(body)
	if first, _ := buffered.Peek(1); !strings.HasSuffix(kind, "json") && string(first) != "{" { // some apps send JSON as text
		return buffered, nil
	}
	data, err := io.ReadAll(io.LimitReader(buffered, wire.MaxBody+1))
	if err != nil {
		return nil, err
	}
	if len(data) > wire.MaxBody {
		return nil, fmt.Errorf("it is JSON of more than %d MiB, too much to search for tokens", wire.MaxBody>>20)
	}
	reply := wire.Request{Body: bytes.TrimPrefix(data, []byte("\ufeff"))}
	var edits []change.Edit
	for _, f := range reply.Fields() {
		if f.Type == "" && f.Value != "" && slices.Contains(paths, f.Name) {
			edits = append(edits, change.Edit{Field: f.ID, Set: b.aliasToken(issuer{from.Origin(), f.Name}, f.Value)})
		}
	}
	if edits == nil {
		return bytes.NewReader(data), nil
	}
	header.Del("Content-Length")
	reply, err = reply.Edit(edits)
	return bytes.NewReader(reply.Body), err
}

func (b *Broker) aliasToken(by issuer, value string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	issued := b.issued[by]
	if _, isAlias := b.tokens[value]; isAlias { // the server has echoed what the page sent
		return value
	}
	if i := slices.IndexFunc(issued, func(known token) bool { return known.value == value }); i >= 0 {
		return issued[i].alias
	}
	if len(issued) == scrubbedPerIssuer {
		issued = slices.Delete(issued, 1, 2)
	}
	t := token{issuer: by, value: value, alias: tokenPrefix + strings.ToLower(rand.Text())}
	b.tokens[t.alias], b.issued[by], b.scrub = t, append(issued, t), nil
	return t.alias
}

// restoreTokens swaps an alias only in one of the app's own headers, and only for the origin that issued it.
func (b *Broker) restoreTokens(r wire.Request) {
	if len(b.tokens) == 0 {
		return
	}
	for _, f := range (wire.Request{Header: r.Header}).Fields() {
		scheme, alias := splitScheme(f.Value)
		if t, known := b.tokens[alias]; known && t.origin == r.URL.Origin() {
			r.Header.Set(f.Name, scheme+t.value)
			b.carriers[t.issuer] = carrier{f.Name, scheme}
		}
	}
}

// TokenHeaders returns the headers of a request that hold a token's alias.
func (b *Broker) TokenHeaders(of http.Header) http.Header {
	b.mu.Lock()
	defer b.mu.Unlock()
	header := http.Header{}
	for name := range of {
		if _, alias := splitScheme(of.Get(name)); b.tokens[alias].value != "" {
			header.Set(name, of.Get(name))
		}
	}
	return header
}

// LatestTokens returns headers with the aliases of the origin's latest tokens, each as the page last sent it.
// Failing that, a header's token goes back in that header, and the first JSON one as a bearer token.
func (b *Broker) LatestTokens(to wire.URL) http.Header {
	b.mu.Lock()
	defer b.mu.Unlock()
	header := http.Header{}
	for _, name := range b.tokenNames {
		by := issuer{to.Origin(), name}
		issued := b.issued[by]
		if len(issued) == 0 {
			continue
		}
		c, seen := b.carriers[by]
		if key, inHeader := strings.CutPrefix(name, "header:"); !seen && inHeader && !strings.EqualFold(key, "Authorization") {
			c = carrier{header: key}
		} else if !seen {
			c = carrier{"Authorization", "Bearer "}
		}
		if seen || header.Get(c.header) == "" {
			header.Set(c.header, c.scheme+issued[len(issued)-1].alias)
		}
	}
	return header
}

// Unissued lists the declared tokens that no response has had.
func (b *Broker) Unissued() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	names := slices.Clone(b.tokenNames)
	for by := range b.issued {
		names = slices.DeleteFunc(names, func(name string) bool { return name == by.name })
	}
	return names
}
