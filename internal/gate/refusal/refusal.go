// Package refusal finds, in an app's answer to a write, whether the app turned it down and what it said.
package refusal

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// A Reply is an app's answer, or the start of it.
type Reply struct {
	Status      int
	ContentType string
	Body        []byte
	// Posted are the write's fields, and Screen is the text of the page that it was made on.
	Posted []change.Field
	Screen string
}

// Of reports whether the app refused the write: by a 4xx, by returning its form with an error, or by an error in JSON.
// A 5xx is no refusal, since the write may have taken effect. Its words are returned all the same.
func Of(r Reply) (refused bool, words string) {
	var page htmlPage
	fields := wire.Request{Body: r.Body}.Fields()
	isJSON := len(fields) > 0 && fields[0].Name != wire.BodyName
	if isJSON {
		refused, words = inJSON(fields, r.Status >= http.StatusBadRequest)
	} else {
		page = readHTML(r.Body, r.ContentType)
		words = strings.Join(page.newErrors(r.Screen), " ")
		refused = words != "" && slices.ContainsFunc(r.Posted, func(f change.Field) bool { return f.In == change.InBody && page.controls[f.Name] })
	}
	if r.Status >= http.StatusBadRequest {
		return r.Status < http.StatusInternalServerError, cmp.Or(words, page.text)
	}
	if !refused {
		return false, ""
	}
	return true, words
}

func inJSON(fields []change.Field, failed bool) (refused bool, words string) {
	var said, beside []string
	for _, f := range fields {
		isText := f.Type == "" && strings.TrimSpace(f.Value) != ""
		switch {
		case signs.SaysFailure(f.Name, f.Value):
			refused = true
		case isText && signs.IsErrorMember(f.Name):
			if refused = true; !signs.IsErrorDetail(f.Name) {
				said = append(said, readHTML([]byte(f.Value), "text/html; charset=utf-8").text)
			}
		case isText && (signs.IsMessageMember(f.Name) || failed && strings.Contains(f.Value, " ")):
			beside = append(beside, readHTML([]byte(f.Value), "text/html; charset=utf-8").text)
		}
	}
	if said == nil {
		said = beside
	}
	return refused, strings.Join(said[:min(len(said), maxErrors)], " ")
}

const maxErrors = 6
