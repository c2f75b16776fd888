package wire

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
)

// browserHeaders say nothing of what a write means. The digest still covers them.
var browserHeaders = []string{
	"Accept", "Accept-Encoding", "Accept-Language", "Cache-Control", "Content-Length", "Content-Type", "Cookie",
	"Origin", "Pragma", "Priority", "Referer", "Upgrade-Insecure-Requests", "User-Agent",
}

func (r Request) headerFields() []change.Field {
	var fields []change.Field
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		if slices.Contains(browserHeaders, name) || strings.HasPrefix(name, "Sec-") {
			continue
		}
		for _, value := range r.Header[name] {
			f := textField(name, value)
			f.Hidden, f.ReadOnly, f.Masked = true, true, name == "Authorization"
			fields = append(fields, f)
		}
	}
	return fields
}

// PHP reads ".method" and " method" as "_method".
var override = regexp.MustCompile(`(?i)^([_. ]method|_httpmethod|x[-_]http[-_]method([-_]override)?|x[-_]method[-_]override)$`)

// Anonymous returns the request without the headers that could say who makes it, or from which page.
func (r Request) Anonymous() Request {
	r.Header = r.Header.Clone()
	maps.DeleteFunc(r.Header, func(name string, _ []string) bool {
		plain := slices.Contains(browserHeaders, name) || strings.HasPrefix(name, "Sec-") || strings.HasPrefix(name, "If-") || name == "Range" || strings.HasPrefix(name, "Access-Control-")
		return !plain || name == "Referer" || name == "Cookie"
	})
	return r
}

// IsOverride reports whether servers read a field of this name as the request's method.
func IsOverride(name string) bool { return override.MatchString(name) }

// IsNavigation reports whether the answer would replace a page or frame.
// Browsers leave out Sec-Fetch-Mode on plain http.
func (r Request) IsNavigation() bool {
	if mode := r.Header.Get("Sec-Fetch-Mode"); mode != "" {
		return mode == "navigate"
	}
	return r.Header.Get("Upgrade-Insecure-Requests") != ""
}

// IsAsset reports whether the request is for an image, style sheet, script, font or the like.
func (r Request) IsAsset() bool {
	if dest := r.Header.Get("Sec-Fetch-Dest"); dest != "" {
		return dest != "empty" && !r.IsNavigation()
	}
	accept := r.Header.Get("Accept")
	return strings.HasPrefix(accept, "image/") || strings.HasPrefix(accept, "text/css")
}

// IsSafeMethod reports whether the method is one that should only read.
func (r Request) IsSafeMethod() bool {
	return r.Method == "GET" || r.Method == "HEAD" || r.Method == "OPTIONS"
}

// IsBeacon reports whether the request is a beacon, a link ping or a browser's report.
func (r Request) IsBeacon() bool {
	kind := r.Header.Get("Content-Type")
	return r.Method == "POST" && (r.Header.Get("Sec-Fetch-Mode") == "no-cors" ||
		kind == "text/ping" || kind == "application/csp-report" || kind == "application/reports+json")
}

// IsUpgrade reports whether the request would open a WebSocket.
func (r Request) IsUpgrade() bool { return r.Header.Get("Upgrade") != "" }
