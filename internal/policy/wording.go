package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"interlock/internal/change"
	"interlock/internal/wire"
)

// A wording is a request reduced to the words by which the prohibitions know it.
type wording struct {
	method, host string
	// path has each segment in lower case, with no punctuation or extension: Change-Password.php is changepassword.
	path []string
	// commands are the values of fields such as action, which say what one address is to do, spelt likewise.
	commands []string
	fields   []wordedField // only those with a value
}

// A wordedField's name and label are words in lower case: card[expMonth] is "card exp month".
type wordedField struct{ name, label, value string }

var (
	commandFields = []string{"action", "do", "op", "cmd", "command", "page", "method", "operation name", "commit", "intent"}
	extensions    = []string{"php", "json", "xml", "html", "asp", "aspx", "jsp", "do", "cgi"}
)

func wordingOf(c change.Change) wording {
	w := wording{method: cmp.Or(c.Override, c.Method)}
	_, w.host, _ = strings.Cut(c.Origin, "://")
	w.host, _, _ = strings.Cut(w.host, ":")
	for _, part := range looseParts(c.Path) {
		if dot := strings.LastIndex(part, "."); dot > 0 && slices.Contains(extensions, part[dot+1:]) {
			part = part[:dot]
		}
		w.path = append(w.path, joined(part))
	}
	for _, f := range c.Fields {
		value := strings.TrimSpace(f.Value)
		if f.In != change.InQuery && f.In != change.InBody && f.In != "" || value == "" || wire.IsAntiForgery(f.Name) {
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

// maxWorded is more of a name than any real one has.
const maxWorded = 200

func words(name string) string {
	var out strings.Builder
	var last rune
	for _, r := range name[:min(len(name), maxWorded)] {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			continues := unicode.IsLetter(last) && unicode.IsLetter(r) && (unicode.IsUpper(last) || !unicode.IsUpper(r)) || unicode.IsDigit(last) && unicode.IsDigit(r)
			if !continues && out.Len() > 0 {
				out.WriteByte(' ')
			}
			out.WriteRune(unicode.ToLower(r))
		}
		last = r
	}
	return out.String()
}

func joined(name string) string { return strings.ReplaceAll(words(name), " ", "") }

func (f wordedField) called(names wordTest) bool {
	return names.MatchString(f.name) || f.label != "" && names.MatchString(f.label)
}

// has reports whether some field is called by one of the names.
func (w wording) has(names wordTest) bool {
	return slices.ContainsFunc(w.fields, func(f wordedField) bool { return f.called(names) })
}

// holds reports whether some field with such a value is called by one of the names.
func (w wording) holds(names, value wordTest) bool {
	return slices.ContainsFunc(w.fields, func(f wordedField) bool { return f.called(names) && value.MatchString(f.value) })
}

// says reports whether a segment of the path, or a command, is one of these.
func (w wording) says(segments wordTest) bool {
	return slices.ContainsFunc(w.path, segments.MatchString) || slices.ContainsFunc(w.commands, segments.MatchString)
}

// endsIn is says for the last segment alone.
func (w wording) endsIn(segments wordTest) bool {
	return len(w.path) > 0 && segments.MatchString(w.path[len(w.path)-1]) || slices.ContainsFunc(w.commands, segments.MatchString)
}

func (w wording) isAt(domains ...string) bool { return isUnder(domains, w.host) }

func whole(alternatives string) *regexp.Regexp { return regexp.MustCompile(`^(` + alternatives + `)$`) }
