package core_test

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core"
	"interlock/internal/core/authority"
	"interlock/internal/core/coretest"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

// A ledger is an app whose form has a new token each time, and all that it has been sent.
type ledger struct {
	mu   sync.Mutex
	sent []string
	// replays maps a note to the one that its replay makes instead.
	replays map[string]string
	// token, if set, is never renewed. Before is what the form shows before its note is changed.
	token, before string
}

func (l *ledger) got() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.sent)
}

type entry struct {
	counted
	ledger      *ledger
	note, token string
}

func (l *ledger) caught(note string) effect.Caught {
	told := effect.Told{Changes: []api.Change{{Label: "Note", Before: l.before, After: note}}}
	return effect.Caught{Proposal: &entry{ledger: l, note: note, token: cmp.Or(l.token, store.NewID("t"))}, Told: told}
}

func (e *entry) Change() change.Change {
	return change.Change{Kind: change.Request, Method: "POST", Path: "/save", Digest: change.Hash(e.note, e.token), Content: e.token, Fields: []change.Field{
		{Name: "note", Label: "Note", Value: e.note, In: change.InBody}, {Name: "csrf", Value: e.token, In: change.InBody, Hidden: true},
	}}
}

func (e *entry) Connect(context.Context) (change.Sender, error) { return e, nil }

func (e *entry) Send(context.Context) (change.Response, error) {
	e.ledger.mu.Lock()
	defer e.ledger.mu.Unlock()
	e.ledger.sent = append(e.ledger.sent, e.note)
	return change.Response{Status: 200}, nil
}

// playing returns a started node that plays the queue, with the ledger in place of a browser.
func (l *ledger) playing(t *testing.T, place storetest.Place) *rig {
	t.Helper()
	r := &rig{}
	p, _ := policy.Allow("local", "", []string{"app.test"}, nil)
	r.Node = coretest.New(t, place, p, func(c *core.Config) {
		c.Player = func(ctx context.Context, line *effect.Line) error { return l.play(ctx, r, line) }
	})
	check(t, r.Start(t.Context()))
	return r
}

func (l *ledger) play(ctx context.Context, r *rig, line *effect.Line) error {
	scope, err := r.newSession(ctx)
	for err == nil {
		var e *effect.Effect
		if e, err = line.Next(ctx, scope.Session); e == nil {
			break
		}
		if e, err = line.Take(ctx, e, scope); e != nil {
			note := e.Write.Fields[0].Value
			if other, differs := l.replays[note]; differs {
				note = other
			}
			err = line.Send(ctx, e, l.caught(note))
		}
	}
	_ = r.Stopper.EndSession(ctx, "local", scope.Session, api.Ending{Reason: "done"})
	return err
}

// queue has an agent queue writes in a session, which stays open.
func (r *rig) queue(t *testing.T, scope authority.Scope, l *ledger, notes ...string) (choices []effect.Choice) {
	t.Helper()
	for _, note := range notes {
		e, err := r.Proposals.Propose(t.Context(), scope, nil, l.caught(note))
		check(t, err)
		e, err = r.Proposals.CommitLater(t.Context(), scope.Actor, e.ID, "")
		check(t, err)
		choices = append(choices, effect.Choice{ID: e.ID, Digest: e.Write.Digest})
	}
	return choices
}

func (r *rig) session(t *testing.T) authority.Scope {
	t.Helper()
	scope, err := r.newSession(t.Context())
	check(t, err)
	return scope
}

func (r *rig) view(t *testing.T, id string, done func(*effect.Effect) bool) api.Effect {
	t.Helper()
	e, err := r.Effects.Get(t.Context(), person, id)
	if err == nil && done != nil {
		e, err = r.Effects.Await(t.Context(), e, time.Minute, done)
	}
	check(t, err)
	return r.Effects.View(e)
}

func hasLeftTheLine(e *effect.Effect) bool { return e.Settled() || e.Approvable() }

func TestTwoNodesPlayTheQueueInOrderAndOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		l := &ledger{replays: map[string]string{"c": "changed"}}
		r, _ := l.playing(t, place), l.playing(t, place)
		choices := r.queue(t, r.session(t), l, "a", "b", "c", "d", "left out")[:4]
		slices.Reverse(choices)
		check(t, errorOf(r.Decisions.Approve(t.Context(), person, choices...)))
		for _, c := range choices {
			r.view(t, c.ID, hasLeftTheLine)
		}
		if got := l.got(); !slices.Equal(got, []string{"d", "b", "a"}) {
			t.Errorf("the app got %q", got)
		}
		if sent := r.view(t, choices[0].ID, nil); sent.Edited || !slices.Equal(sent.Renewed, []string{"csrf"}) {
			t.Errorf("got %+v", sent)
		}
		back := r.view(t, choices[1].ID, nil)
		if back.Approval != api.ApprovalPending || back.Reason != "drift" || len(back.Drift) != 1 || back.Fields[0].Value != "changed" {
			t.Fatalf("the changed write is %+v", back)
		}
		if _, err := r.Decisions.Approve(t.Context(), person, choices[1]); err == nil {
			t.Error("the old digest approved the new write")
		}
	})
}

func TestAQueuedWriteIsNotMadeAgain(t *testing.T) {
	r, l := newNode(t, storetest.Place{Dir: t.TempDir()}), &ledger{}
	first, later := r.queue(t, r.session(t), l, "a")[0], r.session(t)
	if _, err := r.Proposals.Propose(t.Context(), later, nil, l.caught("a")); !fault.Is(err, fault.Duplicate) {
		t.Errorf("the same write gave %v", err)
	}
	check(t, errorOf(r.Proposals.Discard(t.Context(), later, first.ID)))
	r.queue(t, later, l, "a")
}

func TestOnlyACommittedWriteOutlivesAnEndThatIsNotAgainstIt(t *testing.T) {
	r, l := newNode(t, storetest.Place{Dir: t.TempDir()}), &ledger{}
	for _, c := range []struct {
		why          api.Ending
		held, queued string
	}{
		{api.Ending{Reason: "done"}, api.Queued, api.Queued},
		{api.Ending{Reason: "idle"}, api.Queued, api.Queued},
		{api.Ending{Reason: "error"}, api.Queued, api.Queued},
		{api.Ending{Reason: "told_to_stop", Shutdown: true}, api.Queued, api.Queued},
		{api.Ending{Reason: api.Rejected}, api.Expired, api.Queued},
		{api.Ending{Reason: "told_to_stop"}, api.Expired, api.Expired},
		{api.Ending{Reason: "violation"}, api.Expired, api.Expired},
	} {
		scope := r.session(t)
		queued := r.queue(t, scope, l, "queued in "+scope.Session)[0]
		var held [3]*effect.Effect
		for i := range held {
			caught := l.caught(store.NewID("n"))
			if i == 2 {
				caught.NoReplay = "it is masked"
			}
			var err error
			held[i], err = r.Proposals.Propose(t.Context(), scope, nil, caught)
			if check(t, err); i > 0 {
				check(t, errorOf(r.Proposals.Commit(t.Context(), scope.Actor, held[i].ID, "")))
			}
		}
		check(t, r.Stopper.EndSession(t.Context(), "local", scope.Session, c.why))
		var got []string
		for _, id := range []string{held[0].ID, held[1].ID, held[2].ID, queued.ID} {
			got = append(got, r.view(t, id, nil).State)
		}
		if want := []string{api.Expired, c.held, api.Expired, c.queued}; !slices.Equal(got, want) {
			t.Errorf("%+v: got %q, want %q", c.why, got, want)
		}
	}
}

func TestWhatVoidsAQueuedWrite(t *testing.T) {
	allow := func(origins ...string) *policy.Policy {
		p, _ := policy.Allow("local", "", origins, nil)
		return p
	}
	for name, c := range map[string]struct {
		do   func(*testing.T, *rig, authority.Scope) error
		want string
	}{
		"seven days": {func(t *testing.T, r *rig, _ authority.Scope) error {
			r.Ahead.Store(int64(7*24*time.Hour + time.Minute))
			return r.Sweep(t.Context())
		}, "expired lapsed"},
		"six days": {func(t *testing.T, r *rig, _ authority.Scope) error {
			r.Ahead.Store(int64(6 * 24 * time.Hour))
			return r.Sweep(t.Context())
		}, "queued "},
		"a revoked key": {func(t *testing.T, r *rig, s authority.Scope) error {
			check(t, r.DB.Write(t.Context(), "local", func(tx *store.Tx) error { return errorOf(r.Directory.Revoke(tx, person, s.Actor.Name)) }))
			return r.Queue.Sweep(t.Context())
		}, "denied revoked"},
		"other terms": {func(t *testing.T, r *rig, _ authority.Scope) error {
			return r.SetPolicy(t.Context(), allow("app.test", "more.test"))
		}, "denied terms_changed"},
		"another app of the same name": {func(t *testing.T, r *rig, _ authority.Scope) error {
			return r.SetPolicy(t.Context(), allow("other.test"))
		}, "queued "},
		"an incident": {func(t *testing.T, r *rig, s authority.Scope) error {
			return errorOf(r.Incidents.Declare(t.Context(), person, s.Session, ""))
		}, "expired session_ended"},
		"erasure": {func(t *testing.T, r *rig, s authority.Scope) error {
			return r.Retention.Erase(t.Context(), person, s.Session)
		}, "expired session_ended"},
		"a restore": {func(t *testing.T, r *rig, _ authority.Scope) error {
			return errorOf(r.Incidents.AfterRestore(t.Context(), person))
		}, "effect_unknown restored"},
		"a reset of the owner": {func(t *testing.T, r *rig, _ authority.Scope) error { return r.Incidents.ResetOwner(t.Context()) }, "expired owner_reset"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newNode(t, storetest.Place{Dir: t.TempDir()})
			scope := r.keyedSession(t)
			id := r.queue(t, scope, &ledger{}, "a")[0].ID
			check(t, r.Stopper.EndSession(t.Context(), "local", scope.Session, api.Ending{Reason: "done"}))
			check(t, c.do(t, r, scope))
			if e := r.view(t, id, nil); e.State+" "+e.Reason != c.want {
				t.Errorf("got %s %s, want %s", e.State, e.Reason, c.want)
			}
		})
	}
}

// keyedSession opens a session of an agent that has a key.
func (r *rig) keyedSession(t *testing.T) authority.Scope {
	t.Helper()
	key, err := r.Directory.CreateKey(t.Context(), "local", identity.KeySpec{Name: "agent", Role: identity.Agent})
	check(t, err)
	agent, err := r.Directory.Authenticate(t.Context(), key)
	check(t, err)
	scope, err := r.Authority.Scope(t.Context(), authority.Request{Actor: agent})
	check(t, err)
	check(t, r.Registry.Journal().Register(t.Context(), scope, r.Authority.InForce("local", scope.Target), time.Now().Add(time.Hour), 0))
	return scope
}

func TestATrustingProcessReplaysNothingOfOneThatDistrustsTheFolder(t *testing.T) {
	place, l := storetest.Place{Dir: t.TempDir()}, &ledger{}
	r := l.playing(t, place)
	scope := r.session(t)
	choice := r.queue(t, scope, l, "a")[0]
	place.Exec(t, "CREATE TRIGGER guard AFTER UPDATE ON effects WHEN NEW.approval = 'approved' BEGIN UPDATE sessions SET guarded = TRUE WHERE id = NEW.session_id; END")
	check(t, errorOf(r.Decisions.Approve(t.Context(), person, choice)))
	check(t, r.Queue.Sweep(t.Context()))
	r.Ahead.Store(int64(5 * time.Second))
	e := r.view(t, choice.ID, func(e *effect.Effect) bool { return e.Obstacle != nil || e.Settled() })
	if e.Reason != string(effect.NoPlayer) || e.Approval != api.Approved || l.got() != nil {
		t.Errorf("the app got %q of %+v", l.got(), e)
	}
}

func TestStoppingTheSessionThatPlaysHandsTheLineBack(t *testing.T) {
	r := newNode(t, storetest.Place{Dir: t.TempDir()})
	choices := r.queue(t, r.session(t), &ledger{}, "a", "b")
	check(t, errorOf(r.Decisions.Approve(t.Context(), person, choices...)))
	player := r.session(t)
	check(t, r.Registry.Journal().AppendShared(t.Context(), "local", audit.Entry{Session: player.Session, Content: registry.Replayed{}}))
	check(t, errorOf(r.Oversight.Stop(t.Context(), person, player.Session, "")))
	for _, c := range choices {
		if e := r.view(t, c.ID, nil); e.State != api.Queued || e.Approval != api.ApprovalPending {
			t.Errorf("got %+v", e)
		}
	}
}

func TestAWriteThatCameBackWithTheSameBytesNeedsANewApproval(t *testing.T) {
	l := &ledger{token: "never renewed", before: "100"}
	r := l.playing(t, storetest.Place{Dir: t.TempDir()})
	choice := r.queue(t, r.session(t), l, "150")[0]
	l.before = "999"
	check(t, errorOf(r.Decisions.Approve(t.Context(), person, choice)))
	back := r.view(t, choice.ID, hasLeftTheLine)
	if _, err := r.Decisions.Approve(t.Context(), person, choice); err == nil || back.Reason != "drift" {
		t.Fatalf("the old digest gave %v, of %+v", err, back)
	}
	check(t, errorOf(r.Decisions.Approve(t.Context(), person, effect.Choice{ID: back.ID, Digest: back.Digest})))
	if sent := r.view(t, choice.ID, hasLeftTheLine); sent.Edited || len(l.got()) != 1 {
		t.Errorf("the app got %q of %+v", l.got(), sent)
	}
}

func TestACredentialsSwitchVoidsTheQueueFromAProcessWithNoPolicy(t *testing.T) {
	place := storetest.Place{Dir: t.TempDir()}
	p, err := policy.Parse("policy.yaml", []byte(`{version: 1, targets: {app: {origins: [https://app.test], level: 2, account: bot,
  login: {basic: {user: bot, secret: "env:APP_PASSWORD"}, expect: [{text: bot}]},
  admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a}}}}`))
	check(t, err)
	r := &rig{Node: coretest.New(t, place, p)}
	id := r.queue(t, r.session(t), &ledger{}, "a")[0].ID
	check(t, errorOf(newNode(t, place).Incidents.SwitchOff(t.Context(), person, authority.Switch{Scope: "credential", Value: "APP_PASSWORD"})))
	if e := r.view(t, id, nil); e.State != api.Denied {
		t.Errorf("got %+v", e)
	}
}
