package effect

import (
	"cmp"
	"encoding/json"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/claim"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// rejectionClaims name what was asked for, whatever its id. They are keyed hashes, so they outlive erasure.
func (e *Effect) rejectionClaims() (claims [][]string) {
	if e.Write != nil {
		claims = append(claims, []string{e.Scope.Actor.ID, e.Write.Summary, change.Essence(e.Write.Fields)})
	}
	if len(e.Params) > 0 {
		params, _ := json.Marshal(e.Params) // they came from JSON
		claims = append(claims, []string{e.Scope.Actor.ID, e.Scope.Target, e.Operation, string(params)})
	}
	return claims
}

func (r *records) rememberRejection(tx *store.Tx, e *Effect) error {
	for _, parts := range e.rejectionClaims() {
		if _, err := r.claims.Take(tx, e.ID, claim.Rejected, parts...); err != nil {
			return err
		}
	}
	return nil
}

// checkNotRejected refuses what a person has rejected from this actor, and its near copies. A later approval of a table overrides that.
func (r *records) checkNotRejected(tx *store.Tx, e *Effect) error {
	if e.TableID != "" {
		return nil
	}
	for _, parts := range e.rejectionClaims() {
		id, err := r.claims.Holder(tx, claim.Rejected, parts...)
		if err != nil {
			return err
		}
		if id == "" {
			continue
		}
		earlier, err := r.load(tx, id)
		if err != nil {
			return err
		}
		return r.stillRejected(earlier, "this write")
	}
	if e.Write == nil {
		return nil
	}
	rejected, err := r.loadAll(tx, store.EffectFilter{RouteKey: e.RouteKey, Reason: api.Rejected})
	if err != nil {
		return err
	}
	for _, earlier := range rejected {
		if earlier.Write != nil && earlier.Scope.Actor.ID == e.Scope.Actor.ID && change.NearCopy(earlier.Write.Fields, e.Write.Fields) {
			return r.stillRejected(earlier, "a write much like this one")
		}
	}
	return nil
}

func (r *records) stillRejected(earlier *Effect, what string) error {
	return fault.New(fault.Prohibited, "a person rejected %s, as effect %s, so it was not sent (%s)", what, earlier.ID, cmp.Or(earlier.Explanation, "since erased")).
		Next("Tell the user. It stays refused until a person allows it: %s", r.urlOf(earlier.ID))
}
