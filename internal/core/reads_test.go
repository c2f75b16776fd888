package core_test

import (
	"context"
	"testing"
	"time"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/storage/store/storetest"
)

// A call is a write of one command, which the app answers as it is told to. A reread always finds it.
type call struct {
	counted
	command string
	answer  change.Response
}

func (c *call) Change() change.Change {
	return change.Change{
		Kind: change.Request, Method: "POST", Origin: "https://app.test", Path: "/rpc", Digest: "digest", Content: c.command,
		Fields: []change.Field{{Name: "method", Value: c.command, In: change.InBody}},
	}
}
func (c *call) Connect(context.Context) (change.Sender, error)           { return c, nil }
func (c *call) Send(context.Context) (change.Response, error)            { return c.answer, nil }
func (c *call) Changes([]change.Edit) []api.Change                       { return nil }
func (c *call) BeginReread(context.Context, []change.Edit) effect.Reread { return c }
func (c *call) Judge(context.Context) api.Reread                         { return api.Reread{Result: api.RereadFound} }
func (c *call) Close()                                                   {}

func (r *rig) approveAndSettle(t *testing.T, c *call) *effect.Effect {
	t.Helper()
	ctx := t.Context()
	scope, err := r.newSession(ctx)
	check(t, err)
	e, err := r.Proposals.Propose(ctx, scope, nil, effect.Caught{Proposal: c, Follower: c})
	check(t, err)
	check(t, errorOf(r.Inbox.Approve(ctx, person, e.ID, "digest", nil)))
	e, err = r.Effects.Await(ctx, e, time.Minute, func(e *effect.Effect) bool { return e.Sending != nil && e.Sending.Reread != nil })
	check(t, err)
	return e
}

func TestARefusedWriteIsNotVerifiedWhateverARereadFinds(t *testing.T) {
	r := newNode(t, storetest.Place{Dir: t.TempDir()})
	for want, c := range map[string]*call{
		api.Verified: {command: "save", answer: change.Response{Status: 200}},
		api.Unknown:  {command: "update", answer: change.Response{Status: 200, Refused: true}},
	} {
		if e := r.approveAndSettle(t, c); e.State != want {
			t.Errorf("after %+v it is %s", c.answer, e.State)
		}
	}
}

func TestTheShapeOfAnApprovedWriteIsNeverRememberedAsHarmless(t *testing.T) {
	r := newNode(t, storetest.Place{Dir: t.TempDir()})
	target := r.approveAndSettle(t, &call{command: "model.mail.read"}).Scope.Target
	for _, c := range []struct {
		command, then  string
		widen, refused bool
	}{
		{"model.mail.read", authority.OnlyReads, false, true},
		{"model.mail.read", authority.AfterSave, false, true},
		{"model.party.read", authority.OnlyReads, true, true},
		{"model.party.read", authority.OnlyReads, false, false},
		{"model.mail.read", authority.AlwaysDrop, false, false},
	} {
		rules := authority.RulesFor(shape.Of((&call{command: c.command}).Change()).Shapes(), c.then, c.widen)
		if err := r.Authority.Shapes().Remember(t.Context(), person, target, rules...); fault.Is(err, fault.Conflict) != c.refused || !c.refused && err != nil {
			t.Errorf("%s: got %v", rules[0], err)
		}
	}
}
