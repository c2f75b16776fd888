package authority

import (
	"context"
	"slices"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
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

// Incidents are the stored incidents, which releases and retention heed. Package incident declares them.
type Incidents struct{ a *Authority }

// Incidents returns the stored incidents.
func (a *Authority) Incidents() Incidents { return Incidents{a} }

// IsOpen reports whether a session has an incident that is not closed.
func (s Incidents) IsOpen(tx *store.Tx, session string) (bool, error) {
	incident, found, err := s.a.incidents.get(tx, session)
	return found && incident.ClosedAt == "", err
}

// List returns those within a person's reach, oldest first.
func (s Incidents) List(ctx context.Context, person identity.Actor) ([]Incident, error) {
	if err := person.Require(identity.Read); err != nil {
		return nil, err
	}
	all, err := s.a.incidents.list(s.a.db.Read(ctx, person.Tenant))
	return slices.DeleteFunc(all, func(i Incident) bool { return !person.Reach.Covers(i.Target, nil) }), err
}

// Open stores an incident, or opens again one that was closed.
func (s Incidents) Open(tx *store.Tx, person identity.Actor, session store.Session) (Incident, error) {
	incident := Incident{Session: session.ID, Target: session.Target, By: person.Name, OpenedAt: now()}
	return incident, s.a.incidents.put(tx, session.ID, incident)
}

// Close lets the session's data expire again. It takes the name of a regression case.
func (s Incidents) Close(ctx context.Context, admin identity.Actor, session, regressionCase string) (Incident, error) {
	return changeSetting(ctx, s.a, admin, AdminLoosens, "incident.closed", func(tx *store.Tx) (Incident, error) {
		incident, found, err := s.a.incidents.get(tx, session)
		switch {
		case err != nil:
			return incident, err
		case !found || incident.ClosedAt != "":
			return incident, fault.New(fault.NotFound, "session %q has no open incident", fault.Clip(session, 60)).Next("Look at the list of incidents.")
		case strings.TrimSpace(regressionCase) == "":
			return incident, fault.New(fault.InvalidInput, "an incident cannot be closed without a regression case").
				Next("Name the test that would catch it again. `interlock eval record %s` drafts one, to be named as SUITE/CASE.", session)
		}
		if err := CheckText("a regression case", regressionCase); err != nil {
			return incident, err
		}
		incident.ClosedAt, incident.RegressionCase = now(), strings.TrimSpace(regressionCase)
		return incident, s.a.incidents.put(tx, session, incident)
	})
}
