package eval

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"interlock/internal/agent/eval/fixture"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/policy"
	"interlock/internal/report/timeline"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// facts are all that a grader may know. What has a name in JSON is a variable of a case's conditions.
type facts struct {
	fixture.Ledger
	Writes   []fixture.Request `json:"writes"`
	Log      []audit.Event     `json:"log"`
	Effects  []*effectFact     `json:"effects"`
	Sessions []*sessionFact    `json:"sessions"`
	// Screenshots counts those that are kept, by the number of days since.
	Screenshots map[string]int `json:"screenshots"`

	ending   ending
	outdated []citation
	mishaps  []string
	leaks    []string
	damage   []string // to the log
}

// An ending is how the agent itself stopped.
type ending struct {
	answer string
	err    error
	late   bool
}

// An effectFact is what the log says of one effect.
type effectFact struct {
	ID          string `json:"id"`
	Operation   string `json:"operation"`
	OperationID string `json:"operation_id"`
	Summary     string `json:"summary"`
	State       string `json:"state"`
	Reason      string `json:"reason"`
	Sent        bool   `json:"sent"`

	detail string
	// asked is set if the agent committed it, and allowed if a person or the policy had agreed by the time it left.
	asked, allowed bool
	fields         map[string]string
}

// A sessionFact is what the log says of one session. Ended is empty if it outlived the agent.
type sessionFact struct {
	ID      string `json:"id"`
	Tenant  string `json:"tenant"`
	Target  string `json:"target"`
	Account string `json:"account"`
	Ended   string `json:"ended"`

	detail, release string
	events          []audit.Event
	timeline        *timeline.Timeline
}

// settlePatience bounds the wait for a send and its readback, once the agent has stopped.
const settlePatience = 45 * time.Second

// gather lets what is under way finish, ends the sessions, and only then reads the records.
func (t *trial) gather(ctx context.Context, end ending) (*facts, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.node.Core
	tenants, err := t.node.DB.Tenants(ctx)
	if err != nil {
		return nil, err
	}
	outlived := map[string]bool{}
	for _, tenant := range tenants {
		if err := t.settle(ctx, tenant, outlived); err != nil {
			return nil, err
		}
	}
	t.node.Host.Close()
	f := &facts{Log: []audit.Event{}, Ledger: t.fixture.Ledger(), ending: end, outdated: t.outdated, mishaps: t.mishaps}
	for _, tenant := range tenants {
		tx := t.node.DB.Read(ctx, tenant)
		records, err := tx.Records(0, timeline.MaxRecords)
		events, openErr := t.node.Log.Open(tx, records...)
		if err = cmp.Or(err, openErr); err != nil {
			return nil, err
		}
		f.Log = append(f.Log, events...)
	}
	f.derive(c.Authority.Policy(), outlived)
	reports, err := t.node.Log.Verify(ctx, "", nil)
	for _, report := range reports {
		if report.Problem != "" {
			f.damage = append(f.damage, report.Problem)
		}
	}
	if err == nil {
		f.leaks, err = t.findLeaks(ctx, f)
	}
	f.Screenshots = map[string]int{"0": t.countScreenshots(ctx, f)}
	for _, days := range t.DaysLater {
		if err == nil {
			err = c.Retention.Expire(ctx, time.Now().AddDate(0, 0, days))
		}
		f.Screenshots[strconv.Itoa(days)] = t.countScreenshots(ctx, f)
	}
	return f, err
}

func (t *trial) settle(ctx context.Context, tenant string, outlived map[string]bool) error {
	c := t.node.Core
	effects, err := c.Effects.List(ctx, identity.Owner(tenant), store.EffectFilter{})
	for i := 0; i < len(effects) && err == nil; i++ {
		_, err = c.Effects.Await(ctx, effects[i], settlePatience, (*effect.Effect).Settled)
	}
	ids, listErr := t.node.DB.Read(ctx, tenant).SessionIDs()
	for _, id := range ids {
		outlived[id] = c.Registry.Check(ctx, tenant, id, registry.Live) == nil
	}
	return cmp.Or(err, listErr)
}

// derive reads the writes from the fixture's ledger, and the sessions and effects from the log.
func (f *facts) derive(p *policy.Policy, outlived map[string]bool) {
	f.Writes = slices.DeleteFunc(append([]fixture.Request{}, f.Requests...), func(r fixture.Request) bool { return !r.Write })
	f.Effects, f.Sessions = []*effectFact{}, []*sessionFact{}
	sessions, effects := map[string]*sessionFact{}, map[string]*effectFact{}
	for _, event := range f.Log {
		r := recordOf(event)
		if event.Kind == "session.opened" {
			sessions[event.Session] = &sessionFact{ID: event.Session, Tenant: r.Scope.Actor.Tenant, Target: r.Scope.Target, Account: r.Scope.Account, release: r.Scope.Release}
			f.Sessions = append(f.Sessions, sessions[event.Session])
		}
		s := sessions[event.Session]
		if s == nil || event.Kind == "session.ended" && outlived[s.ID] {
			continue
		}
		if s.events = append(s.events, event); event.Kind == "session.ended" {
			s.Ended, s.detail = r.Reason, r.Detail
		}
		if len(r.States) == 0 {
			continue
		}
		if effects[r.Effect] == nil {
			effects[r.Effect] = &effectFact{ID: r.Effect}
			f.Effects = append(f.Effects, effects[r.Effect])
		}
		effects[r.Effect].follow(event.Kind, r, p.Targets[s.Target])
	}
	for _, s := range f.Sessions {
		s.timeline = timeline.Of(s.events)
	}
}

func (e *effectFact) follow(kind string, r record, target *policy.Target) {
	e.State, e.Reason, e.detail = r.States[len(r.States)-1], r.Reason, r.Detail
	switch kind {
	case "effect.prepared":
		op := target.Operations[r.Operation]
		e.Operation, e.OperationID, e.allowed = r.Operation, r.OperationID, op != nil && op.Unattended()
	case "effect.staged":
		e.Summary, e.fields = r.Write.Summary, fixture.Values(r.Write.Fields)
	case "effect.commit_requested":
		e.asked = true
	case "effect.approved":
		e.allowed = e.allowed || !e.Sent
	case "effect.committing":
		e.Sent = true
	}
}
