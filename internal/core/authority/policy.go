package authority

import (
	"context"

	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

type targetKey struct{ tenant, name, revision string }

// Policy returns the policy in force.
func (a *Authority) Policy() *policy.Policy { return a.policy.Load() }

// SetPolicy puts a policy in force. Sessions on a target that it changes fail their next check.
func (a *Authority) SetPolicy(p *policy.Policy) {
	for name, t := range p.Targets {
		a.known.Store(targetKey{t.Tenant, name, t.Revision()}, t)
	}
	a.policy.Store(p)
}

// InForce returns the tenant's target of that name in the policy in force, or nil.
func (a *Authority) InForce(tenant, name string) *policy.Target {
	//without:tenant return a.Policy().Targets[name]
	if t := a.Policy().Targets[name]; t != nil && t.Tenant == tenant {
		return t
	}
	return nil
}

// Target returns a target at some revision, which may be an earlier one. A node
// whose own policy lacks the target is not given it, since it may lack its secrets too.
func (a *Authority) Target(tx *store.Tx, name, revision string) (*policy.Target, error) {
	key := targetKey{tx.Tenant(), name, revision}
	//without:tenant key.tenant = policy.DefaultTenant
	if t, known := a.known.Load(key); known {
		return t.(*policy.Target), nil
	}
	source, found, err := a.policies.get(tx, name+" "+revision)
	if err != nil {
		return nil, err
	}
	if found && a.InForce(tx.Tenant(), name) != nil {
		if p, err := source.Parse(""); err == nil && p.Targets[name] != nil {
			a.known.Store(key, p.Targets[name])
			return p.Targets[name], nil
		}
	}
	return nil, fault.New(fault.Conflict, "this Interlock does not have the policy of %s that the session opened under", name).Next("Open a new session.")
}

// StorePolicy stores a target's policy, so that its readbacks and its release outlast a change of the file.
func (a *Authority) StorePolicy(tx *store.Tx, t *policy.Target) error {
	id := t.Name() + " " + t.Revision()
	if stored, err := a.policies.has(tx, id); err != nil || stored {
		return err
	}
	return a.policies.put(tx, id, t.Source())
}

// RecordChanges logs each target that next would take out of force, and each that it would put in force.
func (a *Authority) RecordChanges(ctx context.Context, next *policy.Policy) (err error) {
	record := func(kind string, these, others *policy.Policy) {
		for name, t := range these.Targets {
			if other := others.Targets[name]; err == nil && (other == nil || other.Revision() != t.Revision()) {
				err = a.log.Record(ctx, t.Tenant, audit.Entry{Content: policyChanged{kind, name, t.Revision()}})
			}
		}
	}
	record("policy.unloaded", a.Policy(), next)
	record("policy.loaded", next, a.Policy())
	return err
}
