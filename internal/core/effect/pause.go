package effect

import (
	"context"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// A Pause is why a session waits for a person.
type Pause struct {
	Reason string `json:"reason" enum:"captcha,loop,off_course,error,person,question"`
	Detail string `json:"detail"`
}

// Refusal is what acting in a paused session gets.
func (p Pause) Refusal(session string) *fault.Error {
	return fault.New(fault.NeedsPerson, "the session is paused (%s): %s", p.Reason, p.Detail).
		Next("Tell the user. You can still look; a person lets you act again in the console, or with `interlock session resume %s`.", session)
}

// PauseSession pauses a live session. The first reason stands.
func (en *Engine) PauseSession(ctx context.Context, tenant, id string, why Pause) error {
	err := en.write(ctx, tenant, func(tx *store.Tx) error {
		if err := en.CheckSession(tx, id); err != nil {
			return err
		}
		return en.pauseSession(tx, id, why, nil)
	})
	if err == nil {
		en.Tell(Alert{Kind: "pause", Tenant: tenant, Text: "A session is paused (" + why.Reason + ") and needs a person", URL: en.ConsoleURL + "/sessions/" + id})
	}
	return err
}

func (en *Engine) pauseSession(tx *store.Tx, id string, why Pause, by *identity.Actor) error {
	sealed, err := en.seal(tx, id, "pause", why)
	if err != nil {
		return err
	}
	if paused, err := tx.PauseSession(id, sealed); err != nil || !paused {
		return err
	}
	_, err = en.Log.Append(tx, audit.Entry{Session: id, Kind: "session.paused", Content: audit.Fields{"reason": why.Reason, "detail": why.Detail, "by": by}})
	return err
}

// direct runs a person's order to a live session. Do is given the words for it.
func (en *Engine) direct(ctx context.Context, person identity.Actor, id, deed, note string, do func(tx *store.Tx, detail string) error) (v SessionView, err error) {
	if err := person.Require(identity.Approver); err != nil {
		return v, err
	}
	if err := en.CheckReach(ctx, person, id); err != nil {
		return v, err
	}
	if len(note) > maxNote {
		return v, fault.New(fault.InvalidInput, "the reason is longer than %d bytes", maxNote).Next("Shorten it.")
	}
	detail := person.Name + " " + deed + " it"
	if note = strings.TrimSpace(note); note != "" {
		detail += ": " + note
	}
	err = en.write(ctx, person.Tenant, func(tx *store.Tx) error {
		if err := en.Authority.CheckPerson(tx, person); err != nil {
			return err
		}
		if row, err := findSession(tx, id); err != nil {
			return err
		} else if row.EndReason != "" {
			return fault.New(fault.Conflict, "session %s has ended (%s), and cannot be %s", id, row.EndReason, deed).Next("List the sessions to see which are live.")
		}
		if err := do(tx, detail); err != nil {
			return err
		}
		v, err = en.Status(tx, id)
		return err
	})
	return v, err
}

// Pause keeps a session from acting until Resume.
func (en *Engine) Pause(ctx context.Context, person identity.Actor, id, note string) (SessionView, error) {
	return en.direct(store.Stopping(ctx), person, id, "paused", note, func(tx *store.Tx, detail string) error {
		return en.pauseSession(tx, id, Pause{Reason: "person", Detail: detail}, &person)
	})
}

// Resume lifts a pause, whatever caused it.
func (en *Engine) Resume(ctx context.Context, person identity.Actor, id, note string) (SessionView, error) {
	return en.direct(ctx, person, id, "resumed", note, func(tx *store.Tx, detail string) error {
		if err := en.Authority.CheckDecision(tx, person, id); err != nil {
			return err
		}
		if resumed, err := tx.ResumeSession(id); err != nil || !resumed {
			return err
		}
		_, err := en.Log.Append(tx, audit.Entry{Session: id, Kind: "session.resumed", Content: audit.Fields{"detail": detail, "by": person}})
		return err
	})
}

// Stop ends a session, and expires what it had not sent.
func (en *Engine) Stop(ctx context.Context, person identity.Actor, id, note string) (SessionView, error) {
	allowed := false
	v, err := en.direct(store.Stopping(ctx), person, id, "stopped", note, func(tx *store.Tx, detail string) error {
		allowed = true
		return en.endSession(tx, id, Ending{Reason: "told_to_stop", Detail: detail})
	})
	if allowed {
		err = en.stopUnrecorded(person.Tenant, id, err)
	}
	return v, err
}

// stopUnrecorded ends this node's sessions if the store could not take an order to stop: one session, or with "" all of a tenant's.
func (en *Engine) stopUnrecorded(tenant, session string, cause error) error {
	if !fault.Is(cause, fault.Unavailable) || en.StopLocally == nil || !en.StopLocally(tenant, session) {
		return cause
	}
	return fault.From(cause).Next("This process has ended the sessions all the same, so they send nothing. Repeat it once the store works, for the record and for other processes.")
}
