package retention

import (
	"context"
	"errors"
	"slices"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/core/registry"
	"interlock/internal/core/run"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Erase ends a session, a table or a run, and destroys its content and that of all that hold its values too.
// An admin may erase any, and another person those that acted for them.
func (d *Destroyer) Erase(ctx context.Context, person identity.Actor, id string) error {
	command := authority.Command{Needs: identity.Administer, Class: authority.Decides, Sessions: []string{id}, ExemptsOwner: true}
	trail, missing := d.c.DB.Read(ctx, person.Tenant).Trail(id)
	if trail.UserID != "" && trail.UserID == person.ID {
		command.Needs = identity.EraseOwn
	}
	var erased []string
	err := d.c.Authority.Apply(ctx, person, command, func(tx *store.Tx) (_ audit.Entry, err error) {
		if errors.Is(missing, store.ErrNotFound) {
			return authority.Recorded, registry.NotFound(id)
		}
		if erased, err = d.withReplays(tx, id); err == nil {
			erased, err = run.WithLinked(tx, erased)
		}
		for i := 0; i < len(erased) && err == nil; i++ {
			err = d.erase(tx, person, erased[i])
		}
		return authority.Recorded, err
	})
	if err != nil {
		return err
	}
	err = d.c.DB.Purge(ctx)
	for _, session := range erased {
		err = errors.Join(err, d.c.Evidence.Remove(person.Tenant, session, string(keyring.Records)))
	}
	return err
}

// withReplays returns a session and all that replayed its steps, since they hold its values too.
func (d *Destroyer) withReplays(tx *store.Tx, id string) ([]string, error) {
	sessions := []string{id}
	// A session that was returned to can queue writes, but one that plays the queue is never replayed.
	for _, kind := range []audit.Content{registry.Rewound{}, registry.Replayed{}} {
		records, err := tx.RecordsOfKind(kind.EventKind())
		if err != nil {
			return nil, err
		}
		events, err := d.c.Log.Open(tx, records...)
		if err != nil {
			return nil, err
		}
		for _, event := range events { // oldest first, so a replay's replays come after it
			if from, _ := event.Content["from"].(string); slices.Contains(sessions, from) && !slices.Contains(sessions, event.Session) {
				sessions = append(sessions, event.Session)
			}
		}
	}
	return sessions, nil
}

func (d *Destroyer) erase(tx *store.Tx, person identity.Actor, id string) error {
	if held, err := d.c.Authority.Incidents().IsOpen(tx, id); err != nil {
		return err
	} else if held {
		return fault.New(fault.Conflict, "session %s has an open incident", id).Next("Nothing was erased. An admin must close the incident first.")
	}
	err := d.c.Stopper.EndSessionIn(tx, id, api.Ending{Reason: "told_to_stop", Detail: "a person erased it"})
	if err != nil && !fault.Is(err, fault.NotFound) { // a table's trail has no session
		return err
	}
	if err := d.c.Tables.EndErased(tx, id); err != nil {
		return err
	}
	if err := d.c.Runs.StopErased(tx, id); err != nil {
		return err
	}
	if err := d.c.Stopper.EscalateErased(tx, id); err != nil {
		return err
	}
	if err := d.c.Authority.SignIns().Drop(tx, func(s authority.SignIn) bool { return s.Session == id }); err != nil {
		return err
	}
	return d.c.Log.Erase(tx, id, person.Name)
}
