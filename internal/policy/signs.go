package policy

import (
	"cmp"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/policy/signs"
)

// signsOf returns a change as the heuristics read it.
func signsOf(c change.Change) signs.Request {
	_, host, _ := strings.Cut(c.Origin, "://")
	host, _, _ = strings.Cut(host, ":")
	var fields []signs.Field
	for _, f := range c.Fields {
		if f.In == change.InQuery || f.In == change.InBody || f.In == "" {
			fields = append(fields, signs.Field{Name: f.Name, Label: f.Label, Value: f.Value})
		}
	}
	return signs.NewRequest(cmp.Or(c.Override, c.Method), host, looseParts(c.Path), fields)
}

// LinkOf returns a GET as the heuristics read it. Some servers split a query at ; as well as &.
func LinkOf(r wire.Request) signs.Link {
	link, pairs := signs.Link{Asset: r.IsAsset()}, strings.TrimPrefix(r.URL.Query, "?")
	for segment := range strings.FieldsFuncSeq(wire.Unescape(r.URL.Path), func(r rune) bool { return r == '/' || r == '\\' }) {
		segment, parameters, _ := strings.Cut(segment, ";")
		link.Path, pairs = append(link.Path, segment), pairs+"&"+parameters
	}
	for pair := range strings.FieldsFuncSeq(strings.ReplaceAll(pairs, "+", " "), func(r rune) bool { return r == '&' || r == ';' }) {
		name, value, _ := strings.Cut(pair, "=")
		link.Query = append(link.Query, signs.Field{Name: wire.Unescape(name), Value: wire.Unescape(value)})
	}
	return link
}

func (a Act) input() signs.Input {
	page, _ := wire.ParseURL(a.Page) // a blank page has no path
	input := signs.Input{Label: a.Name, Text: a.Text, Autocomplete: a.Autocomplete, Path: looseParts(page.Path)}
	for _, control := range a.Form {
		if control.Line != "" {
			input.Form = append(input.Form, signs.Field{Label: control.Label, Value: control.Value})
		}
	}
	return input
}

func (a Act) consents() bool {
	page, _ := wire.ParseURL(a.Page) // a blank page asks nothing
	return signs.IsConsentButton(a.Name) && signsOf(wire.Request{Method: "GET", URL: page}.Change()).Consents()
}
