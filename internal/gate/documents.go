package gate

import (
	"io"
	"net/http"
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
