package suggest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/core/effect"
)

// A replica is a page rebuilt from its views. It has their words and controls, and does only what the session saw it do.
type replica struct {
	parts []*part
	write *effect.Write
}

// A part is one line of a view.
type part struct {
	role, name, state string
	// event is a handler's name, and script what it runs.
	event, script string
}

var (
	viewLine   = regexp.MustCompile(`^[+ ]*(\w+) ("(?:[^"\\]|\\.)*")(.*)`)
	shownValue = regexp.MustCompile(` value=("(?:[^"\\]|\\.)*")`)
	optionList = regexp.MustCompile(` options=(\[.*\])`)
	quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

func decoded[T any](pattern *regexp.Regexp, text string) (value T) {
	if found := pattern.FindStringSubmatch(text); found != nil {
		_ = json.Unmarshal([]byte(found[len(found)-1]), &value) // what cannot be read is left out
	}
	return value
}

func (r *replica) see(view string) {
	for line := range strings.SplitSeq(view, "\n") {
		found := viewLine.FindStringSubmatch(line)
		if found == nil {
			continue
		}
		role, name := found[1], decoded[string](quotedText, found[2])
		if role == "row" || role == "header" {
			for _, cell := range quotedText.FindAllString(found[3], -1) {
				name += " " + decoded[string](quotedText, cell)
			}
		}
		if p := r.part(role, name); p.state == "" {
			p.state = found[3]
		}
	}
}

// part finds or adds one. Controls of one role and name become one, since a step could not tell them apart.
func (r *replica) part(role, name string) *part {
	if i := slices.IndexFunc(r.parts, func(p *part) bool { return p.role == role && p.name == name }); i >= 0 {
		return r.parts[i]
	}
	r.parts = append(r.parts, &part{role: role, name: name})
	return r.parts[len(r.parts)-1]
}

// answer makes the control of a step run a script when that step is done.
func (r *replica) answer(s step, script string) {
	p := r.part(s.on.Role, s.on.Name)
	switch p.event, p.script = "onchange", script; s.Kind {
	case "click":
		p.event, p.script = "onclick", script+"; return false"
	case "press":
		p.event, p.script = "onkeydown", "if (event.key == "+literal(s.Key)+") { "+script+"; return false }"
	}
}

// literal is text as a string in JavaScript and CEL.
func literal(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain data
	return strings.TrimSpace(text.String())
}

// escape keeps recorded text from being markup, or an action of the fixture's templates.
func escape(text string) string {
	return strings.NewReplacer("{", "&#123;", "\n", "&#10;", "\r", "&#13;").Replace(html.EscapeString(text))
}

// submit returns the script that makes the page's write again.
func (r *replica) submit(w effect.Write) string {
	r.write = &w
	method, address := requestOf(w)
	query := url.Values{}
	for _, f := range w.Fields {
		if f.In == change.InQuery {
			query.Add(f.Name, f.Value)
		}
	}
	address = literal(strings.TrimSuffix(address+"?"+query.Encode(), "?"))
	switch method {
	case "GET":
		return "location = " + address
	case "POST":
		return "form.setAttribute('action', " + address + "); HTMLFormElement.prototype.submit.call(form)"
	}
	return "fetch(" + address + ", {method: " + literal(method) + ", body: new URLSearchParams(new FormData(form))})"
}

// requestOf returns the method that is on the wire, whatever overrides it.
func requestOf(w effect.Write) (method, address string) {
	method, _, _ = strings.Cut(w.Summary, " ")
	_, address = splitSummary(w.Summary)
	return method, address
}

func (r *replica) html() []string {
	var fields []change.Field
	if r.write != nil {
		fields = slices.DeleteFunc(slices.Clone(r.write.Fields), func(f change.Field) bool { return f.In != change.InBody })
	}
	lines := []string{`<form method="post" onsubmit="return false"><script>const form = document.forms[0]</script>`}
	for _, p := range r.parts {
		var field change.Field
		if i := slices.IndexFunc(fields, func(f change.Field) bool { return f.Label == p.name && !f.Hidden && p.takesInput() }); i >= 0 {
			field = fields[i]
			fields = slices.Delete(fields, i, i+1)
		}
		lines = append(lines, p.html(field))
	}
	for _, f := range fields {
		lines = append(lines, fmt.Sprintf(`<input type="hidden" name="%s" value="%s">`, escape(f.Name), escape(f.Value)))
	}
	return append(lines, "</form>")
}

var inputTypes = map[string]string{"searchbox": "search", "spinbutton": "number", "checkbox": "checkbox", "radio": "radio", "slider": "range"}

func (p *part) takesInput() bool {
	return p.role == "textbox" || p.role == "combobox" || inputTypes[p.role] != ""
}

func (p *part) html(field change.Field) string {
	name, value := escape(p.name), escape(decoded[string](shownValue, p.state))
	attributes := ""
	if field.Name != "" {
		attributes = fmt.Sprintf(` name="%s"`, escape(field.Name))
	}
	if p.event != "" {
		attributes += fmt.Sprintf(` %s="%s"`, p.event, escape(p.script))
	}
	switch {
	case p.role == "heading":
		return "<h2>" + name + "</h2>"
	case p.role == "link":
		return fmt.Sprintf(`<p><a href="#"%s>%s</a></p>`, attributes, name)
	case p.role == "textbox" && strings.Contains(p.state, " type=password"):
		return fmt.Sprintf(`<p><input type="password" aria-label="%s"%s></p>`, name, attributes)
	case p.role == "textbox":
		return fmt.Sprintf(`<p><textarea aria-label="%s"%s>%s</textarea></p>`, name, attributes, value)
	case p.role == "combobox":
		return fmt.Sprintf(`<p><select aria-label="%s"%s>%s</select></p>`, name, attributes, p.options(field))
	case p.role == "checkbox" || p.role == "radio":
		if value = escape(cmp.Or(field.Value, "on")); slices.Contains(strings.Fields(p.state), "checked") {
			attributes += " checked"
		}
		fallthrough
	case inputTypes[p.role] != "":
		return fmt.Sprintf(`<p><input type="%s" aria-label="%s" value="%s"%s></p>`, inputTypes[p.role], name, value, attributes)
	case p.event == "" && slices.Contains([]string{"table", "grid", "treegrid", "list"}, p.role): // its ref is for extract
	case strings.Contains(p.state, "[ref=") || p.event != "":
		return fmt.Sprintf(`<p><button type="button" role="%s"%s>%s</button></p>`, escape(p.role), attributes, name)
	}
	return "<p>" + name + "</p>"
}

func (p *part) options(field change.Field) (markup string) {
	options := field.Options
	if options == nil {
		for _, label := range decoded[[]string](optionList, p.state) {
			options = append(options, change.Option{Value: label, Label: label})
		}
	}
	for _, o := range options {
		selected := ""
		if o.Label == decoded[string](shownValue, p.state) {
			selected = " selected"
		}
		markup += fmt.Sprintf(`<option value="%s"%s>%s</option>`, escape(o.Value), selected, escape(o.Label))
	}
	return markup
}
