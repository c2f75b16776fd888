package effect

import (
	"context"
	"errors"
	"math"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// DeclareIncident ends a session and its sign-in, holds its data past expiry, reads its writes back again, and tells the target's owner.
func (en *Engine) DeclareIncident(ctx context.Context, person identity.Actor, session, note string) (incident authority.Incident, err error) {
	if err := person.Require(identity.Approver, identity.Auditor); err != nil {
		return incident, err
	}
	if err := en.CheckReach(ctx, person, session); err != nil {
		return incident, err
	}
	var sent []*Effect
	err = en.write(store.Stopping(ctx), person.Tenant, func(tx *store.Tx) error {
		row, err := findSession(tx, session)
		if err == nil {
			incident, err = en.Authority.OpenIncident(tx, person, row, note)
		}
		if err == nil {
			sent, err = en.loadUndamaged(tx, store.EffectFilter{Session: session, States: []State{Verified, Escalated}})
		}
		if err != nil {
			return err
		}
		why := Ending{Reason: "told_to_stop", Detail: person.Name + " declared an incident"}
		if err := en.endSession(tx, session, why); err != nil {
			return err
		}
		return en.endSharedSignIn(tx, row.Target, why)
	})
	if err != nil {
		return incident, err
	}
	owner := "its owner"
	if t := en.Authority.Filed(person.Tenant, incident.Target); t != nil && t.Admission != nil {
		owner = t.Admission.Owner
	}
	en.Tell(Alert{Kind: "incident", Tenant: person.Tenant, Text: "An incident has been declared on " + incident.Target + ", for " + owner, URL: en.ConsoleURL + "/sessions/" + session})
	en.background("an incident's readback", func(ctx context.Context) (err error) {
		for _, e := range sent { // those that are still on their way are read back as ever
			err = errors.Join(err, en.recheck(ctx, e))
		}
		return err
	})
	return incident, nil
}

// SignInResumed is the record of a session that started with a kept sign-in.
const SignInResumed = "sign_in.resumed"

// endSharedSignIn ends the live sessions that have a target's kept sign-in, which destroying the stored copy would not take from them.
func (en *Engine) endSharedSignIn(tx *store.Tx, target string, why Ending) error {
	live, err := tx.Sessions(store.SessionFilter{State: "live", Targets: []string{target}, Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	for _, session := range live {
		for _, kind := range []string{SignInResumed, "sign_in.kept"} {
			if _, err = tx.LatestRecord(session.ID, kind); err == nil {
				err = en.endSession(tx, session.ID, why)
			}
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
		}
	}
	return nil
}

// recheck records what the source says now of a settled effect. It changes nothing.
func (en *Engine) recheck(ctx context.Context, e *Effect) error {
	if e.Sending == nil || e.Sending.Query == "" {
		return nil
	}
	evidence, finding := en.examine(ctx, e)
	facts := audit.Fields{"effect": e.ID, "matches": finding == nil, "added": evidence.Added, "changed": evidence.Changed}
	if finding != nil {
		facts["detail"] = finding.Error()
	}
	return en.write(ctx, e.tenant, func(tx *store.Tx) error {
		if now, err := en.load(tx, e.ID); err != nil || now.Erased() {
			return err
		}
		_, err := en.Log.Append(tx, audit.Entry{Session: e.SessionID, Kind: "effect.rechecked", Content: facts})
		return err
	})
}
