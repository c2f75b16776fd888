package teach

import (
	"cmp"
	"context"
	"slices"

	"interlock/api"
	"interlock/internal/agent/suggest"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/session"
)

// Saved is an operation as people see it.
type Saved struct {
	api.Offer
	Target string `json:"target"`
	// Declared is set for one of the policy file, which has no versions here.
	Declared bool           `json:"declared,omitempty"`
	Versions []SavedVersion `json:"versions,omitempty" doc:"Oldest first"`
	Words    []Section      `json:"-"`
	// Problem says why it is not offered, if it no longer fits its target's policy.
	Problem string `json:"problem,omitempty"`
}

// A SavedVersion is a version, and what it does in plain words.
type SavedVersion struct {
	authority.Version
	Words []Section `json:"-"`
}

// Latest returns the latest version in a state, or nil.
func (s Saved) Latest(state string) *SavedVersion {
	for i, v := range slices.Backward(s.Versions) {
		if v.State == state {
			return &s.Versions[i]
		}
	}
	return nil
}

func (t Teacher) target(person identity.Actor, name string) (*policy.Target, error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, err
	}
	return t.Core.Authority.Policy().TargetAmong(person.Tenant, name, func(name string) bool { return person.Reach.Covers(name, nil) })
}

// List returns the operations within a person's reach, declared and saved.
func (t Teacher) List(ctx context.Context, person identity.Actor) (all []Saved, err error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, err
	}
	p, store := t.Core.Authority.Policy(), t.Core.Authority.Operations()
	for _, name := range p.Names(person.Tenant) {
		target := p.Targets[name]
		for _, op := range target.AllOperations() {
			all = append(all, Saved{Offer: session.OfferOf(target, op), Target: name, Declared: true, Words: inWords(op)})
		}
		stored, err := store.List(ctx, target)
		if err != nil {
			return nil, err
		}
		for _, one := range stored {
			if target.Operations[one.Name] == nil {
				all = append(all, describe(store, target, one))
			}
		}
	}
	return slices.DeleteFunc(all, func(s Saved) bool { return !person.Reach.Covers(s.Target, &s.Name) }), nil
}

func describe(store authority.Operations, target *policy.Target, stored authority.SavedOperation) Saved {
	s := Saved{Offer: api.Offer{Name: stored.Name}, Target: target.Name()}
	for _, v := range stored.Versions {
		version := SavedVersion{Version: v}
		op, err := store.Parse(target, stored.Name, &v)
		if err == nil {
			version.Words = inWords(op)
		}
		if s.Versions = append(s.Versions, version); v.State == authority.Offered && err != nil {
			s.Problem = fault.Words(err)
		} else if v.State == authority.Offered {
			s.Offer, s.Words = session.OfferOf(target, op), version.Words
		}
	}
	return s
}

// Get returns one operation.
func (t Teacher) Get(ctx context.Context, person identity.Actor, target, name string) (Saved, error) {
	all, err := t.List(ctx, person)
	if i := slices.IndexFunc(all, func(s Saved) bool { return s.Target == target && s.Name == name }); i >= 0 {
		return all[i], nil
	} else if err != nil {
		return Saved{}, err
	}
	return Saved{}, fault.New(fault.NotFound, "%s has no operation %q", fault.Clip(target, 80), fault.Clip(name, 80)).Next("The console lists them under Operations.")
}

// Words returns what a lesson's operation does, in plain words.
func (t Teacher) Words(person identity.Actor, lesson Lesson) ([]Section, error) {
	target, err := t.target(person, lesson.Target)
	if err != nil {
		return nil, err
	}
	op, err := target.ParseSaved(lesson.Name, lesson.Text)
	if err != nil {
		return nil, err
	}
	return inWords(op), nil
}

// The changes that an admin can make to a saved operation.
const (
	Accept   = "accept"
	TurnDown = "turn-down"
	RollBack = "roll-back"
	Remove   = "remove"
)

// Change accepts or turns down the candidate of a number, rolls back from the version of that number, or removes the operation.
func (t Teacher) Change(ctx context.Context, admin identity.Actor, targetName, name, change string, number int) error {
	target, err := t.target(admin, targetName)
	if err != nil {
		return err
	}
	switch store := t.Core.Authority.Operations(); change {
	case Accept, TurnDown:
		_, err = store.Decide(ctx, admin, target, name, number, change == Accept)
	case RollBack:
		_, err = store.RollBack(ctx, admin, target, name, number)
	case Remove:
		_, err = store.Remove(ctx, admin, target, name)
	default:
		err = fault.New(fault.NotFound, "there is no such change").Next("Use accept, turn-down, roll-back or remove.")
	}
	return err
}

// Export returns a target's saved operations as a part of a policy file.
func (t Teacher) Export(ctx context.Context, person identity.Actor, targetName string) (string, error) {
	target, err := t.target(person, targetName)
	if err != nil {
		return "", err
	}
	all, err := t.List(ctx, person)
	if err != nil {
		return "", err
	}
	texts := map[string]string{}
	for _, s := range all {
		if s.Target == target.Name() && !s.Declared {
			texts[s.Name] = s.Latest(authority.Offered).Text
		}
	}
	if len(texts) == 0 {
		return "", fault.New(fault.NotFound, "no operation is saved for %s", target.Name()).Next("Open a verified write in the console, and save it as one.")
	}
	admission, login, err := AdmissionAndLogin(ctx, t.Core.Authority, target.Tenant, target.Name(), target.Base())
	return suggest.AsPolicy(target.Name(), cmp.Or(target.Admission, admission), login, texts), err
}

// AdmissionAndLogin returns what else is stored for a target, that a policy needs in order to run its operations. Login is YAML, or "".
func AdmissionAndLogin(ctx context.Context, a *authority.Authority, tenant, target, base string) (admission *policy.Admission, login string, err error) {
	if admission, err = a.Operations().StoredAdmission(ctx, tenant, target, base); err == nil {
		login, err = a.Logins().YAML(ctx, tenant, target, base)
	}
	return admission, login, err
}
