package runner

import (
	"context"
	"slices"

	"interlock/internal/core"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// An Operation is what a run plays: an operation of a target, and those that follow it.
type Operation struct {
	core   *core.Core
	Target *policy.Target
	Chain  []*policy.Operation
}

// Find returns an operation of the policy in force, or a saved one.
func Find(ctx context.Context, c *core.Core, tenant, targetName, name string) (*Operation, error) {
	target, err := c.Authority.Policy().Target(tenant, targetName)
	if err == nil {
		target, err = c.Authority.Operations().Extend(ctx, target)
	}
	if err != nil {
		return nil, err
	}
	op, err := target.Operation(name)
	if err != nil {
		return nil, err
	}
	return &Operation{c, target, target.Chain(op)}, nil
}

// Names lists the operations of the chain.
func (o *Operation) Names() (names []string) {
	for _, op := range o.Chain {
		names = append(names, op.Name())
	}
	return names
}

// Unattended reports whether any write of a case is sent with no approval.
func (o *Operation) Unattended() bool {
	return slices.ContainsFunc(o.Chain, (*policy.Operation).Unattended)
}

// CheckSteps returns a fault unless every operation of the chain can be played.
func (o *Operation) CheckSteps() error {
	for _, op := range o.Chain {
		if len(op.Steps) == 0 {
			return fault.New(fault.InvalidInput, "%s declares no steps, so it cannot run with no model", op.Name()).
				Next("Add steps to it in the policy; `interlock suggest` drafts them.")
		}
	}
	return nil
}
