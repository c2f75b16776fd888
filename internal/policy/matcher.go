package policy

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/wire"
)

const headerPrefix = "header:"

// A matcher is a route and a set of fields. Rules and operations share it.
// The query and the body are matched together, since servers merge them.
type matcher struct {
	route
	fields []fieldRule // plain names before patterns
}

// A fieldRule with neither values nor param admits any value.
type fieldRule struct {
	name     string
	values   []string
	param    string
	optional bool
}

func (f fieldRule) isPattern() bool { return strings.Contains(f.name, "*") }

// parseMatcher reads the fields of an operation or, with a nil op, of a rule.
func parseMatcher(at place, r route, fields map[string]any, op *Operation) matcher {
	m := matcher{route: r}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		f := parseFieldRule(at.key(name), fields[name], op)
		if f.name = name; strings.HasPrefix(name, headerPrefix) {
			f.name = headerPrefix + http.CanonicalHeaderKey(name[len(headerPrefix):])
		}
		f.optional = f.optional || f.isPattern() && f.param == "" && f.values == nil
		m.fields = append(m.fields, f)
	}
	slices.SortStableFunc(m.fields, func(a, b fieldRule) int {
		return cmp.Compare(strings.Count(a.name, "*"), strings.Count(b.name, "*"))
	})
	return m
}

func parseFieldRule(at place, spec any, op *Operation) (f fieldRule) {
	if spec == "any" || spec == "volatile" {
		return fieldRule{optional: op == nil}
	}
	keys, _ := spec.(map[string]any)
	kinds := 0
	for key, value := range keys {
		valid := false
		switch key {
		case "value":
			f.values, valid = constants(at.key(key), value)
		case "param":
			f.param, _ = value.(string)
			if valid = true; op == nil || op.Params[f.param] == nil {
				at.key(key).fail("%q is not a parameter of the operation", f.param)
			}
		case "optional":
			f.optional, valid = value.(bool)
		}
		if key != "optional" {
			kinds++
		}
		if !valid {
			kinds = 2
		}
	}
	if len(keys) == 0 || kinds > 1 {
		at.fail("a field is any, volatile, {value: TEXT} or {param: NAME}; a mapping may add optional: true")
	}
	return f
}

func constants(at place, value any) ([]string, bool) {
	list, isList := value.([]any)
	if !isList {
		text, ok := at.text(value)
		return []string{text}, ok
	}
	texts := make([]string, len(list))
	for i, item := range list {
		var ok bool
		if texts[i], ok = at.index(i).text(item); !ok {
			return nil, false
		}
	}
	return texts, len(texts) > 0
}

func qualified(f change.Field) string {
	if f.In == change.InHeader {
		return headerPrefix + f.Name
	}
	return f.Name
}

// ruleFor returns the index of the rule that covers a name, or -1. A pattern
// never covers a method override.
func (m matcher) ruleFor(name string) int {
	bare, isHeader := strings.CutPrefix(name, headerPrefix)
	return slices.IndexFunc(m.fields, func(rule fieldRule) bool {
		return rule.name == name || glob(rule.name, name) && !wire.IsOverride(bare) && isHeader == strings.HasPrefix(rule.name, headerPrefix)
	})
}

// group sorts fields under their rules. Headers that no rule names are left
// out, unless they override the method.
func (m matcher) group(fields []change.Field) (byRule [][]change.Field, extra []change.Field) {
	byRule = make([][]change.Field, len(m.fields))
	for _, f := range fields {
		posesAsHeader := f.In != change.InHeader && strings.HasPrefix(f.Name, headerPrefix)
		if i := m.ruleFor(qualified(f)); i >= 0 && !posesAsHeader {
			byRule[i] = append(byRule[i], f)
		} else if f.In != change.InHeader || wire.IsOverride(f.Name) {
			extra = append(extra, f)
		}
	}
	return byRule, extra
}

// differences lists how the fields depart from the closed set.
func (m matcher) differences(fields []change.Field, params Params) (found []string) {
	byRule, extra := m.group(fields)
	for _, f := range extra {
		found = append(found, fmt.Sprintf("%q is not declared", fault.Clip(qualified(f), 60)))
	}
	for i, rule := range m.fields {
		var want []any
		for _, value := range rule.values {
			want = append(want, constant(value))
		}
		if rule.param != "" {
			want = listOf(params[rule.param])
		}
		got := byRule[i]
		switch {
		case len(got) == 0 && (rule.optional || rule.param != "" && (len(want) == 0 || want[0] == false)):
		case len(got) == 0:
			found = append(found, fmt.Sprintf("%q is missing", rule.name))
		case (rule.values != nil || rule.param != "") && !carries(got, want):
			found = append(found, fmt.Sprintf("%q should be %s but is %s", rule.name, quoteAll(want), quoteAll(valuesOf(got))))
		}
	}
	return found
}

// carries reports whether the fields hold the wanted values in order. One
// value may be repeated, as when the query and the body both give it.
func carries(got []change.Field, want []any) bool {
	// Rails sends a hidden "off" before each checkbox, and reads the last.
	if len(got) == 2 && len(want) == 1 && want[0] == true && sameValue(got[0], false) {
		got = got[1:]
	}
	if len(want) == 1 {
		return !slices.ContainsFunc(got, func(f change.Field) bool { return !sameValue(f, want[0]) })
	}
	return slices.EqualFunc(got, want, sameValue)
}

func valuesOf(fields []change.Field) (values []any) {
	for _, f := range fields {
		values = append(values, f.ForAgent())
	}
	return values
}

func quoteAll(values []any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprintf("%q", fault.Clip(textOf(value), 80))
	}
	return cmp.Or(strings.Join(texts, ", "), "absent")
}

// exactly is the match that grants: the route, and the fields as a closed set.
func (m matcher) exactly(c change.Change) bool {
	return m.matches(c) && len(m.differences(c.Fields, nil)) == 0
}

// loosely is the match that withholds: no added field or respelling escapes it.
func (m matcher) loosely(c change.Change) bool {
	sameMethod := c.Method == m.method || c.Override == m.method || c.Method == "HEAD" && m.method == "GET"
	if !sameMethod || !m.everywhere && m.origin != c.Origin || !m.path.loosely(c.Path) {
		return false
	}
	return !slices.ContainsFunc(m.fields, func(rule fieldRule) bool {
		anyValue := rule.values == nil
		return (!anyValue || !rule.optional) && !slices.ContainsFunc(c.Fields, func(f change.Field) bool {
			return glob(strings.ToLower(rule.name), strings.ToLower(qualified(f))) && (anyValue ||
				slices.ContainsFunc(rule.values, func(v string) bool { return strings.EqualFold(v, strings.TrimSpace(f.Value)) }))
		})
	})
}

// overlaps reports whether one request could match both closed sets. It errs towards true.
func (m matcher) overlaps(other matcher) bool {
	overridden := func(m matcher) bool {
		return slices.ContainsFunc(m.fields, func(f fieldRule) bool { return wire.IsOverride(strings.TrimPrefix(f.name, headerPrefix)) })
	}
	sameMethod := m.method == other.method || overridden(m) && overridden(other)
	return sameMethod && m.path.overlaps(other.path) && m.admitsRequiredOf(other) && other.admitsRequiredOf(m)
}

func (m matcher) admitsRequiredOf(other matcher) bool {
	for _, required := range other.fields {
		if required.optional || required.isPattern() {
			continue
		}
		i := m.ruleFor(required.name)
		if i < 0 && !strings.HasPrefix(required.name, headerPrefix) {
			return false
		}
		if i >= 0 && m.fields[i].values != nil && required.values != nil &&
			!slices.ContainsFunc(required.values, func(v string) bool { return slices.Contains(m.fields[i].values, v) }) {
			return false
		}
	}
	return true
}
