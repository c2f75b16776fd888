package core_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/core/coretest"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
	"interlock/internal/storage/store/storetest"
)

func TestMain(m *testing.M) {
	defer storetest.Stop()
	m.Run()
}

var person = identity.Owner("local")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// A counted is a proposal that would be sent as often as it is told to.
type counted struct{ sends atomic.Int32 }

func (c *counted) Change() change.Change {
	return change.Change{Kind: change.Request, Method: "POST", Digest: "digest"}
}
func (c *counted) Edit([]change.Edit) (change.Proposal, error)    { return c, nil }
func (c *counted) Connect(context.Context) (change.Sender, error) { return c, nil }
func (c *counted) Drop()                                          {}
func (c *counted) Abandon()                                       {}

func (c *counted) Send(context.Context) (change.Response, error) {
	c.sends.Add(1)
	return change.Response{}, errors.New("lost")
}

// A rig is one node with a clock that the test can move, and one held write.
type rig struct {
	*coretest.Node
	write counted
	held  *effect.Effect
}

func newNode(t *testing.T, place storetest.Place) *rig {
	t.Helper()
	p, _ := policy.Allow("local", "", []string{"app.test"}, nil)
	return &rig{Node: coretest.New(t, place, p)}
}

func each(t *testing.T, test func(*testing.T, *rig, storetest.Place)) {
	storetest.Each(t, func(t *testing.T, place storetest.Place) {
		before := goleak.IgnoreCurrent()
		t.Cleanup(func() { goleak.VerifyNone(t, before) })
		r := newNode(t, place)
		scope, err := r.newSession(t.Context())
		if err == nil {
			r.held, err = r.Proposals.Propose(t.Context(), scope, nil, effect.Caught{Proposal: &r.write})
		}
		if err == nil {
			_, err = r.Proposals.Commit(t.Context(), scope.Actor, r.held.ID, "")
		}
		if err != nil {
			t.Fatal(err)
		}
		test(t, r, place)
	})
}

func (r *rig) want(t *testing.T, state string, sends int32) {
	t.Helper()
	if e, err := r.Effects.Get(t.Context(), person, r.held.ID); err != nil || e.State != state || r.write.sends.Load() != sends {
		t.Errorf("got %+v, %v after %d sends; want %s after %d", e, err, r.write.sends.Load(), state, sends)
	}
}

func TestApprovalsRacingOnTwoNodesSendOnce(t *testing.T) {
	each(t, func(t *testing.T, r *rig, place storetest.Place) {
		var approvals sync.WaitGroup
		var accepted atomic.Int32
		for _, node := range []*rig{r, newNode(t, place)} {
			for range 10 {
				approvals.Go(func() {
					if _, err := node.Inbox.Approve(t.Context(), person, r.held.ID, "digest", nil); err == nil {
						accepted.Add(1)
					}
				})
			}
		}
		approvals.Wait()
		r.want(t, api.Unknown, 1)
		if accepted.Load() != 1 {
			t.Errorf("%d approvals were accepted", accepted.Load())
		}
	})
}

func TestTimeNeverApproves(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		r.Ahead.Store(int64(policy.MaxLifetime + time.Second))
		if _, err := r.Inbox.Approve(t.Context(), person, r.held.ID, "digest", nil); !fault.Is(err, fault.SessionEnded) {
			t.Errorf("a late approval gave %v", err)
		}
		if err := r.Sweep(t.Context()); err != nil {
			t.Error(err)
		}
		r.want(t, api.Queued, 0)
		r.Ahead.Add(int64(8 * 24 * time.Hour))
		check(t, r.Sweep(t.Context()))
		r.want(t, api.Expired, 0)
	})
}

func TestChangingAColumnApprovesNothing(t *testing.T) {
	each(t, func(t *testing.T, r *rig, place storetest.Place) {
		place.Exec(t, "UPDATE effects SET approval = 'approved', version = version + 1")
		if _, err := r.Effects.Get(t.Context(), person, r.held.ID); err == nil || r.write.sends.Load() != 0 {
			t.Errorf("got %v after %d sends", err, r.write.sends.Load())
		}
	})
}

func TestNotAppliedOnlyWellAfterTheDeadline(t *testing.T) {
	each(t, func(t *testing.T, r *rig, _ storetest.Place) {
		if _, err := r.Inbox.Approve(t.Context(), person, r.held.ID, "digest", nil); err != nil {
			t.Fatal(err)
		}
		if _, err := r.Inbox.Reconcile(t.Context(), person, r.held.ID, false, ""); !fault.Is(err, fault.Conflict) {
			t.Errorf("at once: %v", err)
		}
		r.Ahead.Store(int64(time.Minute))
		if e, err := r.Inbox.Reconcile(t.Context(), person, r.held.ID, false, "not there"); err != nil || e.Reason != "not_applied" {
			t.Errorf("later: %+v, %v", e, err)
		}
		r.want(t, api.Denied, 1)
	})
}

func (r *rig) newSession(ctx context.Context) (authority.Scope, error) {
	scope, err := r.Authority.Scope(ctx, authority.Request{Actor: identity.StdioAgent("local")})
	scope.Expires = r.Now().Add(policy.MaxLifetime)
	return scope, errors.Join(err, r.DB.Write(ctx, "local", func(tx *store.Tx) error { return tx.AddSession(scope.Row(r.Now().Add(time.Minute).UnixMilli())) }))
}
