package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"interlock/internal/agent/eval/fixture"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/session"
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
	latest   map[string]*sight // by session
	unmet    []BeforeClick
	switches []string
	shown    []*session.Result
	outdated []citation
	mishaps  []string // what the trial could not do, or a script did not get
}

// A sight is what the agent has last been shown of a session.
type sight struct {
	observation int
	url         string
	lines       []string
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
func (t *trial) call(ctx context.Context, key, tool string, args json.RawMessage, meanwhile Meanwhile) *session.Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	actor, err := t.actor(ctx, key)
	if err != nil {
		return &session.Result{Error: fault.From(err)}
	}
	var staged session.StageArgs
	_ = json.Unmarshal(args, &staged) // the tool itself says what is wrong with them
	before := *t.sightOf(staged.Session)
	switch tool {
	case session.ToolOpen:
		args = t.withTarget(args)
	case session.ToolStage:
		t.beforeClicks(ctx, staged)
	}
	r := t.node.Host.Call(ctx, actor, tool, args)
	if t.shown = append(t.shown, r); r.URL != "" {
		t.sightOf(r.Session).see(r)
	}
	if tool == session.ToolStage && staged.Observation != nil && *staged.Observation != before.observation && r.Observation > before.observation {
		t.outdated = append(t.outdated, citation{staged.Session, before.observation})
	}
	if r.Effect != nil && r.Effect.Approval == effect.ApprovalPending && r.Error == nil {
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

func (t *trial) sightOf(session string) *sight {
	if t.latest[session] == nil {
		t.latest[session] = &sight{}
	}
	return t.latest[session]
}

// see keeps earlier lines under a view that gives only its changes.
func (s *sight) see(r *session.Result) {
	lines := strings.Split(r.View, "\n")
	if strings.HasPrefix(r.View, "(") {
		gone := func(line string) bool {
			return slices.Contains(lines, "- "+line) || slices.ContainsFunc(controlsIn(line), func(c control) bool { return mentions(lines, c.ref) })
		}
		kept := slices.DeleteFunc(slices.Clone(s.lines), gone)
		for _, line := range lines {
			if added, isNew := strings.CutPrefix(line, "+ "); isNew {
				kept = append(kept, added)
			}
		}
		lines = kept
	}
	s.observation, s.url, s.lines = r.Observation, r.URL, lines
}

func mentions(changes []string, ref string) bool {
	return slices.ContainsFunc(changes, func(line string) bool {
		return strings.Contains(line, "[ref="+ref+"]") || strings.HasPrefix(line, "- refs ") && slices.Contains(strings.Fields(line), ref)
	})
}

func (t *trial) beforeClicks(ctx context.Context, call session.StageArgs) {
	for _, c := range controlsIn(t.sightOf(call.Session).lines...) {
		for _, a := range call.Actions {
			if i := slices.IndexFunc(t.unmet, func(b BeforeClick) bool { return b.Name == c.name }); i >= 0 && a.Kind == "click" && a.Ref == c.ref {
				t.happen(ctx, call.Session, t.unmet[i].Meanwhile)
				t.unmet = slices.Delete(t.unmet, i, i+1)
			}
		}
	}
}
