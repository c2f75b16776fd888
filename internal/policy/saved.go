package policy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/goccy/go-yaml"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

// CheckSaving returns a fault unless the target may have operations beside its policy's.
func (t *Target) CheckSaving() error {
	switch {
	case t.Strict():
		return fault.New(fault.LevelDenied, "no operation is saved under a profile").Next("Declare it in the policy.")
	case t.Surface != Browser || t.Level < Write:
		return fault.New(fault.LevelDenied, "an operation can be saved only for a browser target of level 2 or more").Next("Declare it in the policy.")
	case len(t.Operations) > 0:
		return fault.New(fault.LevelDenied, "the policy of %s declares operations, and so admits no others", t.name).Next("Export the saved ones into it.")
	}
	return nil
}

// ParseSaved reads an operation that is kept in the store. Its text is what would stand under its name in a policy.
func (t *Target) ParseSaved(name, text string) (*Operation, error) {
	if err := t.CheckSaving(); err != nil {
		return nil, err
	}
	op := &Operation{name: name}
	top := decode(name, []byte(text), op, "an operation has params, request and fields")
	checkName(top, "an operation", name)
	if len(top.source.problems) == 0 {
		op.name = name
		op.check(top, t)
	}
	if op.Unattended() || op.Readback != nil || op.Then != "" || op.Compensate != nil || op.Level != 0 {
		top.fail("approval, readback, then, compensate and level belong in the policy file")
	}
	if problems := top.source.problems.sorted(); len(problems) > 0 {
		return nil, fault.New(fault.InvalidInput, "operation %s does not fit the policy of %s: %s", fault.Clip(name, 80), t.name, problems[0].Message).Next("Correct that, or show it again.")
	}
	var content any
	if err := yaml.NodeToValue(top.node, &content); err != nil {
		return nil, err
	}
	terms := mapping{"operations": mapping{name: canonical(top, content)}}
	reduceToTerms(terms)
	op.saved = change.Hash(t.Base(), t.hash(terms))
	return op, nil
}

// Saved is "" for an operation of the policy file. For one in the store, it is to the operation what Terms is to a target.
func (o *Operation) Saved() string { return o.saved }

// WithSaved returns a copy of the target that offers these operations too. Its other writes stay ad hoc.
func (t *Target) WithSaved(saved []*Operation) *Target {
	own := *t
	own.saved = map[string]*Operation{}
	for _, op := range saved {
		own.saved[op.name] = op
	}
	return &own
}

// AllOperations lists those that are declared and those that are saved, by name.
func (t *Target) AllOperations() []*Operation {
	all := slices.AppendSeq(slices.Collect(maps.Values(t.Operations)), maps.Values(t.saved))
	slices.SortFunc(all, func(a, b *Operation) int { return cmp.Compare(a.name, b.name) })
	return all
}

// Playing returns a session's target as it is while an operation's steps run: its reads pass, and its write is held, even as a GET.
func (t *Target) Playing(op *Operation) *Target {
	own := *t
	if own.playing = slices.Clone(op.Reads); (wire.Request{Method: op.matcher.method}).IsSafeMethod() {
		own.playing = slices.Insert(own.playing, 0, op.holdRule())
	}
	return &own
}

func (o *Operation) holdRule() *Rule {
	return &Rule{name: "operations." + o.name, verdict: Hold, matcher: o.matcher}
}

func (o *Operation) checkReads(at place, t *Target) {
	for i, rule := range o.Reads {
		at := at.key("reads").index(i)
		if rule == nil || rule.Then != "" {
			at.fail("a read has match and fields")
			continue
		}
		passing := Rule{Match: rule.Match, Fields: rule.Fields, Then: Pass.String()}
		passing.check(at, t, "operations."+o.name+".reads")
		if *rule = passing; rule.matcher.overlaps(o.matcher) {
			at.fail("this read could also match the operation's write; give it a field with a value that the write never has")
		}
	}
}

// CheckCalling returns a fault unless the operation can be asked for by its parameters alone, with no session.
func (t *Target) CheckCalling(o *Operation) error {
	switch {
	case len(o.Steps) == 0:
		return fault.New(fault.UnsupportedAction, "%s declares no steps", o.name).Next("Prepare it in a session, and fill in its form yourself.")
	case t.Strict() || o.Level == Admin || o.Params["operation_id"] != nil:
		return fault.New(fault.LevelDenied, "nothing is queued under a profile, at level 4, or with a parameter named operation_id").Next("Prepare it in a session, and play it.")
	}
	return nil
}
