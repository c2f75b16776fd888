package policy

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// An Addition is what an admin has added to a target while it runs: an origin, an asset origin, a rule or a shape.
type Addition struct {
	Origin string `json:"origin,omitempty"`
	Asset  string `json:"asset,omitempty"`

	Match  string         `json:"match,omitempty"`
	Fields map[string]any `json:"fields,omitempty"`
	Then   string         `json:"then,omitempty" doc:"pass, hold or drop"`

	Shape *ShapeRule `json:"shape,omitempty"`
}

func (a Addition) String() string {
	switch fields, _ := json.Marshal(a.Fields); {
	case a.Shape != nil:
		return a.Shape.String()
	case a.Origin != "":
		return "origin " + a.Origin
	case a.Asset != "":
		return "assets from " + a.Asset
	case len(a.Fields) > 0:
		return fmt.Sprintf("%s %s with %s", a.Then, a.Match, fields)
	}
	return a.Then + " " + a.Match
}

type additions struct {
	origins, assets []origin
	rules, holds    []*Rule // after the policy's own, and in this order
	shapes          []ShapeRule
}

func (t *Target) extend(with *additions, id string, a Addition) error {
	at := place{source: &source{}}
	switch given := len(slices.DeleteFunc([]string{a.Origin, a.Asset, a.Match}, func(s string) bool { return s == "" })); {
	case a.Shape != nil:
		if a.Shape.check(at, t); len(at.source.problems) == 0 {
			with.shapes = append(with.shapes, *a.Shape)
		}
	case given != 1:
		at.fail("give one of origin, asset and match")
	case a.Origin != "":
		with.origins = append(with.origins, parseOrigins(at, []string{a.Origin})...)
	case a.Asset != "":
		with.assets = append(with.assets, parseOrigins(at, []string{a.Asset})...)
	case a.Then != Drop.String() && a.Then != Hold.String() && (a.Then != Pass.String() || t.Strict()):
		at.fail("an added rule holds, drops or, outside a profile, passes")
	default:
		rule := &Rule{Match: a.Match, Fields: a.Fields, Then: a.Then}
		rule.check(at, t, "added."+id)
		for name, op := range t.Operations {
			if rule.verdict == Pass && rule.matcher.overlaps(op.matcher) || rule.verdict == Drop && rule.matcher.path.overlaps(op.matcher.path) && len(a.Fields) == 0 {
				at.fail("that rule could also match the write of operation %q", name)
			}
		}
		if len(at.source.problems) == 0 && rule.verdict == Hold {
			with.holds = append(with.holds, rule)
		} else if len(at.source.problems) == 0 {
			with.rules = append(with.rules, rule)
		}
	}
	if problems := at.source.problems; len(problems) > 0 {
		return fault.New(fault.InvalidInput, "%s", problems[0].Message).Next("Nothing was added. Correct it, or say it in the policy.")
	}
	return nil
}

// CheckAddition returns a fault unless the target could take it.
func (t *Target) CheckAddition(a Addition) error { return t.extend(&additions{}, "", a) }

// With returns a copy of the target that has these additions. What no longer fits its policy is left out.
func (t *Target) With(all iter.Seq2[string, Addition]) *Target {
	extended := *t
	extended.added = additions{}
	for id, a := range all {
		_ = t.extend(&extended.added, id, a)
	}
	return &extended
}

var literal = strings.NewReplacer("*", "%2A", "{", "%7B")

// HoldRuleFor returns the rule that holds a GET, and the same for any other record. It reports
// false if that would hold the page that the GET came from too.
func (t *Target) HoldRuleFor(link, from wire.URL) (Addition, bool) {
	parts := strings.Split(literal.Replace(link.Path), "/")
	for i, part := range parts {
		if signs.IsRecordID(part) {
			parts[i] = "*"
		}
	}
	a := Addition{Match: "GET " + link.Origin() + strings.Join(parts, "/"), Fields: map[string]any{}, Then: Hold.String()}
	for _, f := range (wire.Request{URL: link}).Fields() {
		a.Fields[f.Name] = map[string]any{"optional": false}
		if signs.IsCommand(signs.Field{Name: f.Name, Value: f.Value}) {
			a.Fields[f.Name] = map[string]any{"value": f.Value}
		}
	}
	var with additions
	if t.extend(&with, "", a) != nil {
		return a, false
	}
	return a, !with.holds[0].matcher.loosely(wire.Request{Method: "GET", URL: from}.Change(), looseParts(from.Path))
}
