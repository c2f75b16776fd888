// Package wire turns an HTTP request into fields, and edited fields back into
// a request. It is pure. Every byte of the query and body shows in some field:
// a body that does not parse exactly is one field of text, or a size and hash.
package wire

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unsafe"

	"interlock/internal/change"
	"interlock/internal/policy/signs"
)

// A Request is an HTTP request held as bytes. Its body is never changed in place.
type Request struct {
	Method string
	URL    URL
	Header http.Header
	Body   []byte
}

// A document is a query or body that can be read as fields and changed.
// Indexes refer to the fields as first parsed, whatever is removed or added.
type document interface {
	fields() []change.Field
	set(index int, value string) error
	remove(index int) error
	add(name string, edit change.Edit) error
	encode() []byte
}

func (r Request) query() document { return parseForm(strings.TrimPrefix(r.URL.Query, "?")) }

type format int

const (
	opaqueFormat format = iota
	formFormat
	multipartFormat
	jsonFormat
)

// bodyFormat returns what the headers say that the body may be.
func (r Request) bodyFormat() (_ format, boundary string) {
	kind, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch {
	case r.Header.Get("Content-Encoding") != "":
	case kind == "application/x-www-form-urlencoded":
		return formFormat, ""
	case kind == "multipart/form-data":
		return multipartFormat, params["boundary"]
	case kind == "" || kind == "text/plain" || strings.HasSuffix(kind, "json"):
		return jsonFormat, ""
	}
	return opaqueFormat, ""
}

func (r Request) body() document {
	if doc, ok := r.parseFrames(); ok {
		return doc
	}
	switch format, boundary := r.bodyFormat(); format {
	case formFormat:
		return parseForm(asText(r.Body))
	case multipartFormat:
		if doc, ok := parseMultipart(r.Body, boundary); ok {
			return doc
		}
	case jsonFormat:
		if doc, ok := parseJSON(r.Body); ok {
			return doc
		}
	case opaqueFormat:
	}
	return &opaque{data: r.Body}
}

// Fields returns the query's, the body's and the application headers' fields.
func (r Request) Fields() []change.Field {
	var all []change.Field
	for _, part := range []struct {
		in     string
		fields []change.Field
	}{{change.InQuery, r.query().fields()}, {change.InBody, r.body().fields()}, {change.InHeader, r.headerFields()}} {
		for i, f := range part.fields {
			f.ID, f.In = fmt.Sprintf("%c%d", part.in[0], i+1), part.in
			all = append(all, f)
		}
	}
	return all
}

// Change describes the request.
func (r Request) Change() change.Change {
	c := change.Change{Kind: change.Request, Method: r.Method, Origin: r.URL.Origin(), Path: r.URL.Path, Query: r.URL.Query, IsMessage: r.IsMessage(), Fields: r.Fields()}
	var content []string
	for _, f := range c.Fields {
		if method := strings.ToUpper(strings.TrimSpace(f.Value)); IsOverride(f.Name) && method != r.Method && method != "" {
			c.Override = method
		}
		if !signs.IsAntiForgery(f.Name) && (f.In != change.InHeader || IsOverride(f.Name)) {
			content = append(content, f.Name, f.Value)
		}
	}
	c.Content = change.Hash(content...)

	exact := []string{r.Method, r.URL.String(), asText(r.Body)}
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		exact = append(exact, name, strings.Join(r.Header[name], "\n"))
	}
	c.Digest = change.Hash(exact...)
	return c
}

func describeBytes(data []byte) string {
	return fmt.Sprintf("%d bytes, SHA-256 %x", len(data), sha256.Sum256(data))
}

// asText shares a body's bytes, since each copy of one may cost 32 MiB.
func asText(body []byte) string { return unsafe.String(unsafe.SliceData(body), len(body)) }

// BodyText returns the body without copying it.
func (r Request) BodyText() string { return asText(r.Body) }

// HasJSON reports whether the body is read as JSON.
func (r Request) HasJSON() bool {
	format, _ := r.bodyFormat()
	return format == jsonFormat
}
