package wire

import (
	"maps"
	"mime"
	"net/http"
	"regexp"
	"strings"
)

// BatchedGets returns the requests inside a batch, if it has only GETs and nothing else that could mean anything.
// It knows the JSON of OData, Microsoft Graph and WordPress, and OData's multipart.
func (r Request) BatchedGets() (gets []Request, ok bool) {
	if r.Method != http.MethodPost || !strings.Contains(strings.ToLower(r.URL.Path), "batch") {
		return nil, false
	}
	addresses, ok := r.multipartGets()
	if !ok {
		addresses, ok = r.jsonGets()
	}
	for _, address := range addresses {
		u, err := Locate(r.URL.String(), address)
		if err != nil || u.Origin() != r.URL.Origin() {
			return nil, false
		}
		gets = append(gets, Request{Method: http.MethodGet, URL: u, Header: http.Header{}})
	}
	return gets, ok && len(gets) > 0
}

var batchMember = regexp.MustCompile(`^((?:requests|batch)?\[\d+\])\.(method|url|path|relative_url|id|name|dependsOn\[\d+\]|headers(?:\.(.+))?)$`)

func (r Request) jsonGets() (addresses []string, ok bool) {
	isGet, hasAddress := map[string]bool{}, map[string]bool{}
	for _, f := range r.body().fields() {
		parts := batchMember.FindStringSubmatch(f.Name)
		if parts == nil || IsOverride(parts[3]) {
			return nil, false
		}
		member := parts[1]
		isGet[member] = isGet[member] || parts[2] == "method"
		switch parts[2] {
		case "method":
			if !strings.EqualFold(f.Value, http.MethodGet) {
				return nil, false
			}
		case "url", "path", "relative_url":
			addresses, hasAddress[member] = append(addresses, f.Value), true
		}
	}
	return addresses, maps.Equal(isGet, hasAddress)
}

func (r Request) multipartGets() (addresses []string, ok bool) {
	kind, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if kind != "multipart/mixed" || r.Header.Get("Content-Encoding") != "" {
		return nil, false
	}
	delimiter := "--" + params["boundary"]
	body, ends := strings.CutSuffix(strings.TrimSpace(asText(r.Body)), delimiter+"--")
	parts := strings.Split(body, delimiter)
	for _, part := range parts[1:] {
		get := batchedGet.FindStringSubmatch(part)
		if get == nil || overrideHeader.MatchString(part) {
			return nil, false
		}
		addresses = append(addresses, get[1])
	}
	return addresses, ends && parts[0] == ""
}

var (
	// batchedGet matches a whole part: its headers, a GET's line and headers, and no body.
	batchedGet     = regexp.MustCompile(`^\r\n(?i:Content-Type): ?application/http\r\n(?:(?i:Content-Transfer-Encoding|Content-ID):[^\r\n]*\r\n)*\r\nGET (\S+) HTTP/1\.1\r\n(?:[\w-]+:[^\r\n]*\r\n)*(?:\r\n)*$`)
	overrideHeader = regexp.MustCompile(`(?im)^x-(http-)?method`)
)
