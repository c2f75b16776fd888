// Package teach turns a verified ad hoc write into a saved operation. It drafts one, rehearses that up to the held write,
// and has package authority store it. It sends nothing.
package teach

import (
	"cmp"
	"context"

	"interlock/api"
	"interlock/internal/agent/suggest"
	"interlock/internal/core"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/session"
	"interlock/internal/storage/store"
)

// A Teacher makes and manages one node's saved operations.
type Teacher struct {
	Core *core.Core
	Host *session.Host
}

// A Lesson is an operation that has been drafted from a write.
type Lesson struct {
	Target, Name, Text string
	// Example are the parameters of that write, and Rehearsed those that its steps were tried with.
	Example, Rehearsed map[string]any
	// NeedsAdmission is set if its target has no admission record yet.
	NeedsAdmission bool
}

// CanTeach reports whether an effect is one that an operation may be made from.
func CanTeach(e *effect.Effect) bool {
	return e.State == api.Verified && e.Operation == "" && e.Replay != nil && e.Replay.Steps != nil
}

// EffectsOf returns a session's effects, oldest first, with their fields whole.
func EffectsOf(ctx context.Context, c *core.Core, person identity.Actor, id string) ([]*effect.Effect, error) {
	all, err := c.Effects.List(ctx, person, store.EffectFilter{Session: id, OldestFirst: true})
	for i := 0; i < len(all) && err == nil; i++ {
		if w := all[i].Write; w != nil && w.Whole != "" {
			all[i], err = c.Effects.GetWhole(ctx, person, all[i].ID)
		}
	}
	return all, err
}

func (t Teacher) draft(ctx context.Context, admin identity.Actor, id string) (*effect.Effect, *policy.Target, []*suggest.Operation, error) {
	if err := t.Core.Authority.Check(ctx, admin, authority.AdminLoosens); err != nil {
		return nil, nil, nil, err
	}
	e, err := t.Core.Effects.Show(ctx, admin, id)
	if err != nil {
		return nil, nil, nil, err
	}
	if e.State != api.Verified || e.Erased() {
		return nil, nil, nil, fault.New(fault.Conflict, "effect %s is not a verified write whose values are kept", id).Next("Only a write that is known to have worked can be saved. Make it again, or say that it worked.")
	}
	target := t.Core.Authority.InForce(admin.Tenant, e.Scope.Target)
	if target == nil || target.Base() != e.Scope.Base {
		return nil, nil, nil, fault.New(fault.Conflict, "this Interlock does not admit %s", e.Scope.Base).Next("Save it on one that has the agent's --policy or --allow.")
	}
	if err := cmp.Or(target.CheckSaving(), t.Core.Authority.Operations().CheckExample(ctx, admin.Tenant, e.SessionID)); err != nil {
		return nil, nil, nil, err
	}
	all, err := EffectsOf(ctx, t.Core, admin, e.SessionID)
	if err != nil {
		return nil, nil, nil, err
	}
	drafts, err := suggest.Operations(e, all)
	return e, target, drafts, err
}

// Rehearse drafts an operation from a write, and plays it up to the held write. An empty name is chosen for it. Given replaces parameters of the rehearsal, as text.
// If that fails, the lesson still says what was tried, and has no Text.
func (t Teacher) Rehearse(ctx context.Context, admin identity.Actor, id, name string, given map[string]string) (lesson Lesson, failure error) {
	e, target, drafts, err := t.draft(ctx, admin, id)
	if err != nil {
		return lesson, err
	}
	admission, err := t.Core.Authority.Operations().AdmissionOf(ctx, target)
	if err != nil {
		return lesson, err
	}
	name = cmp.Or(name, drafts[0].Name())
	for _, draft := range drafts {
		tried := Lesson{Target: target.Name(), Name: name, Example: draft.Example, Rehearsed: draft.Rehearsal, NeedsAdmission: admission == nil}
		err := t.rehearse(ctx, e.Scope, target, name, draft, given)
		if err == nil {
			tried.Text = draft.Text()
			return tried, nil
		}
		if failure == nil {
			lesson, failure = tried, err
		}
		if !fault.Is(err, fault.Drift) {
			break
		}
	}
	if f := *fault.From(failure); f.Code == fault.Drift || f.Code == fault.AlreadySo {
		f.Message = "the rehearsal did not reach the write: " + f.Message
		failure = f.Next("Nothing was sent or saved. If the example's record is gone or is the wrong one to try, rehearse with other params; or else show it again.")
	}
	return lesson, failure
}

// rehearse plays a draft, and once more if the first time showed fields that vary.
func (t Teacher) rehearse(ctx context.Context, asker authority.Scope, target *policy.Target, name string, draft *suggest.Operation, given map[string]string) error {
	for again := true; ; again = false {
		op, err := target.ParseSaved(name, draft.Text())
		if err != nil {
			return err
		}
		for param, text := range given {
			if op.Params[param] != nil {
				draft.Rehearsal[param] = op.Typed(param, text)
			}
		}
		params, err := session.WithDigests(target, op, draft.Rehearsal)
		if err != nil {
			return err
		}
		var nearest *effect.Caught
		var failure error
		if err := t.Host.RehearseAs(ctx, asker, op, []policy.Params{params}, func(_ int, caught *effect.Caught, err error) { nearest, failure = caught, err }); err != nil {
			return err
		}
		if failure == nil {
			draft.Confirm(nearest.Changes)
			return nil
		}
		if !again || nearest == nil || !draft.Loosen(fault.From(failure).Drift, nearest.Change().Shown()) {
			return failure
		}
	}
}

// Save stores the text of a lesson as an operation or, if there is one of that name, as its candidate.
func (t Teacher) Save(ctx context.Context, admin identity.Actor, lesson Lesson, admission authority.Admission) (Saved, error) {
	target, err := t.target(admin, lesson.Target)
	if err == nil {
		_, err = t.Core.Authority.Operations().Save(ctx, admin, target, lesson.Name, lesson.Text, admission)
	}
	if err != nil {
		return Saved{}, err
	}
	return t.Get(ctx, admin, lesson.Target, lesson.Name)
}
