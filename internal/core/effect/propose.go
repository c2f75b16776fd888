package effect

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/fault"
	"interlock/internal/gate/readback"
	"interlock/internal/policy"
	"interlock/internal/storage/store"
)

// Proposals is the agent's side of an effect: preparing it, holding its write, committing it and withdrawing it.
type Proposals struct {
	records   *records
	reader    *Reader
	sessions  *registry.Sessions
	tables    *approval.Tables
	baselines baselines
	sender    *sender
}

// maxQuery bounds a request line. The fields have the whole query.
const maxQuery = 500

// A Caught is a write that a session has caught, and where it came from.
type Caught struct {
	change.Proposal
	// From is the screen that it was made from.
	From       policy.Sight
	Screenshot string
	ByHand     *identity.Actor
	Told
	// Follower is nil if the write's surface cannot say more of it.
	Follower Follower
	// Steps would make it again, or NoReplay says why none would. Account is as in replay.Match.
	Steps             json.RawMessage
	NoReplay, Account string
	// Earlier, if not nil, is the same replay's write from a moment before, which shows the fields that each load renews.
	Earlier change.Proposal
}

// Propose stores a caught write, as an ad hoc effect or as the write of a prepared one, and sends it when it may.
// The write belongs to this package from here on, whatever Propose returns.
func (p *Proposals) Propose(ctx context.Context, scope authority.Scope, prepared *Effect, caught Caught) (e *Effect, err error) {
	var shown readback.Rows
	if prepared != nil {
		shown, err = p.baselines.preview(ctx, prepared, caught)
	}
	if err == nil {
		err = p.records.db.Write(ctx, scope.Actor.Tenant, func(tx *store.Tx) (err error) {
			e, err = p.stage(tx, scope, prepared, caught, shown)
			return err
		})
	}
	if err == nil && e.State == api.Denied {
		err = e.NotSent()
	}
	if err != nil {
		caught.Drop()
		return nil, err
	}
	p.sender.hold(e, &held{Proposal: caught.Proposal, session: scope.Session, shown: shown, follower: caught.Follower})
	return e, nil
}

func (p *Proposals) stage(tx *store.Tx, scope authority.Scope, prepared *Effect, caught Caught, shown readback.Rows) (e *Effect, err error) {
	r := p.records
	if err := p.sessions.CheckIn(tx, scope.Session, registry.Live); err != nil {
		return nil, err
	}
	e, c, path := r.begin(scope), caught.Change(), append(slices.Clone(toPrepared), api.Staged)
	if prepared != nil {
		path = []string{api.Staged}
		e, err = r.load(tx, prepared.ID)
	} else if c.Likely != api.LikelyRead { // one that is approved as a write is checked when it is sent
		err = r.checkWrite(tx, e, c)
	}
	if err != nil {
		return nil, err
	}
	if err := r.describeWrite(tx, e, caught); err != nil {
		return nil, err
	}
	staged := Event{Name: "staged", Write: e.Write, Page: caught.From.Path}
	if err := r.authority.Permit(tx, scope, e.Need()); fault.Is(err, fault.SwitchedOff) { // it is kept, so that people see what the switch has stopped
		if err := r.move(tx, e, staged, path...); err != nil {
			return nil, err
		}
		return e, r.deny(tx, e, fault.From(err))
	} else if err != nil {
		return nil, err
	}
	if err := r.checkNotRejected(tx, e); err != nil {
		return nil, err
	}
	if e.Approval == api.ApprovalNone {
		if class := policy.SensitivityOf(c); class != "" {
			e.Approval, e.Write.Warning = api.ApprovalRequired, strings.TrimSpace(e.Write.Warning+" It is "+class.Words()+", which always needs a person.")
		}
	}
	if err := r.keepForLater(tx, e, caught, shown); err != nil {
		return nil, err
	}
	return e, r.move(tx, e, staged, path...)
}

// describeWrite gives an effect what is stored of a caught write.
func (r *records) describeWrite(tx *store.Tx, e *Effect, caught Caught) (err error) {
	c := caught.Change()
	if e.RouteKey, err = r.keys.Hash(tx, true, "route", c.Summary()); err != nil {
		return err
	}
	e.Write = &Write{
		ID: store.NewID("w"), Kind: c.Kind, Summary: c.Summary(), Origin: c.Origin, At: r.now().UnixMilli(), Digest: c.Digest, Warning: c.Warning,
		Screenshot: caught.Screenshot, Fingerprint: caught.From.Fingerprint(), Form: caught.From.Form, ByHand: caught.ByHand,
		Query: fault.Clip(c.Query, maxQuery), Told: caught.Told, Likely: c.Likely, ReadOnly: c.ReadOnly, AfterSave: c.AfterSave,
	}
	if c.Kind == change.Request && e.Operation == "" {
		samples := shape.Of(c)
		e.Write.Shapes, e.Write.HasCode = samples.Shapes(), samples.HasCode()
	}
	if e.Write.Fields, e.Write.Whole, err = r.storeFields(tx, e.SessionID, c.Shown()); err != nil {
		return err
	}
	if c.Kind.Verified() == change.ByCheck {
		e.Postcondition, e.Compensates = c.Check.Expect, c.Undoes
	}
	return r.findTwin(tx, e, c)
}

// Open returns a session's effects that are unsent or on their way, oldest first.
func (p *Proposals) Open(ctx context.Context, scope authority.Scope) ([]*Effect, error) {
	filter := store.EffectFilter{Session: scope.Session, States: []string{api.Prepared, api.Staged, api.Committing}, OldestFirst: true}
	return p.records.loadAll(p.records.db.Read(ctx, scope.Actor.Tenant), filter)
}

// Rows returns the unencrypted part of all a session's effects, oldest first.
func (p *Proposals) Rows(ctx context.Context, scope authority.Scope) ([]store.Effect, error) {
	return p.records.db.Read(ctx, scope.Actor.Tenant).Effects(store.EffectFilter{Session: scope.Session, OldestFirst: true})
}
