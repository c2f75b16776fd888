package core_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/inbox"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

// A world is a target that misbehaves on demand, and all that is known of what reached it.
type world struct {
	mu     sync.Mutex
	sends  map[string]int
	rows   map[string][]map[string]any
	serial int
}

func newWorld() *world {
	return &world{sends: map[string]int{}, rows: map[string][]map[string]any{}}
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = json.NewEncoder(out).Encode(append([]map[string]any{}, w.rows[r.FormValue("ref")]...))
}

// An order is a held write whose fate at the target is chosen ahead.
type order struct {
	counted
	world     *world
	reference string
	saves     int
	answers   bool
}

func (o *order) Change() change.Change {
	return change.Change{Kind: change.Request, Method: "POST", Origin: "https://shop.test", Path: "/orders", Digest: o.reference, Fields: []change.Field{{Name: "ref", Value: o.reference, In: change.InBody}}}
}

func (o *order) Connect(context.Context) (change.Sender, error) { return o, nil }

func (o *order) Send(context.Context) (change.Response, error) {
	o.world.mu.Lock()
	defer o.world.mu.Unlock()
	o.world.sends[o.reference]++
	for range o.saves {
		o.world.serial++
		o.world.rows[o.reference] = append(o.world.rows[o.reference], map[string]any{"id": o.world.serial})
	}
	if !o.answers {
		return change.Response{}, errors.New("lost")
	}
	return change.Response{Status: 200}, nil
}

const orderPolicy = `
version: 1
targets:
  shop:
    origins: [https://shop.test]
    level: 2
    admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a}
    operations:
      order:
        params: {ref: {type: string}}
        request: POST /orders
        fields: {ref: {param: ref}}
        readback: {http: {url: "%s/?ref={ref}"}, expect: size(added) == 1, within: 1ms}
        compensate: cancel
      cancel:
        params: {ref: {type: string}}
        request: POST /cancel
        fields: {ref: {param: ref}}
        readback: {http: {url: "%[1]s/?ref={ref}"}, expect: size(after) == 0}
`

// takeOrders puts that policy in force, with its readbacks at source, and opens a session.
func (r *rig) takeOrders(t *testing.T, source string) (*policy.Operation, authority.Scope) {
	t.Helper()
	p, err := policy.Parse("", fmt.Appendf(nil, orderPolicy, source))
	check(t, err)
	r.Authority.SetPolicy(p)
	scope, err := r.newSession(t.Context())
	check(t, err)
	return p.Targets["shop"].Operations["order"], scope
}

// A machine applies calls in any order, whether or not they make sense. Refusals are part of the game.
type machine struct {
	*rig
	ctx      context.Context
	world    *world
	scope    authority.Scope
	prefix   string
	states   map[string]string
	ids      []string
	approved map[string]bool
}

func (m *machine) open(t *rapid.T) {
	var err error
	if m.scope, err = m.newSession(m.ctx); err != nil {
		t.Fatal(err)
	}
}

func (m *machine) row(t *rapid.T) api.Row {
	id := m.prefix + rapid.SampledFrom([]string{"A", "B"}).Draw(t, "id")
	return api.Row{ID: id, Params: map[string]any{"ref": id}}
}

func (m *machine) learn(id string) {
	if !slices.Contains(m.ids, id) {
		m.ids = append(m.ids, id)
	}
}

func (m *machine) prepare(t *rapid.T, op *policy.Operation) *effect.Effect {
	e, _ := m.Proposals.Prepare(m.ctx, m.scope, op, m.row(t))
	if e != nil {
		m.learn(e.ID)
	}
	return e
}

// on makes an action of a call on one of the latest effects.
func (m *machine) on(do func(*rapid.T, inbox.Item)) func(*rapid.T) {
	return func(t *rapid.T) {
		if len(m.ids) == 0 {
			return
		}
		e, err := m.Inbox.Get(m.ctx, person, m.ids[max(0, len(m.ids)-rapid.IntRange(1, 3).Draw(t, "which"))])
		if err != nil {
			t.Fatal(err)
		}
		do(t, e)
	}
}

func (m *machine) stage(t *rapid.T, e *effect.Effect) {
	if e != nil {
		write := &order{world: m.world, reference: e.OperationID, saves: rapid.SampledFrom([]int{1, 1, 0, 2}).Draw(t, "saves"), answers: rapid.Bool().Draw(t, "answers")}
		_, _ = m.Proposals.Propose(m.ctx, e.Scope, e, effect.Caught{Proposal: write})
	}
}

func (m *machine) approve(_ *rapid.T, e inbox.Item) {
	if e.Digest == "" {
		return
	}
	m.approved[e.OperationID] = m.approved[e.OperationID] || e.Approvable
	for _, row := range e.Rows {
		m.approved[row.ID] = m.approved[row.ID] || e.Approvable
	}
	_, _ = m.Inbox.Approve(m.ctx, person, e.ID, e.Digest, nil)
}

// commit waits for the send but not for the readback, which for a lost write goes on past the send deadline.
func (m *machine) commit(_ *rapid.T, e inbox.Item) {
	_, _ = m.Proposals.CommitUntil(m.ctx, m.scope.Actor, e.ID, 5*time.Second, func(e *effect.Effect) bool { return !e.Awaiting() })
}

func (m *machine) actions() map[string]func(*rapid.T) {
	op := m.Authority.Policy().Targets["shop"].Operations["order"]
	return map[string]func(*rapid.T){
		"prepare": func(t *rapid.T) { m.prepare(t, op) },
		"play":    func(t *rapid.T) { m.stage(t, m.prepare(t, op)) },
		"ask ahead": func(t *rapid.T) {
			if table, err := m.Tables.Ask(m.ctx, m.scope, op, []api.Row{m.row(t)}); err == nil {
				m.learn(table.ID)
			}
		},
		"stage":         m.on(func(t *rapid.T, e inbox.Item) { m.stage(t, e.Record) }),
		"approve":       m.on(m.approve),
		"approve again": m.on(m.approve),
		"commit":        m.on(m.commit),
		"supersede":     m.on(func(_ *rapid.T, e inbox.Item) { _, _ = m.Proposals.Supersede(m.ctx, e.Scope) }),
		"discard":       m.on(func(_ *rapid.T, e inbox.Item) { _, _ = m.Proposals.Discard(m.ctx, e.Scope, e.ID) }),
		"allow":         m.on(func(_ *rapid.T, e inbox.Item) { _, _ = m.Inbox.Allow(m.ctx, person, e.ID) }),
		"reconcile": m.on(func(t *rapid.T, e inbox.Item) {
			_, _ = m.Inbox.Reconcile(m.ctx, person, e.ID, rapid.Bool().Draw(t, "applied"), "")
		}),
		"end": m.on(func(t *rapid.T, e inbox.Item) {
			switch rapid.IntRange(0, 2).Draw(t, "how") {
			case 0:
				_, _ = m.Inbox.Reject(m.ctx, person, e.ID, "")
			case 1:
				_ = m.Retention.Erase(m.ctx, person, e.Session)
			case 2: // the node is lost
				m.Ahead.Add(int64(2 * time.Minute))
				_ = m.Sweep(m.ctx)
			}
			m.open(t)
		}),
		"": m.check,
	}
}

// stages orders the states. Only a held write may go back, to being prepared.
var stages = map[string]int{
	api.Requested: 0, api.Authorized: 1, api.Prepared: 2, api.Staged: 2, api.Queued: 2, api.Committing: 3, api.Unknown: 4, api.Escalated: 5, api.Verified: 6, api.Compensated: 7, api.Denied: 7, api.Expired: 7,
}

func reaches(from, to string) bool {
	neverSent := to == api.Expired && stages[from] > 2 || from == api.Verified && to == api.Denied
	return from == to || stages[from] <= stages[to] && stages[from] < 7 && !neverSent
}

func (m *machine) check(t *rapid.T) {
	for _, id := range m.ids {
		e, err := m.Inbox.Get(m.ctx, person, id)
		if err != nil {
			t.Fatal(err)
		}
		m.world.mu.Lock()
		sends, saved := m.world.sends[e.OperationID], len(m.world.rows[e.OperationID])
		m.world.mu.Unlock()
		switch was := cmp.Or(m.states[id], api.Requested); {
		case !reaches(was, e.State):
			t.Fatalf("%s became %s", was, e.State)
		case e.Erased:
		case sends > 1 || sends == 1 && !m.approved[e.OperationID]:
			t.Fatalf("%s was sent %d times; approved: %v", e.OperationID, sends, m.approved[e.OperationID])
		case e.State == api.Verified && e.Record.Reconciliation == nil && saved != 1:
			t.Fatalf("%s is verified, with %d records", e.OperationID, saved)
		}
		m.states[id] = e.State
	}
}

func TestAnySequenceOfCallsKeepsThePromises(t *testing.T) {
	if testing.Short() {
		t.Skip("rapid would try too little")
	}
	w := newWorld()
	source := httptest.NewServer(w)
	defer source.Close()
	r := newNode(t, storetest.Place{Dir: t.TempDir()})
	r.takeOrders(t, source.URL)
	check(t, r.Start(t.Context()))
	if f := flag.Lookup("rapid.seed"); f.Value.String() == "0" {
		_ = f.Value.Set("1") // CI must not fail by chance; `make soak` varies it
	}
	rapid.Check(t, func(rt *rapid.T) {
		m := &machine{rig: r, ctx: t.Context(), world: w, prefix: store.NewID("row"), states: map[string]string{}, approved: map[string]bool{}}
		m.open(rt)
		rt.Repeat(m.actions())
		_ = r.Stopper.EndSession(m.ctx, "local", m.scope.Session, api.Ending{Reason: "done"})
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.sends) < 20 {
		t.Errorf("only %d writes were ever sent, so little was tested", len(w.sends))
	}
}
