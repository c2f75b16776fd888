package gate

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
)

// A document is JSON that the page has loaded. A write to the same address is shown against it.
type document struct {
	address string // as pollKey gives it
	body    []byte
}

const maxDocuments, maxDocument = 24, 1 << 20

// keepDocument copies JSON as it passes to the page.
func (g *Gate) keepDocument(r wire.Request, a answer) answer {
	if a.err == nil && r.Method == http.MethodGet && a.status == http.StatusOK && strings.Contains(a.header.Get("Content-Type"), "json") {
		a.body = &copyingReader{Reader: a.body, done: func(body []byte) {
			kept := document{pollKey(r), body}
			g.mu.Lock()
			defer g.mu.Unlock()
			others := slices.DeleteFunc(g.documents, func(d document) bool { return d.address == kept.address })
			g.documents = slices.Concat(others[max(0, len(others)+1-maxDocuments):], []document{kept})
		}}
	}
	return a
}

// A copyingReader gives done all that was read, unless that is too much or breaks off.
type copyingReader struct {
	io.Reader
	copied []byte
	done   func([]byte)
}

func (c *copyingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if len(c.copied) <= maxDocument {
		c.copied = append(c.copied, p[:n]...)
	}
	if err == io.EOF && len(c.copied) <= maxDocument {
		c.done(c.copied)
	}
	return n, err
}

// Document returns the fields of the JSON that the page last loaded from an address, or nil.
func (g *Gate) Document(key string) []change.Field {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.documentAt(key)
}

func (g *Gate) documentAt(key string) []change.Field {
	if i := slices.IndexFunc(g.documents, func(d document) bool { return d.address == key }); i >= 0 {
		return wire.Request{Body: g.documents[i].body}.Fields()
	}
	return nil
}

// ForgetDocuments drops all that the page has loaded.
func (g *Gate) ForgetDocuments() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.documents = nil
}

// DocumentKey returns what Document takes for the address of a held write.
func (h *Held) DocumentKey() string { return pollKey(h.original) }

// replaceDocument makes a write that the app took what the next one to that address is shown against. The gate's mutex must be held.
func (g *Gate) replaceDocument(r wire.Request) {
	g.documents = slices.DeleteFunc(g.documents, func(d document) bool { return d.address == pollKey(r) && len(r.Body) > maxDocument })
	if i := slices.IndexFunc(g.documents, func(d document) bool { return d.address == pollKey(r) }); i >= 0 {
		g.documents[i].body = r.Body
	}
}

const maxAnswered = 1000

// isAsset matches the types that a browser keeps from one reading to the next.
var isAsset = regexp.MustCompile(`javascript|css|^image/|font`)

// noteReread keeps the browser that rereads from caching a page or its data, and counts what failed.
func (g *Gate) noteReread(ctx context.Context, r request, a answer) {
	if kind := a.header.Get("Content-Type"); a.err == nil && !strings.Contains(kind, "javascript") && !strings.Contains(kind, "css") {
		a.header.Set("Cache-Control", "no-store")
	}
	failed := a.err != nil || a.status >= http.StatusInternalServerError || a.status == http.StatusTooManyRequests
	g.mu.Lock()
	defer g.mu.Unlock()
	switch kind := a.header.Get("Content-Type"); {
	case failed && ctx.Err() == nil && !slices.Contains(g.failures, r.kind) && len(g.failures) < maxRefusals:
		g.failures = append(g.failures, r.kind)
	case !failed && !isAsset.MatchString(kind) && !slices.Contains(g.answered, r.kind) && len(g.answered) < maxAnswered:
		g.answered = append(g.answered, r.kind)
	}
}

// TakeFailures returns, in order, the kinds of request for a page or its data that have failed since the last call, and those that were answered.
func (g *Gate) TakeFailures() (failures, answered []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	failures, answered, g.failures, g.answered = g.failures, g.answered, nil, nil
	slices.Sort(failures)
	slices.Sort(answered)
	return failures, answered
}
