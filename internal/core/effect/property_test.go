package effect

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

	"interlock/internal/change"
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
	return change.Change{Method: "POST", Origin: "https://shop.test", Path: "/orders", Digest: o.reference, Fields: []change.Field{{Name: "ref", Value: o.reference, In: change.InBody}}}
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
func (r *rig) takeOrders(t *testing.T, source string) (*policy.Operation, Scope) {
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
	scope    Scope
	prefix   string
	states   map[string]State
	ids      []string
	approved map[string]bool
}

func (m *machine) open(t *rapid.T) {
	var err error
	if m.scope, err = m.newSession(m.ctx); err != nil {
		t.Fatal(err)
	}
}

func (m *machine) row(t *rapid.T) Row {
	id := m.prefix + rapid.SampledFrom([]string{"A", "B"}).Draw(t, "id")
	return Row{id, map[string]any{"ref": id}}
}

func (m *machine) learn(e *Effect, _ error) {
	if e != nil && !slices.Contains(m.ids, e.ID) {
		m.ids = append(m.ids, e.ID)
	}
}

// on makes an action of a call on one of the latest effects.
func (m *machine) on(do func(*rapid.T, *Effect)) func(*rapid.T) {
	return func(t *rapid.T) {
		if len(m.ids) == 0 {
			return
		}
		e, err := m.Get(m.ctx, person, m.ids[max(0, len(m.ids)-rapid.IntRange(1, 3).Draw(t, "which"))])
		if err != nil {
			t.Fatal(err)
		}
		do(t, e)
	}
}

func (m *machine) stage(t *rapid.T, e *Effect) {
	if e != nil && e.Rows == nil {
		write := &order{world: m.world, reference: e.OperationID, saves: rapid.SampledFrom([]int{1, 1, 0, 2}).Draw(t, "saves"), answers: rapid.Bool().Draw(t, "answers")}
		_, _ = m.Propose(m.ctx, e.Scope, e, Caught{Proposal: write})
	}
}

func (m *machine) approve(_ *rapid.T, e *Effect) {
	if e.Write == nil {
		return
	}
	m.approved[e.OperationID] = m.approved[e.OperationID] || e.Approvable()
	for _, row := range e.Rows {
		m.approved[row.ID] = m.approved[row.ID] || e.Approvable()
	}
	_, _ = m.Approve(m.ctx, person, e.ID, e.Write.Digest, nil)
}

// commit waits for the send but not for the readback, which for a lost write goes on past the send deadline.
func (m *machine) commit(_ *rapid.T, e *Effect) {
	_, _ = m.CommitUntil(m.ctx, m.scope.Actor, e.ID, unattendedPatience, func(e *Effect) bool { return !e.Awaiting() })
}

func (m *machine) actions() map[string]func(*rapid.T) {
	op := m.Authority.Policy().Targets["shop"].Operations["order"]
	return map[string]func(*rapid.T){
		"prepare": func(t *rapid.T) { m.learn(m.Prepare(m.ctx, m.scope, op, m.row(t))) },
		"play": func(t *rapid.T) {
			e, err := m.Prepare(m.ctx, m.scope, op, m.row(t))
			m.learn(e, err)
			m.stage(t, e)
		},
		"ask ahead":     func(t *rapid.T) { m.learn(m.AskAhead(m.ctx, m.scope, op, []Row{m.row(t)})) },
		"stage":         m.on(m.stage),
		"approve":       m.on(m.approve),
		"approve again": m.on(m.approve),
		"commit":        m.on(m.commit),
		"supersede":     m.on(func(_ *rapid.T, e *Effect) { _ = m.Supersede(m.ctx, e) }),
		"discard":       m.on(func(_ *rapid.T, e *Effect) { _, _ = m.Discard(m.ctx, e.Scope, e.ID) }),
		"allow":         m.on(func(_ *rapid.T, e *Effect) { _, _ = m.Allow(m.ctx, person, e.ID) }),
		"reconcile": m.on(func(t *rapid.T, e *Effect) {
			_, _ = m.Reconcile(m.ctx, person, e.ID, rapid.Bool().Draw(t, "applied"), "")
		}),
		"end": m.on(func(t *rapid.T, e *Effect) {
			switch rapid.IntRange(0, 2).Draw(t, "how") {
			case 0:
				_, _ = m.Reject(m.ctx, person, e.ID, "")
			case 1:
				_ = m.Erase(m.ctx, person, e.SessionID)
			case 2: // the node is lost
				m.ahead.Add(int64(2 * time.Minute))
				_ = m.sweep(m.ctx)
			}
			m.open(t)
		}),
		"": m.check,
	}
}

func reaches(from, to State, steps int) bool {
	return from == to || steps > 0 && slices.ContainsFunc(transitions[from], func(next State) bool { return reaches(next, to, steps-1) })
}

func (m *machine) check(t *rapid.T) {
	for _, id := range m.ids {
		e, err := m.Get(m.ctx, person, id)
		if err != nil {
			t.Fatal(err)
		}
		m.world.mu.Lock()
		sends, saved := m.world.sends[e.OperationID], len(m.world.rows[e.OperationID])
		m.world.mu.Unlock()
		switch was := cmp.Or(m.states[id], Requested); {
		case !reaches(was, e.State, 9):
			t.Fatalf("%s became %s", was, e.State)
		case e.Erased():
		case sends > 1 || sends == 1 && !m.approved[e.OperationID]:
			t.Fatalf("%s was sent %d times; approved: %v", e.OperationID, sends, m.approved[e.OperationID])
		case e.State == Verified && e.Reconciliation == nil && saved != 1:
			t.Fatalf("%s is verified, with %d records", e.OperationID, saved)
		}
		m.states[id] = e.State
	}
}

func TestAnySequenceOfCallsKeepsThePromises(t *testing.T) {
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
		m := &machine{rig: r, ctx: t.Context(), world: w, prefix: store.NewID("row"), states: map[string]State{}, approved: map[string]bool{}}
		m.open(rt)
		rt.Repeat(m.actions())
		_ = r.EndSession(m.ctx, "local", m.scope.Session, Ending{Reason: "done"})
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.sends) < 20 {
		t.Errorf("only %d writes were ever sent, so little was tested", len(w.sends))
	}
}
