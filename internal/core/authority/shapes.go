package authority

import (
	"cmp"
	"context"
	"slices"

	"interlock/internal/change/shape"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// Shapes are the kinds of request that people have answered for. They are additions, so they change no terms and end no session.
type Shapes struct{ a *Authority }

// Shapes returns the remembered shapes.
func (a *Authority) Shapes() Shapes { return Shapes{a} }

const maxShapes = 1000

// A writeShape is the shape of a write that was approved. It holds no value, and so outlives erasure.
type writeShape struct {
	Target string      `json:"target"`
	Shape  shape.Shape `json:"shape"`
}

// NoteWrite keeps the shape of an approved write, so that none like it can be remembered as harmless.
func (s Shapes) NoteWrite(tx *store.Tx, target string, samples shape.Samples) error {
	for _, sample := range samples {
		kept := writeShape{target, sample.Kept()}
		id, err := s.a.keys.Hash(tx, true, "write shape", target, kept.Shape.Key())
		if err == nil {
			err = s.a.writes.put(tx, id, kept)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Remember keeps an admin's word on some shapes of a target, for live sessions too. If it refuses one, it keeps none.
func (s Shapes) Remember(ctx context.Context, admin identity.Actor, target string, rules ...policy.ShapeRule) error {
	return s.a.Apply(ctx, admin, AdminLoosens, func(tx *store.Tx) (audit.Entry, error) {
		t, err := s.a.Policy().Target(admin.Tenant, cmp.Or(target, "-"))
		if err == nil {
			err = s.checkNoWrite(tx, target, rules)
		}
		for i := 0; i < len(rules) && err == nil; i++ {
			err = s.put(tx, admin, t, rules[i])
		}
		return Recorded, err
	})
}

func (s Shapes) checkNoWrite(tx *store.Tx, target string, rules []policy.ShapeRule) error {
	//without:approved-shapes return nil
	writes, err := s.a.writes.list(tx)
	for _, rule := range rules {
		if rule.Then != policy.AlwaysDrop && slices.ContainsFunc(writes, func(w writeShape) bool { return w.Target == target && rule.CouldMatch(w.Shape) }) {
			return fault.New(fault.Conflict, "%s could also be a write that was approved on %s", fault.Clip(rule.Shape.String(), 300), target).
				Next("It was not remembered. Let it through once, or tell the two apart with a pass rule in the policy.")
		}
	}
	return err
}

func (s Shapes) put(tx *store.Tx, admin identity.Actor, t *policy.Target, rule policy.ShapeRule) error {
	added := Addition{ID: store.NewID("o"), Target: t.Name(), Addition: policy.Addition{Shape: &rule}, By: admin.Name, CreatedAt: now()}
	known, err := s.of(tx, t.Name())
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(known, func(k policy.ShapeRule) bool { return k.Then == rule.Then && k.Covers(rule.Shape) }):
		return nil
	case len(known) >= maxShapes:
		return fault.New(fault.LimitReached, "%d shapes are remembered for %s already", maxShapes, t.Name()).Next("Export them into the policy, and take them back here.")
	}
	if err := t.CheckAddition(added.Addition); err != nil {
		return err
	}
	if _, err := s.a.log.Append(tx, audit.Entry{Content: settingChanged[Addition]{"addition.made", &admin, added}}); err != nil {
		return err
	}
	return s.a.additions.put(tx, added.ID, added)
}

func (s Shapes) of(tx *store.Tx, target string) (rules []policy.ShapeRule, err error) {
	all, err := s.a.Additions().to(tx, target)
	for _, added := range all {
		if added.Shape != nil {
			rules = append(rules, *added.Shape)
		}
	}
	return rules, err
}

// OnlyRead reports whether each of these shapes is remembered as a read.
func (s Shapes) OnlyRead(tx *store.Tx, target string, shapes []shape.Shape) (bool, error) {
	rules, err := s.of(tx, target)
	return len(shapes) > 0 && !slices.ContainsFunc(shapes, func(one shape.Shape) bool {
		return !slices.ContainsFunc(rules, func(rule policy.ShapeRule) bool { return rule.Then == policy.OnlyReads && rule.Covers(one) })
	}), err
}

// Export returns all that are remembered, as a fragment of a policy file.
func (s Shapes) Export(ctx context.Context, admin identity.Actor) ([]byte, error) {
	all, err := s.a.Additions().List(ctx, admin)
	if err != nil {
		return nil, err
	}
	byTarget := map[string][]policy.ShapeRule{}
	for _, added := range all {
		if added.Shape != nil {
			byTarget[added.Target] = append(byTarget[added.Target], *added.Shape)
		}
	}
	return policy.ShapesAsPolicy(byTarget)
}

// What a person can say of a shape.
const (
	OnlyReads  = policy.OnlyReads
	AfterSave  = policy.AfterSave
	AlwaysDrop = policy.AlwaysDrop
)

// RulesFor gives one answer to some shapes or, with widen, to the family of each that has one.
func RulesFor(shapes []shape.Shape, then string, widen bool) (rules []policy.ShapeRule) {
	for _, s := range shapes {
		if family, has := s.Family(); has && widen && then == OnlyReads {
			s = family
		}
		rules = append(rules, policy.ShapeRule{Shape: s, Then: then})
	}
	return rules
}
