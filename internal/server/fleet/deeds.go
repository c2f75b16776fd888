package fleet

import (
	"context"
	"time"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/surface"
)

// What one node can ask of another.
const (
	deedCall       = "call"
	deedCallOwn    = "call own"
	deedFrame      = "frame"
	deedController = "controller"
	deedTakeOver   = "take over"
	deedGive       = "give"
	deedHandBack   = "hand back"
	deedRewind     = "rewind"
)

// glancePatience keeps a console's page from waiting on a node that has died.
const glancePatience = 4 * time.Second

// run carries out an order on this node.
func (f *Fleet) run(ctx context.Context, id string, o order) (a answer) {
	var err error
	switch o.Deed {
	case deedCall:
		a.Result = f.host.Call(ctx, o.Actor, o.Tool, o.Args)
	case deedCallOwn:
		if c := f.clientOf(o.Actor); c.owns(id) {
			a.Result = c.run(ctx, o)
		}
	case deedFrame:
		a.Image, err = f.host.Frame(ctx, o.Actor, id)
	case deedController:
		a.ID = f.host.Controller(ctx, o.Actor, id)
	case deedTakeOver:
		err = f.host.TakeOver(ctx, o.Actor, id)
	case deedGive:
		err = f.host.Give(ctx, o.Actor, id, o.Input)
	case deedHandBack:
		err = f.host.HandBack(ctx, o.Actor, id, o.Note, o.Keep)
	case deedRewind:
		a.ID, err = f.host.Rewind(ctx, o.Actor, id, o.Seq)
	default:
		err = fault.New(fault.Unavailable, "the node that runs the session cannot %s", o.Deed).Next("Run the same build on every node.")
	}
	a.Error = fault.From(err)
	return a
}

// do carries out a person's order wherever the session lives, or here if it has ended.
func (f *Fleet) do(ctx context.Context, id string, o order) (a answer, err error) {
	if o.Deed != deedFrame && o.Deed != deedController { // those only look
		if err := f.authority.Check(ctx, o.Actor, authority.Deciding(id)); err != nil {
			return a, err
		}
	}
	if row, found := f.elsewhere(ctx, o.Actor.Tenant, id); found {
		a, err = f.pass(ctx, row, o)
	} else {
		a = f.run(ctx, id, o)
	}
	if a.Error != nil {
		return a, a.Error
	}
	return a, err
}

// Frame is the host's, on any node.
func (f *Fleet) Frame(ctx context.Context, person identity.Actor, id string) (*surface.Image, error) {
	ctx, cancel := context.WithTimeout(ctx, glancePatience)
	defer cancel()
	a, err := f.do(ctx, id, order{Deed: deedFrame, Actor: person})
	return a.Image, err
}

// Controller is the host's, on any node.
func (f *Fleet) Controller(ctx context.Context, person identity.Actor, id string) string {
	ctx, cancel := context.WithTimeout(ctx, glancePatience)
	defer cancel()
	a, _ := f.do(ctx, id, order{Deed: deedController, Actor: person}) // a session that does not answer has none
	return a.ID
}

// TakeOver is the host's, on any node.
func (f *Fleet) TakeOver(ctx context.Context, person identity.Actor, id string) error {
	_, err := f.do(ctx, id, order{Deed: deedTakeOver, Actor: person})
	return err
}

// Give is the host's, on any node.
func (f *Fleet) Give(ctx context.Context, person identity.Actor, id string, input api.Action) error {
	_, err := f.do(ctx, id, order{Deed: deedGive, Actor: person, Input: input})
	return err
}

// HandBack is the host's, on any node.
func (f *Fleet) HandBack(ctx context.Context, person identity.Actor, id, note string, keep time.Duration) error {
	_, err := f.do(ctx, id, order{Deed: deedHandBack, Actor: person, Note: note, Keep: keep})
	return err
}

// Rewind is the host's. It runs beside a session that still lives, so that its agent is told of the fresh one.
func (f *Fleet) Rewind(ctx context.Context, person identity.Actor, id string, seq int64) (fresh string, err error) {
	a, err := f.do(ctx, id, order{Deed: deedRewind, Actor: person, Seq: seq})
	return a.ID, err
}
