package effect

import (
	"context"
	"errors"
	"slices"

	"interlock/internal/core/authority"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/storage/keyring"
	"interlock/internal/storage/store"
)

// Erase ends a session and destroys its content, and that of any replay of it. What it sent stays spent.
func (en *Engine) Erase(ctx context.Context, person identity.Actor, id string) error {
	var erased []string
	err := en.write(ctx, person.Tenant, func(tx *store.Tx) error {
		if row, _ := tx.Session(id); row.UserID == "" || row.UserID != person.ID { // one that is missing is no one's
			if err := person.Require(identity.Admin); err != nil {
				return err
			}
		}
		if err := en.Authority.CheckAdmin(tx, person); err != nil {
			return err
		}
		if err := en.Authority.CheckDecision(tx, person, id); err != nil {
			return err
		}
		var err error
		if erased, err = en.withCopies(tx, id); err != nil {
			return err
		}
		for _, session := range erased {
			if err := en.eraseSession(tx, person, session); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	err = en.DB.Purge(ctx)
	for _, session := range erased {
		err = errors.Join(err, en.Evidence.Remove(person.Tenant, session, string(keyring.Records)))
	}
	return err
}

// SessionRewound is the record, in a replay's session, of the one that it was replayed from.
const SessionRewound = "session.rewound"

// withCopies returns a session and all that were replayed from it, since they hold its values too.
func (en *Engine) withCopies(tx *store.Tx, id string) ([]string, error) {
	records, err := tx.RecordsOfKind(SessionRewound)
	if err != nil {
		return nil, err
	}
	sessions := []string{id}
	for _, record := range records { // oldest first, so a copy's copies come after it
		events, err := en.Log.Open(tx, record)
		if err != nil {
			return nil, err
		}
		if from, _ := events[0].Content["from"].(string); slices.Contains(sessions, from) {
			sessions = append(sessions, record.SessionID)
		}
	}
	return sessions, nil
}

func (en *Engine) eraseSession(tx *store.Tx, person identity.Actor, id string) error {
	if incident, err := en.Authority.Incident(tx, id); err != nil {
		return err
	} else if incident != nil && incident.ClosedAt == "" {
		return fault.New(fault.Conflict, "session %s has an open incident", id).Next("Nothing was erased. An admin must close the incident first.")
	}
	if err := en.endSession(tx, id, Ending{Reason: "told_to_stop", Detail: "a person erased it"}); err != nil {
		return err
	}
	unresolved, err := tx.Effects(store.EffectFilter{Session: id, States: []State{Requested, Authorized, Prepared, Staged, Committing, Unknown}})
	for i := 0; i < len(unresolved) && err == nil; i++ {
		err = en.finishErased(tx, unresolved[i])
	}
	if err != nil {
		return err
	}
	if err := en.Authority.DropSignIns(tx, func(s authority.SignIn) bool { return s.Session == id }); err != nil {
		return err
	}
	return en.Log.Erase(tx, id, person.Name)
}

func (en *Engine) finishErased(tx *store.Tx, row store.Effect) error {
	e, err := en.open(tx, row)
	if errors.Is(err, keyring.ErrDamaged) {
		e.Content, err = nil, nil
	}
	if err != nil {
		return err
	}
	if e.Standing() {
		return en.finish(tx, e, Expired, "erased", "It was erased.")
	}
	if e.State != Unknown { // an unsent one is left only if it is damaged, and then its state proves nothing
		if err := en.presumeSent(tx, e); err != nil {
			return err
		}
	}
	return en.finish(tx, e, Escalated, "erased", "It was erased before its outcome was known.")
}
