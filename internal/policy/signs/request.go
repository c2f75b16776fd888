package signs

import (
	"regexp"
	"slices"
	"strings"
)

// A Request is a request or a form, reduced to the words by which the prohibitions know it.
type Request struct {
	method, host string
	// path has each segment in lower case, with no punctuation or extension: Change-Password.php is changepassword.
	path []string
	// commands are the values of fields such as action, which say what one address is to do, spelt likewise.
	commands []string
	fields   []wordedField
}

// A wordedField's name and label are words in lower case: card[expMonth] is "card exp month".
type wordedField struct{ name, label, value string }

var commandFields = []string{"action", "do", "op", "cmd", "command", "page", "method", "operation name", "commit", "intent"}

// NewRequest reads a request. Fields with no value say nothing, and are left out.
func NewRequest(method, host string, path []string, fields []Field) Request {
	w := Request{method: method, host: host}
	for _, segment := range path {
		w.path = append(w.path, joined(bare(segment)))
	}
	for _, f := range fields {
		value := strings.TrimSpace(f.Value)
		if value == "" || IsAntiForgery(f.Name) {
			continue
		}
		worded := wordedField{words(f.Name), words(f.Label), value}
		w.fields = append(w.fields, worded)
		if slices.Contains(commandFields, worded.name) {
			w.commands = append(w.commands, joined(value))
		}
	}
	return w
}

// An Input is text that is about to be entered in a field.
type Input struct {
	Label, Text, Autocomplete string
	// Path is the page's, and Form the other fields that it shows.
	Path []string
	Form []Field
}

// form is the page and its form as they would be with the text in. Unlike a request, it has the empty fields too.
func (a Input) form() Request {
	w := NewRequest("", "", a.Path, nil)
	w.fields = []wordedField{{label: words(a.Label), value: a.Text}}
	for _, f := range a.Form {
		w.fields = append(w.fields, wordedField{label: words(f.Label), value: f.Value})
	}
	return w
}

func (f wordedField) called(names wordTest) bool {
	return names.MatchString(f.name) || f.label != "" && names.MatchString(f.label)
}

// has reports whether some field is called by one of the names.
func (w Request) has(names wordTest) bool {
	return slices.ContainsFunc(w.fields, func(f wordedField) bool { return f.called(names) })
}

// holds reports whether some field with such a value is called by one of the names.
func (w Request) holds(names, value wordTest) bool {
	return slices.ContainsFunc(w.fields, func(f wordedField) bool { return f.called(names) && value.MatchString(f.value) })
}

// says reports whether a segment of the path, or a command, is one of these.
func (w Request) says(segments wordTest) bool {
	return slices.ContainsFunc(w.path, segments.MatchString) || slices.ContainsFunc(w.commands, segments.MatchString)
}

// endsIn is says for the last segment alone.
func (w Request) endsIn(segments wordTest) bool {
	return len(w.path) > 0 && segments.MatchString(w.path[len(w.path)-1]) || slices.ContainsFunc(w.commands, segments.MatchString)
}

func (w Request) isAt(domains ...string) bool { return isUnder(domains, w.host) }

func whole(alternatives string) *regexp.Regexp { return regexp.MustCompile(`^(` + alternatives + `)$`) }
