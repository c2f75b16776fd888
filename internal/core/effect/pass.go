package effect

import (
	"cmp"
	"context"
	"errors"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// A ReadChoice is a person's word that a held request only reads.
type ReadChoice struct {
	ID, Digest string
	// Remember, if not empty, is what to keep of its shape: authority.OnlyReads or authority.AfterSave. Widen keeps its family.
	Remember string
	Widen    bool
}

// Pass lets a held request through as a read: it is not claimed, verified or reconciled. Once its shape
// is remembered, the other held requests of that shape go too.
func (d *Decisions) Pass(ctx context.Context, person identity.Actor, c ReadChoice) (*Effect, error) {
	if c.Remember != "" {
		if c.Remember != authority.OnlyReads && c.Remember != authority.AfterSave {
			return nil, fault.New(fault.InvalidInput, "%q is nothing that can be remembered of a read", fault.Clip(c.Remember, 40)).Next("Nothing was sent. Load the page again.")
		}
		if err := d.remember(ctx, person, c); err != nil {
			return nil, err
		}
	}
	e, err := d.decideOne(ctx, person, c.ID, "", func(tx *store.Tx, e *Effect, decision *approval.Decision) error {
		return d.markPassing(tx, e, c.Digest, decision)
	})
	if err != nil {
		return nil, err
	}
	if c.Remember == authority.OnlyReads {
		d.PassRemembered(ctx, person)
	}
	passed := []*Effect{e}
	err = d.awaitSends(ctx, passed)
	return passed[0], err
}

func checkPassable(e *Effect, digest string) error {
	switch {
	case e.Approvable() && !e.Passable():
		return fault.New(fault.Conflict, "effect %s is an operation's write, or no request, and so is not a read", e.ID).Next("Approve it or reject it.")
	case !e.Approvable():
		return tooLate(e, "let through")
	}
	return checkDigest(e, digest)
}

func (d *Decisions) markPassing(tx *store.Tx, e *Effect, digest string, decision *approval.Decision) error {
	if err := checkPassable(e, digest); err != nil {
		return err
	}
	if !e.LikelyReads() {
		if err := checkOwnWrite(e, decision.By); err != nil {
			return err
		}
	}
	if err := errors.Join(d.records.authority.CheckApprover(tx, e.Scope, decision.By), d.sessions.CheckIn(tx, e.SessionID, registry.Live)); err != nil {
		return err
	}
	decision.Digest = digest
	e.Approval, e.Decision, e.AsRead, e.Obstacle = api.Approved, decision, true, nil
	return d.records.move(tx, e, Event{Name: "let_through", Decision: decision})
}

// remember keeps an admin's word on the shape of a held request.
func (d *Decisions) remember(ctx context.Context, admin identity.Actor, c ReadChoice) error {
	e, err := d.reader.Get(ctx, admin, c.ID)
	if err == nil {
		err = cmp.Or(admin.Require(identity.Administer), checkPassable(e, c.Digest))
	}
	switch {
	case err != nil:
		return err
	case e.Write.Shapes == nil:
		return fault.New(fault.InvalidInput, "this request has no fields that would tell it from others").Next("Nothing was sent or remembered. Answer for this one alone.")
	case e.Write.HasCode && c.Remember != authority.AlwaysDrop:
		return fault.New(fault.InvalidInput, "this request carries code, such as SQL, so the next of its shape could do anything").Next("Nothing was sent or remembered. Answer for this one alone.")
	}
	return d.records.authority.Shapes().Remember(ctx, admin, e.Scope.Target, authority.RulesFor(e.Write.Shapes, c.Remember, c.Widen)...)
}

// PassRemembered lets through the held requests whose shapes an admin has just said only read. One that cannot go stays held.
func (d *Decisions) PassRemembered(ctx context.Context, admin identity.Actor) {
	held, _ := d.reader.List(ctx, admin, store.EffectFilter{States: []string{api.Staged}})
	for _, e := range held {
		if !e.Passable() || e.Write.HasCode || !e.LikelyReads() {
			continue
		}
		if reads, _ := d.records.authority.Shapes().OnlyRead(d.records.read(ctx, e), e.Scope.Target, e.Write.Shapes); reads {
			_, _ = d.decideOne(ctx, admin, e.ID, "", func(tx *store.Tx, now *Effect, decision *approval.Decision) error {
				return d.markPassing(tx, now, e.Write.Digest, decision)
			})
		}
	}
}

// DropAlways has every request of a held one's shape dropped from now on, and denies that one.
func (d *Decisions) DropAlways(ctx context.Context, admin identity.Actor, id, digest string) error {
	if err := d.remember(ctx, admin, ReadChoice{ID: id, Digest: digest, Remember: authority.AlwaysDrop}); err != nil {
		return err
	}
	return d.records.authority.Apply(ctx, admin, authority.AdminStops, func(tx *store.Tx) (audit.Entry, error) {
		e, err := d.records.load(tx, id)
		if err == nil && e.Unsent() {
			err = d.records.deny(tx, e, fault.New("made_a_rule", "An admin has said that such requests are to be dropped. Carry on without it."))
		}
		return authority.Recorded, err
	})
}

// pass sends a request that a person let through as a read, and reports whether it may have left.
func (s *sender) pass(ctx context.Context, e *Effect, write *held) (left bool, err error) {
	r := s.records
	read, ok := write.Proposal.(change.Passable)
	if !ok || write.Change().Digest != e.Write.Digest {
		return false, fault.New(fault.Conflict, "the request is not the one that was let through")
	}
	connection, err := read.Pass(ctx)
	if err != nil {
		return false, err
	}
	sendCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sendWindow)
	defer cancel()
	if _, err := r.update(ctx, e.tenant, e.ID, func(tx *store.Tx, now *Effect) error {
		if now.Version != e.Version {
			return store.ErrChanged
		}
		if err := errors.Join(s.sessions.CheckIn(tx, e.SessionID, registry.Live), r.authority.Permit(tx, e.Scope, e.Need())); err != nil {
			return err
		}
		return r.move(tx, now, Event{Name: "passing"})
	}); err != nil {
		connection.Abandon()
		return false, err
	}
	response, sendErr := connection.Send(sendCtx)
	_, err = r.update(ctx, e.tenant, e.ID, func(tx *store.Tx, e *Effect) error {
		if e.State != api.Staged {
			return nil
		}
		if e.Sent, e.Explanation = api.SentYes, "A person let it through as a read."; sendErr != nil {
			e.Sent, e.Explanation = api.SentMaybe, "A person let it through as a read, but no answer came: "+sendErr.Error()
		}
		return r.move(tx, e, Event{Name: api.Passed, Response: &response}, api.Passed)
	})
	return true, err
}
