package effect

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"interlock/internal/audit"
	"interlock/internal/authority"
	"interlock/internal/evidence"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/keyring"
	"interlock/internal/store"
)

// NoSession is the fault for a session that the caller may not know of.
func NoSession(id string) error {
	return fault.New(fault.NotFound, "there is no session %q", fault.Clip(id, 60)).Next("Use the id that open_session returned.")
}

func findSession(tx *store.Tx, id string) (store.Session, error) {
	row, err := tx.Session(id)
	if errors.Is(err, store.ErrNotFound) {
		return row, NoSession(id)
	}
	return row, err
}

// CheckSession returns nil if the session lives, and else a fault that says why it ended.
func (en *Engine) CheckSession(tx *store.Tx, id string) error {
	row, err := findSession(tx, id)
	if err != nil || row.EndReason == "" {
		return err
	}
	ending := Ending{Detail: "its data has been erased"}
	if err := en.unseal(tx, id, "session", row.Content, &ending); err != nil && !errors.Is(err, keyring.ErrDestroyed) {
		return err
	}
	ended := fault.New(fault.SessionEnded, "the session has ended (%s): %s", row.EndReason, ending.Detail)
	if ending.Switch != "" && en.Authority.HasSwitch(tx, ending.Switch) {
		return fault.New(fault.SwitchedOff, "%v", ended).Next("Stop, and tell the user. Only an admin can lift the switch.")
	}
	if row.EndReason == Rejected {
		return ended.Next("Tell the user, and do not try that write again unless they ask.")
	}
	return ended.Next("Call open_session to start another.")
}

// An Ending is why a session ended.
type Ending struct {
	Reason string `json:"reason" enum:"done,duration,idle,actions,error,told_to_stop,rejected,violation"`
	Detail string `json:"detail"`
	// Switch is the kill switch that ended it, if one did.
	Switch string `json:"switch,omitempty"`
}

// EndSession records a session's end, if it lived, and ends what it had not sent.
func (en *Engine) EndSession(ctx context.Context, tenant, id string, why Ending) error {
	return en.write(ctx, tenant, func(tx *store.Tx) error { return en.endSession(tx, id, why) })
}

func (en *Engine) endSession(tx *store.Tx, id string, why Ending) error {
	if row, err := findSession(tx, id); err != nil || row.EndReason != "" {
		return err
	}
	unsent, err := en.loadAll(tx, store.EffectFilter{Session: id, States: []State{Prepared, Staged}})
	for i := 0; i < len(unsent) && err == nil; i++ {
		if why.Switch != "" { // as SwitchOff would have, had its node known that the switch covers it
			err = en.finish(tx, unsent[i], Denied, string(fault.SwitchedOff), why.Detail)
		} else {
			err = en.finish(tx, unsent[i], Expired, "session_ended", "Its session ended ("+why.Reason+") before it was sent.")
		}
	}
	if err != nil {
		return err
	}
	content, err := en.seal(tx, id, "session", why)
	if err != nil {
		return err
	}
	if _, err := tx.EndSession(id, why.Reason, content); err != nil {
		return err
	}
	_, err = en.Log.Append(tx, audit.Entry{Session: id, Kind: "session.ended", Content: why})
	return err
}

// Erase ends a session and destroys its content. What it sent stays spent.
func (en *Engine) Erase(ctx context.Context, person identity.Actor, id string) error {
	err := en.write(ctx, person.Tenant, func(tx *store.Tx) error {
		if row, _ := tx.Session(id); row.UserID == "" || row.UserID != person.ID { // one that is missing is no one's
			if err := person.Require(identity.Admin); err != nil {
				return err
			}
		}
		if err := en.Authority.CheckAdmin(tx, person); err != nil {
			return err
		}
		if incident, err := en.Authority.Incident(tx, id); err != nil || incident != nil && incident.ClosedAt == "" {
			return cmp.Or(err, error(fault.New(fault.Conflict, "session %s has an open incident", id).Next("Nothing was erased. An admin must close the incident first.")))
		}
		if err := en.endSession(tx, id, Ending{Reason: "told_to_stop", Detail: "a person erased it"}); err != nil {
			return err
		}
		unresolved, err := en.loadAll(tx, store.EffectFilter{Session: id, States: []State{Requested, Authorized, Committing, Unknown}})
		for i := 0; i < len(unresolved) && err == nil; i++ {
			if unresolved[i].Standing() {
				err = en.finish(tx, unresolved[i], Expired, "erased", "It was erased.")
			} else if err = en.interrupt(tx, unresolved[i]); err == nil {
				err = en.finish(tx, unresolved[i], Escalated, "erased", "It was erased before its outcome was known.")
			}
		}
		if err != nil {
			return err
		}
		return cmp.Or(en.Authority.DropSignIns(tx, func(s authority.SignIn) bool { return s.Session == id }), en.Log.Erase(tx, id, person.Name))
	})
	if err != nil {
		return err
	}
	return errors.Join(en.DB.Purge(ctx), en.Evidence.Remove(person.Tenant, id, string(keyring.Records)))
}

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
	if err := cmp.Or(person.Require(identity.Approver, identity.Auditor), en.CheckReach(ctx, person, id)); err != nil {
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
