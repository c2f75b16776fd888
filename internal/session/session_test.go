package session

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"interlock/api"
	"interlock/internal/agent/driver"
	"interlock/internal/core/authority"
	"interlock/internal/core/coretest"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/report/timeline"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
	"interlock/internal/surface"
	"interlock/internal/surface/surfacetest"
)

var (
	owner = identity.Owner("local")
	agent = identity.StdioAgent("local")
	save  = api.Action{Kind: "click", Ref: "save"}
)

func fill(text string) api.Action { return api.Action{Kind: "fill", Ref: "note", Text: &text} }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// A rig is a host with one open session on a fake form, a real gate and a real store.
type rig struct {
	*coretest.Node
	*driver.Driver
	t     *testing.T
	place storetest.Place
	host  *Host
	app   *surfacetest.App

	mu sync.Mutex
	// inputs has, for each input that reached the surface, its kind and the newest record of input at that moment.
	inputs []string
}

func newRig(t *testing.T, moreKeys string) *rig {
	t.Parallel()
	r := &rig{t: t, place: storetest.Place{Dir: t.TempDir()}, app: surfacetest.NewApp(t)}
	p, err := policy.Parse("", fmt.Appendf(nil, "version: 1\ntargets:\n  app: {origins: [%q], level: 2, %s}", r.app.URL, moreKeys))
	check(t, err)
	r.Node = coretest.New(t, r.place, p)
	r.host = NewHost(Config{Core: r.Core, Capacity: Capacity{Node: 1}, Surfaces: map[string]surface.Opener{policy.Browser: surfacetest.Opener(r.beforeInput)}})
	t.Cleanup(r.host.Close)
	r.Driver = driver.New(func(ctx context.Context, tool string, args json.RawMessage) *api.Result {
		return r.host.Call(ctx, agent, tool, args)
	})
	check(t, errorOf(r.Open(t.Context(), api.OpenArgs{})))
	return r
}

func (r *rig) beforeInput(a surface.Action) error {
	records, err := r.DB.Read(context.Background(), "local").Records(0, 1000)
	records = slices.DeleteFunc(records, func(record store.Record) bool {
		return !slices.Contains([]string{"action", "person.acted", "recovery"}, record.Kind)
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(records) > len(r.inputs) {
		r.inputs = append(r.inputs, a.Kind+" after "+records[len(r.inputs)].Kind)
	} else {
		r.inputs = append(r.inputs, a.Kind+" with no record")
	}
	if a.Typed() == "refused" {
		return fault.New(fault.NotActionable, "the field refuses that")
	}
	return err
}

func (r *rig) stage(actions ...api.Action) *api.Result {
	r.t.Helper()
	result, err := r.Stage(r.t.Context(), actions...)
	check(r.t, err)
	return result
}

func (r *rig) wantWrites(want ...string) {
	r.t.Helper()
	if got := r.app.Got("POST"); !slices.Equal(got, want) {
		r.t.Errorf("the app got %q, want %q", got, want)
	}
}

func wantNotice(t *testing.T, r *api.Result, code string) {
	t.Helper()
	if !slices.ContainsFunc(r.Notices, func(n api.Notice) bool { return n.Code == code }) {
		t.Errorf("want the notice %s, got %v", code, r.Notices)
	}
}

func TestAWriteWaitsForApprovalAndIsSentOnce(t *testing.T) {
	r, ctx := newRig(t, ""), t.Context()
	held := r.stage(fill("one"), save).Effect
	check(t, errorOf(r.Commit(ctx)))
	if _, err := r.Stage(ctx, fill("two")); !fault.Is(err, fault.EffectPending) {
		t.Errorf("acting while it waits gave %v", err)
	}
	r.wantWrites()
	check(t, errorOf(r.Inbox.Approve(ctx, owner, held.ID, held.Digest, nil)))
	check(t, errorOf(r.Commit(ctx)))
	if result, err := r.Readback(ctx); err != nil || result.Effect.State != api.Unknown {
		t.Errorf("got %+v, %v", result.Effect, err)
	}
	r.wantWrites("POST /save note=one")
}

func TestTheNextActionDropsAnUncommittedWrite(t *testing.T) {
	r := newRig(t, "")
	held := r.stage(fill("one"), save).Effect
	wantNotice(t, r.stage(fill("two")), "write_dropped")
	if _, err := r.Inbox.Approve(t.Context(), owner, held.ID, held.Digest, nil); !fault.Is(err, fault.Conflict) {
		t.Errorf("approving it gave %v", err)
	}
	r.wantWrites()
}

func TestEveryAuthorsInputIsRecordedBeforeItRuns(t *testing.T) {
	password := filepath.Join(t.TempDir(), "password")
	check(t, os.WriteFile(password, []byte("a long password"), 0o600))
	r, ctx := newRig(t, `admission: {owner: a, technical_owner: a, missing_api: a, why_not_simpler: a, drift_cost: a, retire_when: a, retirement_owner: a},
    login: {basic: {user: robot, secret: "file:`+password+`"}, expect: [{text: Note}], logout: {request: GET /bye, steps: [{kind: navigate, url: /bye}]}}`), t.Context()
	if result, _ := r.Stage(ctx, fill("refused")); result.Error == nil {
		t.Fatal("the fill did not fail")
	}
	check(t, r.host.TakeOver(ctx, owner, r.Session, ""))
	check(t, r.host.Give(ctx, owner, r.Session, api.Action{Kind: "type", Text: new("mine")}))
	check(t, r.host.HandBack(ctx, owner, r.Session, "", 0))
	check(t, errorOf(r.Close(ctx)))
	want := []string{"navigate after action", "wait after action", "fill after action", "fill after recovery", "type after person.acted", "navigate after action"}
	if r.mu.Lock(); !slices.Equal(r.inputs, want) {
		t.Errorf("got %q\nwant %q", r.inputs, want)
	}
	r.mu.Unlock()
}

func TestWhatCannotBeRecordedDoesNotRun(t *testing.T) {
	r := newRig(t, "")
	r.place.Exec(t, "ALTER TABLE tallies RENAME TO gone")
	if _, err := r.Stage(t.Context(), fill("one")); err == nil {
		t.Error("the action succeeded")
	}
	if r.mu.Lock(); len(r.inputs) != 1 {
		t.Errorf("beside opening the page, the surface got %q", r.inputs[1:])
	}
	r.mu.Unlock()
}

func TestAStaleObservationDoesNothing(t *testing.T) {
	r := newRig(t, "")
	r.View.Observation++
	if result, err := r.Stage(t.Context(), save); !fault.Is(err, fault.StaleObservation) || result.Effect != nil || result.View == "" {
		t.Errorf("got %+v", result)
	}
}

func TestAPersonsWriteIsHeldAndTheAgentSeesNothingMeanwhile(t *testing.T) {
	r, ctx := newRig(t, ""), t.Context()
	agents := r.stage(fill("the agent's"), save).Effect
	check(t, r.host.TakeOver(ctx, owner, r.Session, ""))
	if _, err := r.Observe(ctx, api.ObserveArgs{}); !fault.Is(err, fault.NeedsPerson) {
		t.Errorf("the agent's look gave %v", err)
	}
	check(t, r.host.Give(ctx, owner, r.Session, api.Action{Kind: "type", Text: new("mine")}))
	check(t, r.host.Give(ctx, owner, r.Session, api.Action{Kind: "click", X: new(1.0), Y: new(1.0)}))
	r.wantWrites()
	held, err := r.Effects.List(ctx, owner, store.EffectFilter{States: []string{api.Staged}})
	if err != nil || len(held) != 1 || held[0].ID == agents.ID || held[0].Write.ByHand == nil {
		t.Fatalf("these are held: %+v, %v", held, err)
	}
	check(t, errorOf(r.Inbox.Approve(ctx, owner, held[0].ID, held[0].Write.Digest, nil)))
	check(t, r.host.HandBack(ctx, owner, r.Session, "done", 0))
	result, err := r.Observe(ctx, api.ObserveArgs{})
	check(t, err)
	wantNotice(t, result, "person")
	r.wantWrites("POST /save note=mine")
}

func TestAPauseRefusesActionsButNotLooks(t *testing.T) {
	r, ctx := newRig(t, ""), t.Context()
	check(t, errorOf(r.Oversight.Pause(ctx, owner, r.Session, "")))
	if _, err := r.Stage(ctx, fill("one")); !fault.Is(err, fault.NeedsPerson) {
		t.Errorf("an action gave %v", err)
	}
	check(t, errorOf(r.Observe(ctx, api.ObserveArgs{})))
	check(t, errorOf(r.Oversight.Resume(ctx, owner, r.Session, "")))
	r.stage(fill("one"))
}

func TestASwitchEndsASessionAndItsHeldWrite(t *testing.T) {
	r, ctx := newRig(t, ""), t.Context()
	held := r.stage(fill("one"), save).Effect
	check(t, errorOf(r.Incidents.SwitchOff(ctx, owner, authority.Switch{Scope: "all"})))
	if result, err := r.Observe(ctx, api.ObserveArgs{}); !fault.Is(err, fault.SwitchedOff) || result.Ended == nil {
		t.Errorf("a look gave %+v", result)
	}
	if _, err := r.Inbox.Approve(ctx, owner, held.ID, held.Digest, nil); !fault.Is(err, fault.SwitchedOff) {
		t.Errorf("approving gave %v", err)
	}
	r.wantWrites()
}

func TestAFullNodeRefusesASessionUntilOneCloses(t *testing.T) {
	r, ctx := newRig(t, ""), t.Context()
	if result := r.host.Call(ctx, agent, api.ToolOpen, nil); !fault.Is(result.Error, fault.LimitReached) {
		t.Errorf("a second session gave %+v", result)
	}
	r.stage(fill("never saved"))
	result, err := r.Close(ctx)
	check(t, err)
	wantNotice(t, result, "never_sent")
	check(t, errorOf(r.Open(ctx, api.OpenArgs{})))
}

func TestAReplayReachesItsPointAndSendsNothing(t *testing.T) {
	r, ctx := newRig(t, ""), t.Context()
	r.stage(fill("one"))
	r.stage(fill("two"), save)
	check(t, errorOf(r.Close(ctx)))
	past, err := timeline.Read(ctx, r.Oversight, owner, r.Session)
	check(t, err)
	r.Session, err = r.host.Rewind(ctx, owner, r.Session, past.Actions[1].Seq)
	check(t, err)
	if result, err := r.Observe(ctx, api.ObserveArgs{}); err != nil || !strings.Contains(result.View, `value="one"`) {
		t.Errorf("the replay shows %q: %v", result.View, err)
	}
	r.wantWrites()
}
