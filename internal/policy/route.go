package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/lib/glob"

	"interlock/internal/change"
	"interlock/internal/change/wire"
)

// Press is the method of a change that is a key, or a click. Its path is the app and that key.
const Press = "PRESS"

// A route is a method and a path pattern, as in "POST /orders/*".
type route struct {
	method     string
	origin     string // the target's first, unless the route names another
	everywhere bool   // it names none
	path       pathPattern
}

// A pathPattern is a path's segments. In one, * matches any text and {name}
// is a parameter; a last segment of ** matches all that is left.
type pathPattern []string

var (
	routeSyntax = regexp.MustCompile(`^\s*([A-Za-z]+)\s+((?i:https?)://[^/\s]+)?(/\S*)\s*$`)
	placeholder = regexp.MustCompile(`\{([A-Za-z_][A-Za-z0-9_]*)\}`)
	methods     = []string{"GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", Press}
)

// splitRoute returns the submatches of routeSyntax, or nil.
func splitRoute(at place, text string) []string {
	parts := routeSyntax.FindStringSubmatch(text)
	if parts == nil || !slices.Contains(methods, strings.ToUpper(parts[1])) {
		at.fail("%q must be a method and a path, as in POST /orders", text)
		return nil
	}
	return parts
}

// parseRoute allows the parameters of op, which may be nil, as path segments.
func parseRoute(t *Target, at place, text string, op *Operation) route {
	parts := splitRoute(at, text)
	if parts == nil {
		return route{}
	}
	r := route{method: strings.ToUpper(parts[1]), origin: strings.TrimSuffix(t.Base(), "/"), everywhere: parts[2] == "", path: parsePath(at, parts[3])}
	if u, err := wire.ParseURL(parts[2]); err == nil && t.Admits(u) {
		r.origin = u.Origin()
	} else if !r.everywhere {
		at.fail("%q is outside the target's origins", parts[2])
	}
	if r.method == Press {
		r.origin = ""
		if op == nil || len(r.path) != 2 || t.Apps[r.path[0]] == nil {
			at.fail("only an operation's request can be a key, and it names an app and the key, as in PRESS /psql/Enter")
		}
	}
	r.path.checkParams(at, op)
	return r
}

func (p pathPattern) checkParams(at place, op *Operation) {
	for _, segment := range p {
		if name, isParam := paramOf(segment); strings.Contains(segment, "{") && (!isParam || op == nil || op.Params[name] == nil) {
			at.fail("%s must be a whole path segment that names a parameter of the operation", segment)
		} else if isParam {
			op.checkTemplate(at, segment)
		}
	}
}

// holds reports whether the path matches exactly, with each parameter's value in its place.
func (p pathPattern) holds(escaped string, params Params) bool {
	parts := segments(escaped)
	for i, segment := range p[:min(len(p), len(parts))] {
		if name, isParam := paramOf(segment); isParam && parts[i] != textOf(params[name]) {
			return false
		}
	}
	return p.exactly(escaped)
}

func parsePath(at place, text string) pathPattern {
	if !strings.HasPrefix(text, "/") || strings.ContainsAny(text, "?#") {
		at.fail("%q must be a path that starts with / and has no query; name query values under fields", text)
		return nil
	}
	pattern := segments(text)
	for i, segment := range pattern {
		if strings.Contains(segment, "**") && (segment != "**" || i != len(pattern)-1) {
			at.fail("** may only be the last segment of a path")
		}
	}
	return pattern
}

func segments(escaped string) []string {
	parts := strings.Split(strings.TrimPrefix(escaped, "/"), "/")
	for i, part := range parts {
		parts[i] = wire.Unescape(part)
	}
	return parts
}

func paramOf(segment string) (string, bool) {
	if !strings.HasPrefix(segment, "{") || placeholder.FindString(segment) != segment {
		return "", false
	}
	return segment[1 : len(segment)-1], true
}

func asGlob(segment string) string {
	if _, isParam := paramOf(segment); isParam {
		return "*"
	}
	return segment
}

func (p pathPattern) match(parts []string, same func(pattern, part string) bool) bool {
	for i, segment := range p {
		if segment == "**" {
			return true
		}
		if i == len(parts) || !same(asGlob(segment), parts[i]) {
			return false
		}
	}
	return len(p) == len(parts)
}

// exactly is the strict match, for rules that allow. No wildcard covers a segment
// that a server might read as a way to another path.
func (p pathPattern) exactly(escaped string) bool {
	parts := segments(escaped)
	return p.match(parts, glob.Match) && !slices.ContainsFunc(parts, func(part string) bool {
		bare, _, _ := strings.Cut(part, ";")
		return slices.Contains(strings.FieldsFunc(bare, func(r rune) bool { return r == '/' || r == '\\' }), "..") ||
			!slices.Contains(p, "**") && strings.ContainsAny(part, `/\`)
	})
}

// looseParts undoes the other spellings that servers accept: case, escapes, extra slashes, ;parameters.
func looseParts(escaped string) []string {
	parts := strings.Split(strings.ToLower(strings.ReplaceAll(wire.Unescape(escaped), `\`, "/")), "/")
	for i, part := range parts {
		parts[i], _, _ = strings.Cut(part, ";")
	}
	return strings.FieldsFunc(path.Clean(strings.Join(parts, "/")), func(r rune) bool { return r == '/' })
}

// isTidy reports whether looseParts took nothing out of a path.
func isTidy(escaped string, parts []string) bool {
	length := len(parts)
	for _, part := range parts {
		length += len(part)
	}
	return length == len(escaped)
}

// loosely is the broad match, for rules that restrict. It takes a path's looseParts.
func (p pathPattern) loosely(parts []string) bool {
	if len(p) > 0 && p[len(p)-1] == "" {
		p = p[:len(p)-1]
	}
	return p.match(parts, func(pattern, part string) bool { return glob.Match(strings.ToLower(pattern), part) })
}

// overlaps errs towards true.
func (p pathPattern) overlaps(other pathPattern) bool {
	for i := range max(len(p), len(other)) {
		if i < len(p) && p[i] == "**" || i < len(other) && other[i] == "**" {
			return true
		}
		if i >= len(p) || i >= len(other) || !globsOverlap(asGlob(p[i]), asGlob(other[i])) {
			return false
		}
	}
	return true
}

func globsOverlap(a, b string) bool {
	return glob.Match(a, b) || glob.Match(b, a) || strings.Contains(a, "*") && strings.Contains(b, "*")
}

// matches reports whether the change goes to this route, by its own method or its override.
func (r route) matches(c change.Change) bool {
	return (c.Method == r.method || c.Override == r.method) && (r.origin == "" || r.origin == c.Origin) && r.path.exactly(c.Path)
}
