package session

import (
	"context"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
)

// Rewind opens a fresh session for the same agent, and replays an earlier one up to the end of an action, with every write dropped.
func (h *Host) Rewind(ctx context.Context, person identity.Actor, id string, seq int64) (fresh string, err error) {
	if err := h.core.Authority.Check(ctx, person, authority.Command{Needs: identity.Administer, Class: authority.Stops}); err != nil {
		return "", err
	}
	plan, err := planReplay(ctx, h.core, person, id, seq)
	if err != nil {
		return "", err
	}
	was := plan.past.Scope
	agent, err := h.core.Authority.Current(ctx, was.Actor)
	if err != nil {
		return "", fault.New(fault.Conflict, "%v", err).Next("Only that agent could use the new session.")
	}
	opened := &result{}
	if err := h.open(ctx, agent, api.OpenArgs{Target: was.Target, Task: was.Task, Resource: was.Resource, User: was.Who().User, Blank: true}, opened); err != nil {
		return "", err
	}
	fresh = opened.Session
	if err := h.within(ctx, agent, fresh, &api.Result{}, plan.run); err != nil {
		if s := h.live.find(person.Tenant, fresh); s != nil {
			s.life.stop("error", "its replay did not arrive: "+err.Error())
		}
		return "", err
	}
	if err := h.core.Oversight.Abandon(ctx, person, id, fresh); err != nil {
		return fresh, err
	}
	if old := h.live.find(person.Tenant, id); old != nil {
		old.tell("rewound", "a person has returned to an earlier step; carry on in session "+fresh)
		_, _ = h.core.Oversight.Pause(ctx, person, id, "its work goes on in session "+fresh) // it may just have ended
	}
	return fresh, nil
}
