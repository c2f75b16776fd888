package fleet

import (
	"context"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/session"
)

// What one node can ask of another.
const (
	methodCall        = "call"
	methodCallOwn     = "call own"
	methodFrame       = "frame"
	methodController  = "controller"
	methodTakeOver    = "take over"
	methodGive        = "give"
	methodHandBack    = "hand back"
	methodRewind      = "rewind"
	methodRecorded    = "recorded"
	methodReviewLogin = "review a login"
	methodSaveLogin   = "save a login"
)

// viewTimeout keeps a console's page from waiting on a node that has died.
const viewTimeout = 4 * time.Second

// run runs a request on this node.
func (f *Fleet) run(ctx context.Context, id string, req request) (a answer) {
	var err error
	switch req.Method {
	case methodCall:
		a.Result = f.host.Call(ctx, req.Actor, req.Tool, req.Args)
	case methodCallOwn:
		if c := f.clientOf(req.Actor); c.owns(id) {
			a.Result = c.run(ctx, req)
		}
	case methodFrame:
		a.Frame, err = f.host.Frame(ctx, req.Actor, id, req.After)
	case methodController:
		a.Person = f.host.Controller(ctx, req.Actor, id)
	case methodTakeOver:
		err = f.host.TakeOver(ctx, req.Actor, id, req.From)
	case methodGive:
		err = f.host.Give(ctx, req.Actor, id, req.Inputs...)
	case methodHandBack:
		err = f.host.HandBack(ctx, req.Actor, id, req.Note, req.Keep)
	case methodRewind:
		a.ID, err = f.host.Rewind(ctx, req.Actor, id, req.Seq)
	case methodRecorded:
		a.Recorded, err = f.host.Recorded(ctx, req.Actor, id)
	case methodReviewLogin:
		a.Login, err = f.host.ReviewLogin(ctx, req.Actor, id)
	case methodSaveLogin:
		err = f.host.SaveLogin(ctx, req.Actor, id, req.Login)
	default:
		err = fault.New(fault.Unavailable, "the node that runs the session cannot %s", req.Method).Next("Run the same build on every node.")
	}
	a.Error = fault.From(err)
	return a
}

// do runs a person's request wherever the session lives, or here if it has ended.
func (f *Fleet) do(ctx context.Context, id string, req request) (a answer, err error) {
	if req.Method != methodFrame && req.Method != methodController && req.Method != methodRecorded { // those only look
		if err := f.authority.Check(ctx, req.Actor, authority.Deciding(id)); err != nil {
			return a, err
		}
	}
	if row, found := f.elsewhere(ctx, req.Actor.Tenant, id); found {
		a, err = f.pass(ctx, row, req)
	} else {
		a = f.run(ctx, id, req)
	}
	if a.Error != nil {
		return a, a.Error
	}
	return a, err
}

// Frame is the host's, on any node.
func (f *Fleet) Frame(ctx context.Context, person identity.Actor, id, after string) (*session.Frame, error) {
	timeout := viewTimeout
	if after != "" { // it first waits for a change
		timeout *= 2
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	a, err := f.do(ctx, id, request{Method: methodFrame, Actor: person, After: after})
	if err == nil && a.Frame == nil {
		err = fault.New(fault.Unavailable, "the node that runs the session sent no picture").Next("Run the same build on every node.")
	}
	return a.Frame, err
}

// Controller is the host's, on any node.
func (f *Fleet) Controller(ctx context.Context, person identity.Actor, id string) *identity.Actor {
	ctx, cancel := context.WithTimeout(ctx, viewTimeout)
	defer cancel()
	a, _ := f.do(ctx, id, request{Method: methodController, Actor: person}) // a session that does not answer has none
	return a.Person
}

// Recorded is the host's, on any node.
func (f *Fleet) Recorded(ctx context.Context, person identity.Actor, id string) session.Recorded {
	ctx, cancel := context.WithTimeout(ctx, viewTimeout)
	defer cancel()
	a, _ := f.do(ctx, id, request{Method: methodRecorded, Actor: person}) // a session that does not answer records nothing
	return a.Recorded
}

// ReviewLogin is the host's, on any node.
func (f *Fleet) ReviewLogin(ctx context.Context, admin identity.Actor, id string) (session.LoginReview, error) {
	a, err := f.do(ctx, id, request{Method: methodReviewLogin, Actor: admin})
	return a.Login, err
}

// SaveLogin is the host's. Its rehearsal runs on the session's node.
func (f *Fleet) SaveLogin(ctx context.Context, admin identity.Actor, id string, choice session.LoginChoice) error {
	_, err := f.do(ctx, id, request{Method: methodSaveLogin, Actor: admin, Login: choice})
	return err
}

// TakeOver is the host's, on any node.
func (f *Fleet) TakeOver(ctx context.Context, person identity.Actor, id, from string) error {
	_, err := f.do(ctx, id, request{Method: methodTakeOver, Actor: person, From: from})
	return err
}

// Give is the host's, on any node.
func (f *Fleet) Give(ctx context.Context, person identity.Actor, id string, inputs ...api.Action) error {
	_, err := f.do(ctx, id, request{Method: methodGive, Actor: person, Inputs: inputs})
	return err
}

// HandBack is the host's, on any node.
func (f *Fleet) HandBack(ctx context.Context, person identity.Actor, id, note string, keep time.Duration) error {
	_, err := f.do(ctx, id, request{Method: methodHandBack, Actor: person, Note: note, Keep: keep})
	return err
}

// Rewind is the host's. It runs beside a session that still lives, so that its agent is told of the fresh one.
func (f *Fleet) Rewind(ctx context.Context, person identity.Actor, id string, seq int64) (fresh string, err error) {
	a, err := f.do(ctx, id, request{Method: methodRewind, Actor: person, Seq: seq})
	return a.ID, err
}

// ShowRound is the host's. Its session lives on this node.
func (f *Fleet) ShowRound(ctx context.Context, admin identity.Actor, target string) (session string, err error) {
	return f.host.ShowRound(ctx, admin, target)
}
