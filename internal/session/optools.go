package session

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// An operationTool is an operation that is asked for in one call.
type operationTool struct {
	name   string
	target *policy.Target
	op     *policy.Operation
}

// OfferOf describes an operation to an agent. Some clients take no dot in a tool's name.
func OfferOf(t *policy.Target, op *policy.Operation) api.Offer {
	offer := api.Offer{Name: op.Name(), Description: op.Description, Params: op.Params, Playable: len(op.Steps) > 0, Then: op.Then}
	if t.CheckCalling(op) == nil {
		offer.Tool = strings.ReplaceAll(t.Name()+"_"+op.Name(), ".", "_")
	}
	return offer
}

// operationTools lists those within an agent's reach. It leaves out any whose name could mean two things.
func (h *Host) operationTools(ctx context.Context, agent identity.Actor) (tools []operationTool, err error) {
	p, count := h.core.Authority.Policy(), map[string]int{}
	for _, name := range p.Names(agent.Tenant) {
		target, err := h.core.Authority.Operations().Extend(ctx, p.Targets[name])
		if err != nil {
			return nil, err
		}
		for _, op := range target.AllOperations() {
			if tool := OfferOf(target, op).Tool; tool != "" && agent.Reach.Covers(name, new(op.Name())) && agent.Reach.Ceiling() >= policy.Write {
				tools = append(tools, operationTool{tool, target, op})
				count[tool]++
			}
		}
	}
	return slices.DeleteFunc(tools, func(t operationTool) bool {
		return count[t.name] > 1 || t.name == api.ToolOperations || slices.ContainsFunc(Tools, func(own Tool) bool { return own.Name == t.name })
	}), nil
}

// callOperation runs a tool that is none of Tools: an operation's, or the one that lists those.
func (h *Host) callOperation(ctx context.Context, agent identity.Actor, name string, args json.RawMessage, r *result) error {
	tools, err := h.operationTools(ctx, agent)
	if err != nil || name == api.ToolOperations {
		for _, t := range tools {
			r.Operations = append(r.Operations, OfferOf(t.target, t.op))
		}
		r.fits = true // it is for a program
		return err
	}
	i := slices.IndexFunc(tools, func(t operationTool) bool { return t.name == name })
	if i < 0 {
		return fault.New(fault.NotFound, "there is no tool %q", fault.Clip(name, 60)).Next("/openapi.json lists Interlock's own, and %s those of operations.", api.ToolOperations)
	}
	e, err := h.queueCall(ctx, agent, tools[i], args)
	if e != nil && err == nil {
		r.Effect = new(briefly(h.core.Effects.View(e)))
	}
	return err
}

func (h *Host) queueCall(ctx context.Context, agent identity.Actor, t operationTool, args json.RawMessage) (*effect.Effect, error) {
	var params policy.Params
	if err := Decode(args, &params); err != nil {
		return nil, fault.New(fault.InvalidAction, "the arguments of %s are wrong: %v", t.name, err).Next("Nothing was done. See the tool's schema.")
	}
	var row api.Row
	row.ID, _ = params["operation_id"].(string) // the call refuses an empty one
	delete(params, "operation_id")
	scope, err := h.core.Authority.Scope(ctx, authority.Request{Actor: agent, Target: t.target.Name()})
	if err != nil {
		return nil, err
	}
	if scope.Level < policy.Write {
		return nil, fault.New(fault.LevelDenied, "a write needs level 2").Next("Only an admin can issue a key that has it.")
	}
	if row.Params, err = WithDigests(t.target, t.op, params); err != nil {
		return nil, err
	}
	return h.core.Proposals.Call(ctx, scope, t.target, t.op, row)
}

// briefly leaves out of a call's effect what its agent has given, or has no use for.
func briefly(v api.Effect) api.Effect {
	v.Fields, v.Changes, v.Subject, v.Reread, v.Summary = []api.Field{}, nil, nil, nil, ""
	if !v.Edited {
		v.Params = nil
	}
	return v
}
