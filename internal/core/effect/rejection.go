package effect

import (
	"cmp"
	"encoding/json"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// rejectionClaims name what was asked for, whatever its id. They are keyed hashes, so they outlive erasure.
func (e *Effect) rejectionClaims() (claims [][]string) {
	if e.Rows != nil {
		return nil
	}
	if e.Write != nil {
		claims = append(claims, []string{e.Scope.Actor.ID, e.Write.Summary, change.Essence(e.Write.Fields)})
	}
	if len(e.Params) > 0 {
		params, _ := json.Marshal(e.Params) // they came from JSON
		claims = append(claims, []string{e.Scope.Actor.ID, e.Scope.Target, e.Operation, string(params)})
	}
	return claims
}

func (en *Engine) rememberRejection(tx *store.Tx, e *Effect) error {
	for _, parts := range e.rejectionClaims() {
		if _, err := en.claim(tx, e, claimRejected, parts...); err != nil {
			return err
		}
	}
	return nil
}

// checkNotRejected refuses what a person has rejected from this actor, and its near copies. Approval ahead is a person's later word.
func (en *Engine) checkNotRejected(tx *store.Tx, e *Effect) error {
	if e.Ahead != "" {
		return nil
	}
	for _, parts := range e.rejectionClaims() {
		if earlier, err := en.holder(tx, claimRejected, parts...); err != nil {
			return err
		} else if earlier != nil {
			return en.stillRejected(earlier, "this write")
		}
	}
	if e.Write == nil {
		return nil
	}
	rejected, err := en.loadAll(tx, store.EffectFilter{RouteKey: e.RouteKey, Reason: Rejected})
	if err != nil {
		return err
	}
	for _, earlier := range rejected {
		if earlier.Write != nil && earlier.Scope.Actor.ID == e.Scope.Actor.ID && change.NearCopy(earlier.Write.Fields, e.Write.Fields) {
			return en.stillRejected(earlier, "a write much like this one")
		}
	}
	return nil
}

func (en *Engine) stillRejected(earlier *Effect, what string) error {
	return fault.New(fault.Prohibited, "a person rejected %s, as effect %s, so it was not sent (%s)", what, earlier.ID, cmp.Or(earlier.Explanation, "since erased")).
		Next("Tell the user. It stays refused until a person allows it: %s", en.urlOf(earlier.ID))
}
