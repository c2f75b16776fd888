// Package inbox is what people decide on: held writes and tables, as one list under one set of ids.
package inbox

import (
	"context"
	"sync"

	"interlock/api"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// An Item is an effect or a table, as a person sees it.
type Item struct {
	api.Effect
	Scope authority.Scope
	// Created is in Unix milliseconds.
	Created  int64
	Decision *approval.Decision
	// Approvable is set if a person may approve it, and Rejectable if they may reject it.
	Approvable, Rejectable bool
	// Record is the stored effect, or nil for a table.
	Record *effect.Effect
}

// An Inbox lists items, and passes a decision to whichever part owns the item.
type Inbox struct {
	db        *store.Store
	effects   *effect.Reader
	decisions *effect.Decisions
	tables    *approval.Tables
	// places has each tenant's waiting items, so that only those that have changed are decrypted again.
	places sync.Map
}

// New returns the inbox of a store.
func New(db *store.Store, effects *effect.Reader, decisions *effect.Decisions, tables *approval.Tables) *Inbox {
	return &Inbox{db: db, effects: effects, decisions: decisions, tables: tables}
}

func (in *Inbox) ofEffect(e *effect.Effect, err error) (Item, error) {
	if e == nil {
		return Item{}, err
	}
	return Item{in.effects.View(e), e.Scope, e.CreatedAt, e.Decision, e.Approvable(), e.Unsent(), e}, err
}

func (in *Inbox) ofTable(t *approval.Approval, err error) (Item, error) {
	if err != nil {
		return Item{}, err
	}
	return Item{in.tables.View(t), t.Scope, t.CreatedAt, t.Decision, t.Approvable(), t.Standing(), nil}, nil
}

func (in *Inbox) isTable(ctx context.Context, person identity.Actor, id string) bool {
	_, err := in.db.Read(ctx, person.Tenant).Approval(store.OfTable, id)
	return err == nil // a failing store fails the effect's own lookup too
}

// Get returns an item. Of a large write it has only a preview.
func (in *Inbox) Get(ctx context.Context, person identity.Actor, id string) (Item, error) {
	if err := person.Require(identity.Read); err != nil {
		return Item{}, err
	}
	if in.isTable(ctx, person, id) {
		return in.ofTable(in.tables.Get(ctx, person, id))
	}
	return in.ofEffect(in.effects.Get(ctx, person, id))
}

// GetWhole is Get with every field in full. It is for reading a form back, and logs nothing.
func (in *Inbox) GetWhole(ctx context.Context, person identity.Actor, id string) (Item, error) {
	item, err := in.Get(ctx, person, id)
	if err != nil || item.Record == nil {
		return item, err
	}
	return in.ofEffect(in.effects.GetWhole(ctx, person, id))
}

// Show returns an item in full, and logs that the person reads its values.
func (in *Inbox) Show(ctx context.Context, person identity.Actor, id string) (Item, error) {
	item, err := in.Get(ctx, person, id)
	switch {
	case err != nil:
		return item, err
	case item.Record == nil:
		return item, in.effects.LogReading(ctx, person, id)
	}
	return in.ofEffect(in.effects.Show(ctx, person, id))
}

// Approve approves the write or the table that has this digest. Only a write can be edited.
func (in *Inbox) Approve(ctx context.Context, person identity.Actor, id, digest string, edits []api.Edit) (Item, error) {
	if !in.isTable(ctx, person, id) {
		effects, err := in.decisions.Approve(ctx, person, effect.Choice{ID: id, Digest: digest, Edits: edits})
		if effects == nil {
			return Item{}, err
		}
		return in.ofEffect(effects[0], err)
	}
	if len(edits) > 0 {
		if _, err := in.tables.Get(ctx, person, id); err != nil {
			return Item{}, err
		}
		return Item{}, fault.New(fault.InvalidInput, "a table cannot be edited here").Next("Correct its source, and ask for approval again.")
	}
	return in.ofTable(in.tables.Approve(ctx, person, id, digest))
}

// Reject refuses a write and ends its session, or refuses a table.
func (in *Inbox) Reject(ctx context.Context, person identity.Actor, id, reason string) (Item, error) {
	if in.isTable(ctx, person, id) {
		return in.ofTable(in.tables.Reject(ctx, person, id, reason))
	}
	return in.ofEffect(in.decisions.Reject(ctx, person, id, reason))
}

// SendBack returns a write to its agent, with a note.
func (in *Inbox) SendBack(ctx context.Context, person identity.Actor, id, note string) (Item, error) {
	if _, err := in.tables.Get(ctx, person, id); err == nil {
		return Item{}, fault.New(fault.InvalidInput, "a table cannot be sent back").Next("Reject it, correct its source, and ask for approval again.")
	}
	return in.ofEffect(in.decisions.SendBack(ctx, person, id, note))
}

// Allow lets what was rejected be tried again.
func (in *Inbox) Allow(ctx context.Context, person identity.Actor, id string) (Item, error) {
	if in.isTable(ctx, person, id) {
		return in.ofTable(in.tables.Allow(ctx, person, id))
	}
	return in.ofEffect(in.decisions.Allow(ctx, person, id))
}

// Reconcile records whether a write that was sent took effect.
func (in *Inbox) Reconcile(ctx context.Context, person identity.Actor, id string, applied bool, note string) (Item, error) {
	if table, err := in.tables.Get(ctx, person, id); err == nil {
		return Item{}, approval.TooLate(id, table.State, table.Answer, "reconciled")
	}
	return in.ofEffect(in.decisions.Reconcile(ctx, person, id, applied, note))
}
