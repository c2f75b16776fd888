package coretest

import (
	"fmt"
	"testing"

	"interlock/api"
	"interlock/internal/core/authority"
	"interlock/internal/core/effect"
	"interlock/internal/core/registry"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// Store puts effects straight into the store, in a new session that has ended, for a test that needs many or needs them in some state.
// It gives them their ids and their scope.
func (n *Node) Store(t testing.TB, scope authority.Scope, effects ...*effect.Effect) {
	t.Helper()
	scope.Session = store.NewID("s")
	session := scope.Row(1)
	session.OpenedAt = effects[0].CreatedAt
	if err := n.DB.Write(t.Context(), scope.Actor.Tenant, func(tx *store.Tx) (err error) {
		if err = tx.AddSession(session); err == nil {
			_, err = n.Log.Append(tx, audit.Entry{Session: scope.Session, Content: registry.Opened{Scope: scope}})
		}
		for i := 0; i < len(effects) && err == nil; i++ {
			e := effects[i]
			e.ID, e.SessionID, e.Scope = store.NewID("f"), scope.Session, scope
			binding := fmt.Sprintf("effect %s (%s, %s, %s, %s, %s)", e.ID, e.State, e.Approval, e.Sent, e.Readback, e.VerifiedBy)
			if e.Content, err = n.Keys.SealJSON(tx, e.SessionID, binding, e.Detail); err == nil {
				err = tx.SaveEffect(&e.Effect)
			}
		}
		if err != nil {
			return err
		}
		return n.Registry.MarkEnded(tx, scope.Session, api.Ending{Reason: "done"})
	}); err != nil {
		t.Fatal(err)
	}
}
