package effect

import (
	"cmp"
	"context"
	"errors"

	"interlock/internal/authority"
	"interlock/internal/fault"
	"interlock/internal/identity"
	"interlock/internal/keyring"
	"interlock/internal/store"
)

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
		if err := en.Authority.CheckDecision(tx, person, id); err != nil {
			return err
		}
		if incident, err := en.Authority.Incident(tx, id); err != nil || incident != nil && incident.ClosedAt == "" {
			return cmp.Or(err, error(fault.New(fault.Conflict, "session %s has an open incident", id).Next("Nothing was erased. An admin must close the incident first.")))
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
		return cmp.Or(en.Authority.DropSignIns(tx, func(s authority.SignIn) bool { return s.Session == id }), en.Log.Erase(tx, id, person.Name))
	})
	if err != nil {
		return err
	}
	return errors.Join(en.DB.Purge(ctx), en.Evidence.Remove(person.Tenant, id, string(keyring.Records)))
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
