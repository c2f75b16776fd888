package policy

import (
	"encoding/json"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/wire"
)

// An Addition is what an admin has added to a target while it runs: an origin, an asset origin, or a rule.
type Addition struct {
	Origin string `json:"origin,omitempty"`
	Asset  string `json:"asset,omitempty"`

	Match  string         `json:"match,omitempty"`
	Fields map[string]any `json:"fields,omitempty"`
	Then   string         `json:"then,omitempty" doc:"pass or drop"`
}

func (a Addition) String() string {
	switch fields, _ := json.Marshal(a.Fields); {
	case a.Origin != "":
		return "origin " + a.Origin
	case a.Asset != "":
		return "assets from " + a.Asset
	case a.Then == Pass.String() && len(a.Fields) > 0:
		return fmt.Sprintf("pass %s with %s", a.Match, fields)
	}
	return a.Then + " " + a.Match
}

type additions struct {
	origins, assets []origin
	rules           []*Rule // after the policy's own
}

func (t *Target) added() *additions {
	if t.session == nil {
		return &additions{}
	}
	return t.session.added.Load()
}

func (t *Target) extend(with *additions, id string, a Addition) error {
	at := place{source: &source{}}
	switch given := len(slices.DeleteFunc([]string{a.Origin, a.Asset, a.Match}, func(s string) bool { return s == "" })); {
	case given != 1:
		at.fail("give one of origin, asset and match")
	case a.Origin != "":
		with.origins = append(with.origins, parseOrigins(at, []string{a.Origin})...)
	case a.Asset != "":
		with.assets = append(with.assets, parseOrigins(at, []string{a.Asset})...)
	case a.Then != Drop.String() && (a.Then != Pass.String() || t.Strict()):
		at.fail("an added rule drops or, outside a profile, passes")
	default:
		rule := &Rule{Match: a.Match, Fields: a.Fields, Then: a.Then}
		rule.check(at, t, "added."+id)
		for name, op := range t.Operations {
			if rule.verdict == Pass && rule.matcher.overlaps(op.matcher) || rule.verdict == Drop && rule.matcher.path.overlaps(op.matcher.path) && len(a.Fields) == 0 {
				at.fail("that rule could also match the write of operation %q", name)
			}
		}
		if len(at.source.problems) == 0 {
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

// SetAdded replaces what has been added to a target that came from For. What no longer fits its policy is left out.
func (t *Target) SetAdded(all iter.Seq2[string, Addition]) {
	var with additions
	for id, a := range all {
		_ = t.extend(&with, id, a)
	}
	t.session.added.Store(&with)
}

// pageState names the fields in which a framework keeps a page's state, anew on each load.
var pageState = regexp.MustCompile(`^(__VIEWSTATE\w*|__EVENTVALIDATION|(javax|jakarta)\.faces\.ViewState)$`)

// RuleFor returns the narrowest rule that gives a request, and its like, a verdict. A pass rule keeps
// the values that no one typed, since those are what tell a preview from a save.
func RuleFor(summary string, fields []change.Field, then Verdict) Addition {
	method, rest, _ := strings.Cut(summary, " ")
	address := rest[strings.LastIndex(rest, " ")+1:]
	a := Addition{Match: method + " " + strings.NewReplacer("*", "%2A", "{", "%7B").Replace(address), Then: then.String()}
	if then != Pass {
		return a
	}
	a.Fields = map[string]any{}
	for _, f := range fields {
		typed := f.Label != "" && !f.Hidden && !f.Button || f.Masked || wire.IsAntiForgery(f.Name) || pageState.MatchString(f.Name)
		switch {
		case f.In == change.InHeader || strings.Contains(f.Name, "*") || wire.IsOverride(f.Name): // so such a request is never passed
		case typed:
			a.Fields[f.Name] = "any"
		default:
			a.Fields[f.Name] = map[string]any{"value": f.Value}
		}
	}
	return a
}
