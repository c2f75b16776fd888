package policy

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"interlock/internal/lib/glob"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

const headerPrefix = "header:"

// A matcher is a route and a set of fields. Rules and operations share it.
// The query and the body are matched together, since servers merge them.
type matcher struct {
	route
	fields []fieldRule // plain names before patterns
}

// parseMatcher reads the fields of an operation or, with a nil op, of a rule.
func parseMatcher(at place, r route, fields map[string]any, op *Operation) matcher {
	m := matcher{route: r}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		f := parseFieldRule(at.key(name), fields[name], op)
		f.name = name
		if strings.HasPrefix(name, headerPrefix) {
			f.name = headerPrefix + http.CanonicalHeaderKey(name[len(headerPrefix):])
		}
		f.optional = f.optional || f.isPattern() && f.admitsAny()
		if op != nil && wire.IsOverride(strings.TrimPrefix(name, headerPrefix)) && f.values == nil && !f.absent {
			at.key(name).fail("%q overrides the method, so it needs a fixed value, as in {value: patch}", name)
		}
		m.fields = append(m.fields, f)
	}
	slices.SortStableFunc(m.fields, func(a, b fieldRule) int {
		return cmp.Compare(a.breadth(), b.breadth())
	})
	return m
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
		return rule.name == name || glob.Match(rule.name, name) && !wire.IsOverride(bare) && isHeader == strings.HasPrefix(rule.name, headerPrefix)
	})
}

// group sorts fields under their rules. Headers that no rule names are left
// out, unless they override the method.
func (m matcher) group(fields []change.Field) (byRule [][]change.Field, extra []change.Field) {
	byRule = make([][]change.Field, len(m.fields))
	for _, f := range fields {
		if f.In == change.InContext {
			continue
		}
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
func (m matcher) differences(fields []change.Field, params Params) (found []fault.Difference) {
	byRule, extra := m.group(fields)
	for _, f := range extra {
		found = append(found, fault.Difference{Kind: fault.OfField, Name: fault.Clip(qualified(f), 60), Seen: fault.Quoted(change.ForAgent(f))})
	}
	for i, rule := range m.fields {
		if d, differs := rule.difference(byRule[i], params); differs {
			found = append(found, d)
		}
	}
	return found
}

// exactly is the strict match, for rules that allow: the route must match, with no extra fields.
func (m matcher) exactly(c change.Change) bool {
	return m.matches(c) && len(m.differences(c.Fields, nil)) == 0
}

// loosely is the broad match, for rules that restrict: extra fields and other spellings still match.
func (m matcher) loosely(c change.Change, parts []string) bool {
	sameMethod := c.Method == m.method || c.Override == m.method || c.Method == "HEAD" && m.method == "GET"
	if !sameMethod || !m.everywhere && looseOrigin(m.origin) != looseOrigin(c.Origin) {
		return false
	}
	// Tidying a path can take away the very segment that a pattern matches, as /orders/* does /orders/.
	if !m.path.loosely(parts) && (isTidy(c.Path, parts) || !m.path.exactly(c.Path)) {
		return false
	}
	return !slices.ContainsFunc(m.fields, func(rule fieldRule) bool {
		anyValue := rule.values == nil
		return (!anyValue || !rule.optional) && !slices.ContainsFunc(c.Fields, func(f change.Field) bool {
			return glob.Match(strings.ToLower(rule.name), strings.ToLower(qualified(f))) && (anyValue ||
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
		if i < 0 && !strings.HasPrefix(required.name, headerPrefix) || i >= 0 && m.fields[i].absent {
			return false
		}
		if i >= 0 && m.fields[i].values != nil && required.values != nil &&
			!slices.ContainsFunc(required.values, func(v string) bool { return slices.Contains(m.fields[i].values, v) }) {
			return false
		}
	}
	return true
}
