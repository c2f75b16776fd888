// Package incident is what people do when something has gone wrong: declare an incident, throw a kill switch,
// start again from a backup, or reset the owner. Each ends what is under way in the same transaction.
package incident

import (
	"cmp"
	"context"
	"errors"
	"math"

	"interlock/api"
	"interlock/internal/core/alert"
	"interlock/internal/core/approval"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/identity"
	"interlock/internal/core/oversight"
	"interlock/internal/core/registry"
	"interlock/internal/core/run"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// Config is what a Responder works with.
type Config struct {
	DB        *store.Store
	Directory *identity.Directory
	Authority *authority.Authority
	Alerts    *alert.Alerter
	Tables    *approval.Tables
	Runs      *run.Runs
	Stopper   *effect.Stopper
	Verifier  *effect.Verifier
	Sessions  *oversight.Sessions
}

// A Responder stops things.
type Responder struct{ c Config }

// New returns the responder of a store.
func New(c Config) *Responder { return &Responder{c} }

type opened struct {
	By   identity.Actor `json:"by"`
	Note string         `json:"note"`
}

func (opened) EventKind() string { return "incident.opened" }

// Declare ends a session and its sign-in, holds its data past expiry, reads its writes back again, and tells the target's owner.
func (r *Responder) Declare(ctx context.Context, person identity.Actor, session, note string) (incident authority.Incident, err error) {
	command := authority.Command{Needs: identity.Read, Class: authority.Stops, ExemptsOwner: true}
	if err := cmp.Or(r.c.Sessions.CheckReach(ctx, person, command.Needs, session), authority.CheckText("a note", note)); err != nil {
		return incident, err
	}
	err = r.c.Authority.Apply(ctx, person, command, func(tx *store.Tx) (_ audit.Entry, err error) {
		incident, err = r.open(tx, person, session)
		return audit.Entry{Session: session, Content: opened{person, note}}, err
	})
	if err != nil {
		return incident, err
	}
	owner := "its owner"
	if t := r.c.Authority.InForce(person.Tenant, incident.Target); t != nil && t.Admission != nil {
		owner = t.Admission.Owner
	}
	r.c.Alerts.Send(alert.Alert{Kind: "incident", Tenant: person.Tenant, Text: "An incident has been declared on " + incident.Target + ", for " + owner, URL: r.c.Alerts.SessionURL(session)})
	return incident, nil
}

func (r *Responder) open(tx *store.Tx, person identity.Actor, session string) (incident authority.Incident, err error) {
	row, err := registry.Find(tx, session)
	if err != nil {
		return incident, err
	}
	if incident, err = r.c.Authority.Incidents().Open(tx, person, row); err != nil {
		return incident, err
	}
	why := api.Ending{Reason: "told_to_stop", Detail: person.Name + " declared an incident"}
	if err := r.c.Stopper.EndSessionIn(tx, session, why); err != nil {
		return incident, err
	}
	if err := r.endKeptSignIn(tx, row.Target, why); err != nil {
		return incident, err
	}
	return incident, r.c.Verifier.Recheck(tx, session)
}

// endKeptSignIn destroys a target's kept sign-in, and ends the live sessions that have a copy of it.
func (r *Responder) endKeptSignIn(tx *store.Tx, target string, why api.Ending) error {
	if err := r.c.Authority.SignIns().Drop(tx, func(s authority.SignIn) bool { return s.Target == target }); err != nil {
		return err
	}
	live, err := tx.Sessions(store.SessionFilter{State: "live", Targets: []string{target}, Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	for _, session := range live {
		for _, sign := range []audit.Content{registry.SignInResumed{}, authority.SignInKept{}} {
			if _, err = tx.LatestRecord(session.ID, sign.EventKind()); err == nil {
				err = r.c.Stopper.EndSessionIn(tx, session.ID, why)
			}
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
		}
	}
	return nil
}
