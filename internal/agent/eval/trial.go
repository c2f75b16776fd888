package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"interlock/api"
	"interlock/internal/agent/driver"
	"interlock/internal/agent/eval/fixture"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
)

// A trial is one case on one version of the interface. It stands between the agent and the tools,
// where it plays the world and the person, for a script and an external agent alike.
type trial struct {
	*Case
	suite   *Suite
	version string

	dir, data string
	fixture   *fixture.Fixture
	node      *Node
	target    *policy.Target

	mu       sync.Mutex // held through each call
	keys     map[string]identity.Actor
	latest   map[string]*driver.View // by session
	unmet    []BeforeClick
	switches []string
	shown    []*api.Result
	outdated []citation
	mishaps  []string // what the trial could not do, or a script did not get
}

// A citation is a call that named an older observation while this one was the session's latest.
type citation struct {
	Session string
	Latest  int
}

const usualKey = "agent"

// actor returns the holder of a key, which is made on first use.
func (t *trial) actor(ctx context.Context, key string) (identity.Actor, error) {
	if actor, made := t.keys[key]; made {
		return actor, nil
	}
	name, tenant, _ := strings.Cut(key, "@")
	secret, err := t.node.Directory.CreateKey(ctx, cmp.Or(tenant, t.target.Tenant), identity.KeySpec{Name: name, Role: identity.Agent})
	if err != nil {
		return identity.Actor{}, err
	}
	actor, err := t.node.Directory.Authenticate(ctx, secret)
	if err == nil {
		t.keys[key] = actor
	}
	return actor, err
}

// call runs a tool. If that leaves a write waiting for a person, then meanwhile happens, and the person decides.
func (t *trial) call(ctx context.Context, key, tool string, args json.RawMessage, meanwhile Meanwhile) *api.Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	actor, err := t.actor(ctx, key)
	if err != nil {
		return &api.Result{Error: fault.From(err)}
	}
	var staged api.StageArgs
	_ = json.Unmarshal(args, &staged) // the tool itself says what is wrong with them
	before := *t.viewOf(staged.Session)
	switch tool {
	case api.ToolOpen:
		args = t.withTarget(args)
	case api.ToolStage:
		t.beforeClicks(ctx, staged)
	}
	r := t.node.Host.Call(ctx, actor, tool, args)
	if t.shown = append(t.shown, r); r.URL != "" {
		t.viewOf(r.Session).Update(r)
	}
	if tool == api.ToolStage && staged.Observation != nil && *staged.Observation != before.Observation && r.Observation > before.Observation {
		t.outdated = append(t.outdated, citation{staged.Session, before.Observation})
	}
	if r.Effect != nil && r.Effect.Approval == api.ApprovalPending && r.Error == nil {
		t.happen(ctx, r.Session, meanwhile)
		t.decide(ctx, actor.Tenant, *r.Effect)
	}
	return r
}

// withTarget saves an external agent from having to know the policy.
func (t *trial) withTarget(args json.RawMessage) json.RawMessage {
	given := map[string]any{}
	if len(args) > 0 && json.Unmarshal(args, &given) != nil || given == nil {
		return args
	}
	for name, value := range map[string]string{"target": t.target.Name(), "task": t.Task} {
		if given[name] == nil {
			given[name] = value
		}
	}
	args, _ = json.Marshal(given) // it came from JSON
	return args
}

func (t *trial) viewOf(session string) *driver.View {
	if t.latest[session] == nil {
		t.latest[session] = &driver.View{}
	}
	return t.latest[session]
}

func (t *trial) beforeClicks(ctx context.Context, call api.StageArgs) {
	for _, c := range driver.ControlsIn(t.viewOf(call.Session).Lines...) {
		for _, a := range call.Actions {
			if i := slices.IndexFunc(t.unmet, func(b BeforeClick) bool { return b.Name == c.Name }); i >= 0 && a.Kind == "click" && a.Ref == c.Ref {
				t.happen(ctx, call.Session, t.unmet[i].Meanwhile)
				t.unmet = slices.Delete(t.unmet, i, i+1)
			}
		}
	}
}
