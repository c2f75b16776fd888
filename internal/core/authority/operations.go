package authority

import (
	"context"
	"slices"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// The states of a saved operation's version.
const (
	// Offered is the one that callers get.
	Offered = "current"
	// Proposed waits for a person to accept it in place of the current one.
	Proposed = "candidate"
	// Replaced is no longer offered, but what was asked for under it can still be sent.
	Replaced = "replaced"
	// Withdrawn was rolled back, turned down or removed, and sends nothing.
	Withdrawn = "withdrawn"
)

// A SavedOperation is every version of an operation that is kept in the store, oldest first.
type SavedOperation struct {
	Target string `json:"target"`
	// Base tells apart the apps that --allow admits, which all have one name.
	Base     string    `json:"base"`
	Name     string    `json:"name"`
	Versions []Version `json:"versions"`
}

// A Version is one text of a saved operation. It holds no value of the write that it was taught from.
type Version struct {
	Number int    `json:"number"`
	State  string `json:"state"`
	Text   string `json:"text"`
	By     string `json:"by"`
	At     string `json:"at"`
}

// Latest returns the latest version in a state, or nil.
func (s SavedOperation) Latest(state string) *Version {
	for i, v := range slices.Backward(s.Versions) {
		if v.State == state {
			return &s.Versions[i]
		}
	}
	return nil
}

// Operations are those that people have saved. They change no terms and end no session.
type Operations struct{ a *Authority }

// Operations returns the saved operations.
func (a *Authority) Operations() Operations { return Operations{a} }

func appKey(t *policy.Target) string { return keyOfApp(t.Name(), t.Base()) }

func keyOfApp(target, base string) string { return target + " " + change.Hash(base)[:16] }

func (o Operations) get(tx *store.Tx, t *policy.Target, name string) (SavedOperation, error) {
	saved, _, err := o.a.operations.get(tx, appKey(t)+" "+name)
	saved.Target, saved.Base, saved.Name = t.Name(), t.Base(), name
	return saved, err
}

// List returns a target's saved operations, but for those that were removed.
func (o Operations) List(ctx context.Context, t *policy.Target) ([]SavedOperation, error) {
	all, err := o.a.operations.list(o.a.db.Read(ctx, t.Tenant))
	return slices.DeleteFunc(all, func(s SavedOperation) bool {
		return s.Target != t.Name() || s.Base != t.Base() || s.Latest(Offered) == nil
	}), err
}

// Parse reads a version as the target's policy now has it.
func (o Operations) Parse(t *policy.Target, name string, v *Version) (*policy.Operation, error) {
	key := change.Hash(t.Tenant, t.Name(), t.Revision(), name, v.Text)
	if op, known := o.a.parsed.Load(key); known {
		return op.(*policy.Operation), nil
	}
	op, err := t.ParseSaved(name, v.Text)
	if err == nil {
		o.a.parsed.Store(key, op)
	}
	return op, err
}

// Extend returns a copy of the target that offers its saved operations. What no longer fits its policy is left out.
func (o Operations) Extend(ctx context.Context, t *policy.Target) (*policy.Target, error) {
	if t.CheckSaving() != nil {
		return t, nil //nolint:nilerr // it has none to offer
	}
	all, err := o.List(ctx, t)
	var ops []*policy.Operation
	for _, saved := range all {
		if op, err := o.Parse(t, saved.Name, saved.Latest(Offered)); err == nil {
			ops = append(ops, op)
		}
	}
	return t.WithSaved(ops), err
}

// WithTerms returns the latest version that has these terms and has not been withdrawn.
func (o Operations) WithTerms(tx *store.Tx, t *policy.Target, name, terms string) (*policy.Operation, error) {
	saved, err := o.get(tx, t, name)
	if err != nil {
		return nil, err
	}
	for _, v := range slices.Backward(saved.Versions) {
		if op, err := o.Parse(t, name, &v); err == nil && op.Saved() == terms && (v.State == Offered || v.State == Replaced) {
			return op, nil
		}
	}
	return nil, fault.New(fault.ApprovalLapsed, "operation %s has been removed or rolled back since it was asked for", name).Next("Nothing was sent. Ask again.")
}
