package authority

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// An Incident is a session under investigation. While it is open, its data does not expire.
// What people write of it is in the session's own trail, so that erasure covers that too.
type Incident struct {
	Session  string `json:"session"`
	Target   string `json:"target"`
	By       string `json:"by"`
	OpenedAt string `json:"opened_at"`
	ClosedAt string `json:"closed_at,omitempty"`
	// RegressionCase names the test that would catch it again. As SUITE/CASE, it is one that later releases must pass.
	RegressionCase string `json:"regression_case,omitempty"`
}

// Incident returns a session's, or nil.
func (a *Authority) Incident(tx *store.Tx, session string) (*Incident, error) {
	incident, found, err := get[Incident](a, tx, kindIncident, session)
	if !found {
		return nil, err
	}
	return &incident, nil
}

// Incidents lists the tenant's, oldest first.
func (a *Authority) Incidents(ctx context.Context, person identity.Actor) ([]Incident, error) {
	if err := person.Require(identity.Approver, identity.Auditor); err != nil {
		return nil, err
	}
	all, err := list[Incident](a, a.DB.Read(ctx, person.Tenant), kindIncident)
	return slices.DeleteFunc(all, func(i Incident) bool { return !person.Reach.Covers(i.Target, nil) }), err
}

// OpenIncident records one, or opens again one that was closed.
func (a *Authority) OpenIncident(tx *store.Tx, person identity.Actor, session store.Session, note string) (Incident, error) {
	incident := Incident{Session: session.ID, Target: session.Target, By: person.Name, OpenedAt: now()}
	if err := cmp.Or(a.CheckAdmin(tx, person), checkText("a note", note)); err != nil {
		return incident, err
	}
	_, err := a.Log.Append(tx, audit.Entry{Session: session.ID, Kind: "incident.opened", Content: audit.Fields{"by": person, "note": note}})
	if err != nil {
		return incident, err
	}
	if err := a.put(tx, kindIncident, session.ID, incident); err != nil {
		return incident, err
	}
	return incident, a.forgetSignIn(tx, session.Target)
}

// CloseIncident ends the hold. It takes the name of a regression case.
func (a *Authority) CloseIncident(ctx context.Context, admin identity.Actor, session, regressionCase string) (closed Incident, err error) {
	err = a.administer(ctx, admin, "incident.closed", func(tx *store.Tx) (any, error) {
		incident, err := a.Incident(tx, session)
		if incident == nil || incident.ClosedAt != "" {
			return nil, cmp.Or(err, error(fault.New(fault.NotFound, "session %q has no open incident", fault.Clip(session, 60)).Next("Look at the list of incidents.")))
		}
		closed = *incident
		if strings.TrimSpace(regressionCase) == "" {
			return nil, fault.New(fault.InvalidInput, "an incident cannot be closed without a regression case").Next("Name the test that would catch it again. `interlock eval record %s` drafts one, to be named as SUITE/CASE.", session)
		}
		closed.ClosedAt, closed.RegressionCase = now(), strings.TrimSpace(regressionCase)
		if err := checkText("a regression case", regressionCase); err != nil {
			return closed, err
		}
		return closed, a.put(tx, kindIncident, session, closed)
	})
	return closed, err
}
