package effect

import (
	"context"
	"slices"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/evidence"
	"interlock/internal/storage/store"
)

// CheckReach returns nil if the session exists, as far as this person may know.
func (en *Engine) CheckReach(ctx context.Context, person identity.Actor, id string) error {
	tx := en.DB.Read(ctx, person.Tenant)
	row, err := findSession(tx, id)
	var effects []*Effect
	if err == nil && person.Reach.Operations != nil {
		effects, err = en.loadAll(tx, store.EffectFilter{Session: id})
	}
	if err == nil && (!person.Reach.Covers(row.Target, nil) || slices.ContainsFunc(effects, func(e *Effect) bool { return !e.within(person.Reach) })) {
		return NoSession(id)
	}
	return err
}

// Session returns a session to a person.
func (en *Engine) Session(ctx context.Context, person identity.Actor, id string) (SessionView, error) {
	if err := person.Require(identity.Approver, identity.Auditor); err != nil {
		return SessionView{}, err
	}
	if err := en.CheckReach(ctx, person, id); err != nil {
		return SessionView{}, err
	}
	return en.Status(en.DB.Read(ctx, person.Tenant), id)
}

// Sessions lists a page of those within a person's reach, newest first.
func (en *Engine) Sessions(ctx context.Context, person identity.Actor, filter store.SessionFilter) ([]SessionView, error) {
	views, _, err := en.SessionPage(ctx, person, filter)
	return views, err
}

// SessionPage is Sessions, and also returns how many there are on all pages.
func (en *Engine) SessionPage(ctx context.Context, person identity.Actor, filter store.SessionFilter) (views []SessionView, total int, err error) {
	if err := person.Require(identity.Approver, identity.Auditor); err != nil {
		return nil, 0, err
	}
	tx := en.DB.Read(ctx, person.Tenant)
	var rows []store.Session
	if filter.Targets = person.Reach.Targets; person.Reach.Operations != nil {
		rows, total, err = pageWithin(filter.Limit, filter.Offset, func(limit, offset int) ([]store.Session, error) {
			filter.Limit, filter.Offset = limit, offset
			return tx.Sessions(filter)
		}, func(row store.Session) (bool, error) {
			err := en.CheckReach(ctx, person, row.ID)
			if fault.Is(err, fault.NotFound) {
				return false, nil
			}
			return true, err
		})
	} else if rows, err = tx.Sessions(filter); err == nil {
		total, err = tx.CountSessions(filter)
	}
	views = make([]SessionView, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		views[i], err = en.Status(tx, rows[i].ID)
	}
	return views, total, err
}

// Trail returns a session's audit records, and records that they were read.
func (en *Engine) Trail(ctx context.Context, person identity.Actor, id string, from int64, limit int) ([]audit.Event, error) {
	if err := person.Require(identity.Auditor); err != nil {
		return nil, err
	}
	if err := en.CheckReach(ctx, person, id); err != nil {
		return nil, err
	}
	if err := en.Log.Record(ctx, person.Tenant, audit.Entry{Kind: "trail.read", Content: audit.Fields{"session": id, "by": person}}); err != nil {
		return nil, err
	}
	return en.Log.Events(ctx, person.Tenant, id, from, limit)
}

// ScopeOf returns what was fixed when a session opened, or nothing if it has been erased.
func (en *Engine) ScopeOf(ctx context.Context, person identity.Actor, id string) (Scope, error) {
	if err := person.Require(identity.Approver, identity.Auditor); err != nil {
		return Scope{}, err
	}
	if err := en.CheckReach(ctx, person, id); err != nil {
		return Scope{}, err
	}
	var first struct{ Scope Scope }
	events, err := en.Log.Events(ctx, person.Tenant, id, 0, 1)
	if len(events) > 0 {
		err = events[0].Decode(&first)
	}
	return first.Scope, err
}

// LatestScreenshot returns the handle of a session's newest stored screenshot, or "".
func (en *Engine) LatestScreenshot(ctx context.Context, tenant, id string) string {
	tx := en.DB.Read(ctx, tenant)
	record, err := tx.LatestRecord(id, "evidence."+evidence.Screenshot)
	if err != nil {
		return ""
	}
	var item evidence.Item
	if events, err := en.Log.Open(tx, record); err == nil {
		_ = events[0].Decode(&item) // without it there is no handle
	}
	return item.Handle
}
