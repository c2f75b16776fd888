package policy

import (
	"slices"
	"strings"

	"interlock/internal/change/wire"
)

// Mention reports whether one of the texts is a parameter's value.
func (p Params) Mention(texts []string) bool {
	for _, values := range p {
		for _, value := range listOf(values) {
			if text := textOf(value); text != "" && slices.Contains(texts, text) {
				return true
			}
		}
	}
	return false
}

// Concerns reports whether the page at path is one that the operation names, or lies under where it writes.
func (o *Operation) Concerns(path string, params Params) bool {
	parts := segments(path)
	if len(o.matcher.path) > 0 && o.matcher.path[0] != "" && parts[0] == o.matcher.path[0] {
		return true
	}
	return slices.ContainsFunc(o.Steps, func(step Step) bool {
		address, err := params.FillURL(step.URL)
		if err != nil || step.URL == "" {
			return false
		}
		page, _ := wire.Locate(o.matcher.origin, address) // one that is malformed has no path
		return strings.EqualFold(page.Path, path)
	})
}
