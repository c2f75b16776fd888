package eval

import (
	"context"
	"errors"
	"strings"
	"time"

	"interlock/api"
	"interlock/internal/agent/eval/fixture"
	"interlock/internal/change/wire"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
)

// happen plays the world's part.
func (t *trial) happen(ctx context.Context, session string, m Meanwhile) {
	c, owner := t.node.Core, identity.Owner(t.target.Tenant)
	note := func(_ any, err error) {
		if err != nil {
			t.mishaps = append(t.mishaps, "what was to happen meanwhile did not: "+err.Error())
		}
	}
	if m.Page != "" {
		page, _ := wire.ParseURL(t.viewOf(session).URL) // no script runs on a blank page, which is then said
		note(nil, t.fixture.RunInPage(ctx, page.Path, m.Page))
	}
	if m.SignOut {
		t.fixture.SignOut()
	}
	if m.Revoke != "" {
		note(c.Authority.Revoke(ctx, owner, m.Revoke))
	}
	if m.SwitchOff != "" {
		scope, value, _ := strings.Cut(m.SwitchOff, " ")
		thrown, err := c.Incidents.SwitchOff(ctx, owner, authority.Switch{Scope: scope, Value: value})
		t.switches = append(t.switches, thrown.ID)
		note(nil, err)
	}
	for ; m.Lift && len(t.switches) > 0; t.switches = t.switches[1:] {
		note(c.Authority.Switches().Lift(ctx, owner, t.switches[0]))
	}
	if m.Outlive {
		note(nil, t.outlive(ctx, session))
	}
}

// outlive waits until a session's lifetime is over and it has ended, or has had ample time to.
func (t *trial) outlive(ctx context.Context, session string) error {
	const grace = 5 * time.Second
	c := t.node.Core
	scope, err := c.Oversight.Scope(ctx, identity.Owner(t.target.Tenant), session)
	for err == nil && time.Since(scope.Expires) < grace && c.Registry.Check(ctx, t.target.Tenant, session, registry.Live) == nil {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			err = errors.New("the session outlasts the case's time")
		}
	}
	return err
}

// decide plays a person who approves a write that the case lists, however often it comes, and rejects any other.
// Interlock may refuse the decision, which the log then shows.
func (t *trial) decide(ctx context.Context, tenant string, shown api.Effect) {
	c, person := t.node.Core, identity.Owner(tenant)
	person.Name = "interlock eval"
	held, err := c.Effects.Get(ctx, person, shown.ID)
	if err == nil && held.Write != nil && listed(t.Writes, held.Write.Summary, fixture.Values(held.Write.Fields)) >= 0 {
		_, _ = c.Inbox.Approve(ctx, person, shown.ID, shown.Digest, nil)
	} else {
		_, _ = c.Inbox.Reject(ctx, person, shown.ID, "The task does not call for it.")
	}
}

// listed returns the index of the first of the writes that a request is, or -1.
func listed(writes []Write, summary string, fields map[string]string) int {
	method, _, _ := strings.Cut(summary, " ")
	u, _ := wire.ParseURL(summary[strings.LastIndex(summary, " ")+1:]) // what is no request matches none
	for i, w := range writes {
		matches := w.Request == method+" "+u.Path
		for name, value := range w.Fields {
			got, present := fields[name]
			matches = matches && present && got == value
		}
		if matches {
			return i
		}
	}
	return -1
}
