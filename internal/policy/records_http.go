package policy

import (
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"interlock/internal/change/wire"
)

// An HTTPSource is a JSON endpoint.
type HTTPSource struct {
	URL  string `yaml:"url"`
	Rows string `yaml:"rows"` // the dotted path to the list of records
	Auth *Auth  `yaml:"auth"`
	// Headers are fixed and not secret, as one that chooses the API's version.
	Headers map[string]string `yaml:"headers" json:",omitempty"`
	// With Body or GraphQL, the query is a POST of JSON.
	Body    map[string]any `yaml:"body" json:",omitempty"`
	GraphQL *GraphQLQuery  `yaml:"graphql" json:",omitempty"`
	Missing string         `yaml:"missing" json:",omitempty"`
	Paging  *Paging        `yaml:"paging" json:",omitempty"`
}

// A GraphQLQuery takes parameters only in its variables.
type GraphQLQuery struct {
	Query     string         `yaml:"query"`
	Variables map[string]any `yaml:"variables" json:",omitempty"`
}

// Paging says how to ask for the next page, where a reply has no link to it. Page, Offset
// and Cursor name a parameter of the address or, in a POST, a dotted path in the body.
type Paging struct {
	Page   string `yaml:"page" json:",omitempty"`
	Offset string `yaml:"offset" json:",omitempty"`
	Cursor string `yaml:"cursor" json:",omitempty"`
	// From is the dotted path to the next cursor in a reply.
	From string `yaml:"from" json:",omitempty"`
	// None says that one reply has every record, whatever it looks like.
	None bool `yaml:"none" json:",omitempty"`
}

// An Auth is the readback's own credential: a password with User, by Scheme or
// else HTTP basic; the value of Header; or else a bearer token.
type Auth struct {
	User   string `yaml:"user"`
	Scheme string `yaml:"scheme" json:",omitempty"`
	Header string `yaml:"header"`
	Secret string `yaml:"secret"`
}

func (h *HTTPSource) check(at place, t *Target, op *Operation) {
	at.required("url", h.URL, "where the records can be read as JSON")
	op.checkTemplate(at.key("url"), h.URL)
	h.checkQuery(at, op)
	originWith := func(value string) string {
		if u, err := wire.Locate(t.Base(), placeholder.ReplaceAllString(h.URL, value)); err == nil {
			return u.Origin()
		}
		return ""
	}
	if origin := originWith("a"); origin == "" || origin != originWith("b") {
		at.key("url").fail("url must be an http or https address, or a path; a parameter may not choose its host")
	}
	for name, value := range h.Headers {
		switch header := at.key("headers").key(name); {
		case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) || wire.IsOverride(name):
			header.fail("this must be a header's name and value, and may not override the method")
		case strings.EqualFold(name, "Authorization") || strings.EqualFold(name, "Cookie"):
			header.fail("a credential does not belong in the policy; name where it is kept under auth")
		}
	}
	if h.Auth != nil {
		checkSecret(at.key("auth").key("secret"), h.Auth.Secret)
		if h.Auth.Scheme != "" && (h.Auth.User == "" || !slices.Contains([]string{"basic", "digest", "ntlm"}, h.Auth.Scheme)) {
			at.key("auth").key("scheme").fail("scheme must be basic, digest or ntlm, and needs user")
		}
		if h.Auth.Header != "" && (h.Auth.User != "" || !httpguts.ValidHeaderFieldName(h.Auth.Header)) {
			at.key("auth").key("header").fail("header must be a header's name, and cannot go with user")
		}
	}
}

func (h *HTTPSource) checkQuery(at place, op *Operation) {
	for _, text := range stringsIn(h.templates()) {
		op.checkTemplate(at, text)
	}
	method, _ := h.Body["method"].(string)
	query, _ := h.Body["query"].(string)
	switch {
	case h.Body != nil && h.GraphQL != nil:
		at.key("body").fail("give body or graphql, and not both")
	case h.GraphQL != nil && !onlyQueries(h.GraphQL.Query):
		at.key("graphql").key("query").fail("query must be a GraphQL document with no mutation or subscription")
	case placeholder.MatchString(method):
		at.key("body").key("method").fail("a parameter may not choose the method; name one that only reads")
	case strings.Contains(placeholder.ReplaceAllString(query, ""), "{"):
		at.key("body").key("query").fail("for GraphQL, write graphql: {query: …, variables: …} in place of body")
	}
	if !slices.Contains([]string{"", "error", "empty"}, h.Missing) {
		at.key("missing").fail("missing must be error, or empty if a 404 means no records")
	}
	if p := h.Paging; p != nil {
		ways := slices.DeleteFunc([]bool{p.Page != "", p.Offset != "", p.Cursor != "", p.None}, func(set bool) bool { return !set })
		if len(ways) != 1 || (p.Cursor == "") != (p.From == "") {
			at.key("paging").fail("paging is one of {page: NAME}, {offset: NAME}, {cursor: NAME, from: PATH} and {none: true}")
		}
	}
}

// templates is the part of the body that may hold parameters.
func (h *HTTPSource) templates() map[string]any {
	if h.GraphQL != nil {
		return h.GraphQL.Variables
	}
	return h.Body
}

func (h *HTTPSource) selection() string {
	return h.URL + " " + strings.Join(stringsIn(h.templates()), " ")
}

// BodyFor returns a fresh body with the parameters in it, or nil for a GET.
func (h *HTTPSource) BodyFor(params Params) map[string]any {
	filled := params.fillJSON(h.templates()).(map[string]any)
	switch {
	case h.GraphQL != nil:
		return map[string]any{"query": h.GraphQL.Query, "variables": filled}
	case h.Body != nil:
		return filled
	}
	return nil
}

// fillJSON copies a value with the parameters put into its strings. One that stands alone keeps its type.
func (p Params) fillJSON(template any) any {
	switch t := template.(type) {
	case string:
		if t != "" && placeholder.FindString(t) == t {
			return p[t[1:len(t)-1]]
		}
		return p.Fill(t)
	case []any:
		filled := make([]any, len(t))
		for i, item := range t {
			filled[i] = p.fillJSON(item)
		}
		return filled
	case map[string]any:
		filled := map[string]any{}
		for name, member := range t {
			filled[name] = p.fillJSON(member)
		}
		return filled
	}
	return template
}
