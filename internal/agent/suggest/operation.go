package suggest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
)

// An operation is a draft of one.
type operation struct {
	*write
	name, route    string
	params, fields mapping
	names          map[int]string    // each step's parameter
	ids            map[string]string // the path's, by value
}

var (
	number     = regexp.MustCompile(`^-?(0|[1-9]\d{0,14})$`)
	changeable = regexp.MustCompile(`^(\d{10,13}|\d{4}-\d\d-\d\d.*|[\w+/=.:-]*\d[\w+/=.:-]*)$`)
	notInName  = regexp.MustCompile(`[^a-z0-9]+`)
)

func slug(text, fallback string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "_"), "_")
	if name = name[:min(len(name), 40)]; name == "" || name[0] <= '9' {
		return fallback
	}
	return name
}

func unique(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

func (o *operation) addParam(wanted, kind string) string {
	name := unique(wanted, func(name string) bool {
		return slices.ContainsFunc(o.params, func(param entry) bool { return param.key == word(name) })
	})
	o.params = append(o.params, pair(word(name), inline{pair("type", word(kind))}))
	return name
}

func draftOperation(w *write, base string) *operation {
	o := &operation{write: w, names: map[int]string{}, ids: map[string]string{}}
	method, address, _ := splitSummary(w.Summary)
	address = relative(address, base)
	var words []string
	for segment := range strings.SplitSeq(pathOf(address), "/") {
		if !number.MatchString(segment) {
			words = append(words, segment)
		} else if o.ids[segment] == "" {
			o.ids[segment] = o.addParam("id", "integer")
		}
	}
	o.route, o.name = method+" "+o.withIDs(address), slug(method+" "+strings.Join(words, " "), "write")
	var seen []string
	for _, f := range w.Fields {
		name := f.Name
		if f.In == change.InHeader {
			if name = "header:" + name; !wire.IsOverride(f.Name) {
				continue
			}
		}
		if !slices.Contains(seen, name) {
			same := slices.DeleteFunc(slices.Clone(w.Fields), func(other change.Field) bool { return other.Name != f.Name })
			role, doubt := o.role(same)
			seen, o.fields = append(seen, name), append(o.fields, entry{name, role, doubt})
		}
	}
	return o
}

var numericPart = regexp.MustCompile(`[/=]\d+\b`)

// withIDs puts the path's parameters in place of their values.
func (o *operation) withIDs(address string) string {
	origin := strings.TrimSuffix(address, pathOf(address))
	return origin + numericPart.ReplaceAllStringFunc(pathOf(address), func(part string) string {
		if name := o.ids[part[1:]]; name != "" {
			return part[:1] + "{" + name + "}"
		}
		return part
	})
}

// role guesses what the fields of one name are. A doubt is a comment for the person who reviews it.
func (o *operation) role(fields []change.Field) (role any, doubt string) {
	f := fields[len(fields)-1]
	if i := o.enteredBy(f); i >= 0 {
		s, kind, key := o.steps[i], "string", word("param")
		switch {
		case s.Kind == "check":
			kind = "boolean"
		case s.Kind == "upload":
			key = "file"
		case number.MatchString(f.Value) && (f.Type == change.Number || s.on.Role == "spinbutton"):
			kind = "integer"
		}
		if o.names[i] == "" {
			o.names[i] = o.addParam(slug(s.on.Name, slug(f.Name, "value")), kind)
		}
		return inline{pair(key, word(o.names[i]))}, ""
	}
	switch {
	case wire.IsOverride(f.Name):
	case signs.IsAntiForgery(f.Name):
		return word("volatile"), ""
	case signs.IsRevisionName(f.Name):
		return word("revision"), ""
	case o.ids[f.Value] != "" && strings.HasSuffix(strings.ToLower(f.Name), "id"):
		return inline{pair("param", word(o.ids[f.Value]))}, ""
	case f.Masked || f.Private || f.Type == change.Binary && f.Value != "":
		return word("volatile"), "REVIEW: its value is not shown here"
	case len(f.Value) >= 10 && changeable.MatchString(f.Value):
		return word("volatile"), "REVIEW: it looked like a token or a time: " + fault.Quoted(f.Value)
	}
	values := make([]string, len(fields))
	for i, f := range fields {
		values[i] = f.Value
	}
	if values = slices.Compact(values); len(values) == 1 {
		return inline{pair("value", values[0])}, ""
	}
	return inline{pair("value", values)}, ""
}

// enteredBy returns the step that gave a field its value, or -1. Of two with one value, it is the one with its label.
func (o *operation) enteredBy(f change.Field) (found int) {
	found = -1
	value := strings.TrimSpace(strings.ReplaceAll(f.Value, "\r\n", "\n"))
	for i, s := range o.steps {
		labelled, gave := f.Label != "" && f.Label == s.on.Name, false
		switch s.Kind {
		case "fill", "type":
			gave = value != "" && value == strings.TrimSpace(s.Typed())
		case "select":
			gave = len(s.Values) == 1 && (s.Values[0] == f.Value || s.Values[0] == f.Option)
		case "check":
			gave = labelled && s.on.Role != "radio"
		case "upload":
			gave = len(s.Paths) == 1 && value != "" && (f.Type == change.Binary || f.Name == wire.BodyName)
		}
		// A short value in a field that the page labels otherwise, or hides, is chance.
		if gave && (labelled || found < 0 && (len(value) > 3 || f.Label == "" && !f.Hidden) && o.names[i] == "") {
			found = i
		}
	}
	return found
}

func (o *operation) stepEntry(i int, base string) entry {
	s := o.steps[i]
	var text, checked any = s.Typed(), s.Checked == nil || *s.Checked
	values, paths := s.Values, s.Paths
	if o.names[i] != "" {
		param := "{" + o.names[i] + "}"
		text, checked, values, paths = param, param, []string{param}, []string{param}
	}
	onElement := func(kind word, rest ...entry) entry {
		return item(append(inline{pair("kind", kind), pair("role", word(s.on.Role)), pair("name", s.on.Name)}, rest...))
	}
	switch isNamed := policy.IsStepRole(s.on.Role); {
	case s.Kind == "navigate":
		return item(inline{pair("kind", word("navigate")), pair("url", o.withIDs(relative(s.URL, base)))})
	case s.Kind == "wait":
		return item(inline{pair("kind", word("wait")), pair("text", s.Typed())})
	case s.Kind == "press" && !isNamed:
		return item(inline{pair("kind", word("press")), pair("key", s.Key)})
	case !isNamed:
	case s.Kind == "press":
		return onElement("press", pair("key", s.Key))
	case s.Kind == "click":
		return onElement("click")
	case s.Kind == "fill" || s.Kind == "type":
		return onElement("fill", pair("text", text))
	case s.Kind == "select":
		return onElement("select", pair("values", values))
	case s.Kind == "upload":
		return onElement("upload", pair("paths", paths))
	case s.Kind == "check":
		return onElement("check", pair("checked", checked))
	}
	return comment(fmt.Sprintf("REVIEW: the session did a %s on %q here, which no step can", s.Kind, s.on.Name))
}

func relative(address, base string) string {
	if path, under := strings.CutPrefix(address, base+"/"); under {
		return "/" + path
	}
	return address
}

var origin = regexp.MustCompile(`^https?://[^/]+`)

func pathOf(address string) string { return origin.ReplaceAllString(address, "") }
