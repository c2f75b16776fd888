package policy

import (
	"regexp"
	"slices"

	"github.com/goccy/go-yaml"

	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// What a person can say of a shape.
const (
	// OnlyReads passes it.
	OnlyReads = "read"
	// AfterSave passes it once, straight after an approved write.
	AfterSave = "after_save"
	// AlwaysDrop drops it.
	AlwaysDrop = "drop"
)

// A ShapeRule is a person's word on one kind of request.
type ShapeRule struct {
	shape.Shape `yaml:",inline"`
	Then        string `json:"then" yaml:"then" enum:"read,after_save,drop"`
}

var shapeVerdicts = map[string]string{OnlyReads: "only reads", AfterSave: "is harmless after a save", AlwaysDrop: "is dropped"}

func (r ShapeRule) String() string { return r.Shape.String() + " " + shapeVerdicts[r.Then] }

var shapeRequest = regexp.MustCompile(`^[A-Z]+ https?://[^/*\s]+/\S*$`)

func (r ShapeRule) check(at place, t *Target) {
	switch {
	case !shapeRequest.MatchString(r.Request):
		at.key("request").fail("request is a method and a whole address, as in POST https://app.example.com/search")
	case shapeVerdicts[r.Then] == "":
		at.key("then").fail("then must be read, after_save or drop")
	case r.Then != AlwaysDrop && t.Strict():
		at.fail("no read is remembered under the profile %s", t.profile.name)
	}
	for name, values := range r.Fixed {
		if len(values) == 0 {
			at.key("fixed").key(name).fail("a fixed field needs a list of its values, as in [search]")
		}
	}
}

// The rules that go by a request's shape.
const (
	RuleRemembered = "remembered"
	RuleAfterSave  = "after-save"
	RuleDropped    = "remembered-drop"
	// RuleRound passes a likely read of an admin who is showing Interlock round.
	RuleRound = "showing-round"
)

// byShape gives a request that would be held the verdict that a person gave its shape, if they gave one to every member.
func (t *Target) byShape(c change.Change, samples shape.Samples, s Situation) Decision {
	all := func(verdicts ...string) bool {
		return !slices.ContainsFunc(samples, func(sample shape.Sample) bool {
			return !slices.ContainsFunc(slices.Concat(t.Shapes, t.added.shapes), func(rule ShapeRule) bool {
				//without:shapes return slices.Contains(verdicts, rule.Then)
				return slices.Contains(verdicts, rule.Then) && rule.Matches(sample)
			})
		})
	}
	switch {
	case len(t.Shapes)+len(t.added.shapes) == 0 || t.couldBeDeclared(c):
	case all(AlwaysDrop):
		d := dropped(RuleDropped, "%s was dropped, as a person said that such requests should be", fault.Clip(c.Summary(), 200))
		if !s.Entered && s.Mark == signs.Unmarked { // it is the page's own
			d.Fault = nil
		}
		return d
	case samples.HasCode():
	case all(OnlyReads):
		return Decision{Verdict: Pass, Rule: RuleRemembered}
	case s.AfterSave && all(OnlyReads, AfterSave):
		return Decision{Verdict: Pass, Rule: RuleAfterSave}
	}
	return Decision{}
}

func (t *Target) couldBeDeclared(c change.Change) bool {
	for _, op := range t.Operations {
		if op.Routes(c) && op.admitsSome(c) == nil {
			return true
		}
	}
	return false
}

// ShapesAsPolicy returns rules, by target, as a fragment of a policy file.
func ShapesAsPolicy(byTarget map[string][]ShapeRule) ([]byte, error) {
	targets := map[string]any{}
	for name, rules := range byTarget {
		targets[name] = map[string]any{"shapes": rules}
	}
	return yaml.MarshalWithOptions(map[string]any{"targets": targets}, yaml.IndentSequence(true))
}

// RemembersReads reports whether a person may have a shape of the target's pass from now on.
func (t *Target) RemembersReads() bool { return t.Surface == Browser && !t.Strict() }
