package suggest

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"interlock/internal/change"
	"interlock/internal/change/story"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
)

// A role is what the fields of one name, or of a pattern, must hold.
type role struct {
	name string
	// kind is kept, volatile or optional, which take no value, or else value, param, file or template.
	kind   word
	values []string
	layout string // of a date
	// orKept is set if the page gave it its value as another was entered, which may be left out.
	orKept bool
	// decides is set if it says what is to be done, and so must never vary.
	decides bool
}

func (r *role) spec() any {
	switch {
	case r.kind == "optional":
		return inline{pair(r.kind, true)}
	case r.values == nil:
		return r.kind
	case r.orKept && len(r.values) == 1:
		return inline{pair(r.kind, r.values[0]), pair("or", word("kept"))}
	case r.layout != "":
		return inline{pair(r.kind, word(r.values[0])), pair("as", r.layout)}
	case r.kind == "param" || r.kind == "file":
		return inline{pair(r.kind, word(r.values[0]))}
	case len(r.values) == 1:
		return inline{pair(r.kind, r.values[0])}
	}
	return inline{pair(r.kind, r.values)}
}

// byName groups a write's fields under the names that a policy knows them by. Of headers, only one that overrides the method matters.
func byName(fields []change.Field) (names []string, groups map[string][]change.Field) {
	groups = map[string][]change.Field{}
	for _, f := range fields {
		name := change.TokenMask.ReplaceAllString(f.Name, "*")
		if f.In == change.InHeader {
			if name = "header:" + name; !wire.IsOverride(f.Name) {
				continue
			}
		}
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], f)
	}
	return names, groups
}

// routeOf returns a write's method and path, with a parameter or a wildcard for each id that may vary.
func (o *Operation) routeOf(summary string) string {
	method, address := splitSummary(summary)
	address = o.withIDs(change.TokenMask.ReplaceAllString(relative(address, o.base), "*"), false)
	if o.variesByRecord() {
		segments := strings.Split(eachID(address, func(_, _ string) string { return "*" }), "/")
		for i, segment := range segments {
			if o.record != nil && story.Letters(wire.Unescape(segment)) == story.Letters(o.record.text) {
				segments[i] = "*"
			}
		}
		address = strings.Join(segments, "/")
	}
	return method + " " + address
}

var idInName = regexp.MustCompile(`([,:_-])\d+\b`)

func (o *Operation) draftRequest() error {
	o.request = o.routeOf(o.write.Write.Summary)
	names, groups := byName(o.write.Write.Fields)
	for _, name := range names {
		r := o.roleOf(groups[name])
		if r.name = name; r.kind == "kept" && !slices.ContainsFunc(groups[name], func(f change.Field) bool { return !policy.IsKept(f) }) {
			r.name = "*"
		} else if r.kind == "volatile" && o.variesByRecord() {
			r.name = idInName.ReplaceAllString(name, "$1*")
		}
		o.addRole(r)
	}
	for _, p := range o.params { // a box that was unticked sent nothing
		if p.fields != nil && groups[p.fields[0]] == nil && p.text == "false" {
			o.addRole(&role{name: p.fields[0], kind: "param", values: []string{p.name}})
		}
	}
	if o.variesByRecord() { // another record's form may send a box that the example's did not
		o.addRole(&role{name: "*", kind: "kept"})
	}
	return o.checkCarried()
}

func (o *Operation) addRole(r *role) {
	if !slices.ContainsFunc(o.fields, func(other *role) bool { return other.name == r.name }) {
		o.fields = append(o.fields, r)
	}
}

// isCommand reports whether a field says what is to be done. A revision may only sound as if it did, as lock_version does.
func isCommand(f change.Field) bool {
	return f.Button || f.Command && !f.Typed && !signs.IsRevisionName(f.Name) || wire.IsOverride(f.Name)
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func (o *Operation) isToken(f change.Field) bool {
	return f.Token || f.Masked || change.TokenMask.MatchString(f.Name+f.Value) || signs.IsAntiForgery(f.Name) || signs.IsPageState(f.Name) ||
		slices.Contains(o.write.Replay.Match.Names(), f.Name)
}

// roleOf guesses what the fields of one name are. What it cannot tell stays fixed, so that a wrong guess shows as drift.
func (o *Operation) roleOf(fields []change.Field) *role {
	f := fields[len(fields)-1]
	fixed := &role{kind: "value", decides: isCommand(f)}
	for _, f := range fields {
		fixed.values = append(fixed.values, f.Value)
	}
	if same := slices.Compact(slices.Clone(fixed.values)); len(same) == 1 {
		fixed.values = same
	}
	if i := slices.IndexFunc(o.params, func(p *param) bool { return slices.Contains(p.fields, f.Name) }); i >= 0 {
		return carrying(o.params[i], f)
	}
	varies, template := o.variesByRecord(), o.withMarks(f.Value)
	id := o.idParam(f.Value)
	switch fromForm := f.Typed || f.Hidden; {
	case id != nil && (signs.NamesRecord(f.Name) || signs.IsIdentifierName(f.Name) || !fromForm && f.Type == change.Number && isTelling(f.Value)):
		return &role{kind: "param", values: []string{id.name}}
	case o.isToken(f):
		return &role{kind: "volatile"}
	case fixed.decides && !o.hasValue(f.Value):
		return fixed
	case fromForm && !f.Changed && (!f.Hidden || varies && (f.Value == "" || hasDigit(f.Value) || !signs.IsSubjectName(f.Name)) || isMoment(f) || o.hasValue(f.Value) || strings.HasPrefix(f.Value, o.base+"/")):
		return &role{kind: "kept"}
	case template != f.Value && !o.hasValue(template) && !o.hasOptional(template) && (!varies || o.hasEntered(template)):
		return &role{kind: "template", values: []string{template}}
	case o.followsParam(f.Value), !f.Changed && (isMoment(f) || varies && hasDigit(f.Value)), o.hasValue(f.Value):
		return &role{kind: "volatile"}
	}
	fixed.orKept = f.Changed && !o.hasFixed
	return fixed
}

// carrying returns the role of a field that a parameter's control fills.
func carrying(p *param, f change.Field) *role {
	if f.Type == change.Binary {
		return &role{kind: "file", values: []string{p.name}}
	}
	return &role{kind: "param", values: []string{p.name}, layout: policy.DateLayout(p.text, f.Value)}
}

// checkCarried refuses a draft with a value that no field's role would hold the write to.
func (o *Operation) checkCarried() error {
	for _, p := range o.params {
		if !p.isID && p != o.record && !slices.ContainsFunc(o.fields, func(r *role) bool {
			return r.kind == "template" && strings.Contains(r.values[0], p.mark()) || (r.kind == "param" || r.kind == "file") && r.values[0] == p.name
		}) {
			return cannotSave("the page sends what was entered as %s in a form that could not be checked against an approval", p.name)
		}
	}
	return nil
}

func (o *Operation) hasOptional(template string) bool {
	return slices.ContainsFunc(o.params, func(p *param) bool {
		return strings.Contains(template, p.mark()) && slices.ContainsFunc(p.schema, func(e entry) bool { return e.key == word("required") })
	})
}

// hasEntered reports whether a template has a parameter that does more than name the record.
func (o *Operation) hasEntered(template string) bool {
	return slices.ContainsFunc(o.params, func(p *param) bool { return !p.isID && p != o.record && strings.Contains(template, p.mark()) })
}

// followsParam reports whether the page has made a value out of a parameter, as it does a slug out of a title.
func (o *Operation) followsParam(value string) bool {
	return slices.ContainsFunc(o.params, func(p *param) bool {
		return !p.isID && isTelling(story.Letters(p.text)) && strings.Contains(story.Letters(value), story.Letters(p.text))
	})
}

var moment = regexp.MustCompile(`^(1\d{9}(\d{3}|\.\d+)?|\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?)$`)

// isMoment reports whether a field is likely to differ from one load of its page to the next.
func isMoment(f change.Field) bool {
	return moment.MatchString(f.Value) || signs.IsUUID(f.Value) || f.Value != "" && signs.IsVolatileName(f.Name) || signs.IsRevisionName(f.Name)
}

// Loosen takes a rehearsal's differences as a second sample of the write, and reports whether it could account for all.
// A field that the page filled in otherwise may vary. One that carries a parameter, or says what is to be done, may not.
func (o *Operation) Loosen(differences []fault.Difference, rehearsed []change.Field) bool {
	_, groups := byName(rehearsed)
	for _, d := range differences {
		at := slices.IndexFunc(o.fields, func(r *role) bool { return r.name == d.Name })
		switch {
		case d.Kind == fault.OfForm:
			o.form = nil
		case d.Kind != fault.OfField || slices.ContainsFunc(groups[d.Name], isCommand) || at >= 0 && (o.fields[at].decides || slices.Contains([]word{"param", "file", "template"}, o.fields[at].kind)):
			return false
		case at >= 0:
			*o.fields[at] = role{name: d.Name, kind: "optional"}
		default:
			o.addRole(&role{name: d.Name, kind: "optional"})
		}
	}
	return len(differences) > 0
}
