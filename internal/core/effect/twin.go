package effect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/claim"
	"interlock/internal/fault"
	"interlock/internal/storage/store"
)

// A Twin is an earlier write, the same or nearly, that has been sent.
type Twin struct {
	Effect string `json:"effect"`
	Same   bool   `json:"same,omitempty"`
	// Unseen is set if it was sent while this one waited, until an approver has been shown that.
	Unseen bool `json:"unseen,omitempty"`
}

func (t *Twin) isUnseen() bool { return t != nil && t.Unseen }

// warning returns all that an approver should know of a write.
func (w *Write) warning() string {
	if w.Twin == nil {
		return w.Warning
	}
	warning := fmt.Sprintf("%s A write much like this one was already sent, as effect %s.", w.Warning, w.Twin.Effect)
	if w.Twin.Same {
		warning += " It had the very same values."
	}
	return strings.TrimSpace(warning)
}

// mayHaveTwin is false where an operation id, or the write's own check, already keeps it from being made twice.
func (e *Effect) mayHaveTwin() bool {
	return e.Operation == "" && e.Write.Kind.Verified() == change.ByReadback
}

// recentSends is how many of the writes to one place are searched for near copies. The same write is found however old.
const recentSends = 20

// findTwin gives a write that has just been caught its twin, if it has one.
func (r *records) findTwin(tx *store.Tx, e *Effect, c change.Change) (err error) {
	if !e.mayHaveTwin() {
		return nil
	}
	if e.SentKey, err = r.claims.Key(tx, claim.Sent, c.Identity()); err != nil {
		return err
	}
	if same, err := tx.Holder(e.SentKey); err != nil || same != "" {
		e.Write.Twin = &Twin{Effect: same, Same: true}
		return err
	}
	recent, err := r.loadAll(tx, store.EffectFilter{RouteKey: e.RouteKey, Sent: true, Limit: recentSends})
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(recent, func(sent *Effect) bool {
		return sent.State != api.Passed && change.NearCopy(sent.fields(), e.Write.Fields)
	}); i >= 0 {
		e.Write.Twin = &Twin{Effect: recent[i].ID}
	}
	return nil
}

// flagTwins remembers a write that is about to be sent, and warns of it on the like ones that still wait.
func (r *records) flagTwins(tx *store.Tx, sent *Effect, versions []change.Change) error {
	if !sent.mayHaveTwin() {
		return nil
	}
	var keys []string
	for _, c := range versions {
		key, err := r.claims.Key(tx, claim.Sent, c.Identity())
		if err == nil {
			_, err = tx.Claim(claim.Sent, key, sent.ID)
		}
		if err != nil {
			return err
		}
		keys = append(keys, key)
	}
	return r.each(tx, store.EffectFilter{RouteKey: sent.RouteKey, States: []string{api.Staged, api.Queued}}, func(e *Effect) error {
		same := slices.Contains(keys, e.SentKey)
		if e.ID == sent.ID || e.SentKey == "" || !same && !change.NearCopy(sent.fields(), e.Write.Fields) {
			return nil
		}
		approvedTogether := e.ApprovalID != "" && e.ApprovalID == sent.ApprovalID
		e.Write.Twin = &Twin{Effect: sent.ID, Same: same, Unseen: !approvedTogether || e.Write.Twin.isUnseen()}
		return r.move(tx, e, Event{Name: "twin_sent", Twin: e.Write.Twin})
	})
}

// checkTwinSeen turns back an approval that was given without knowing of a twin. The fault is then the warning.
func checkTwinSeen(e *Effect) error {
	if !e.Write.Twin.isUnseen() {
		return nil
	}
	return fault.New(fault.Conflict, "%s", e.Write.warning()).Next("Nothing was sent. If both are meant, approve this one again.")
}

func (r *records) markTwinSeen(ctx context.Context, shown *Effect) error {
	_, err := r.update(ctx, shown.tenant, shown.ID, func(tx *store.Tx, e *Effect) error {
		if !e.Approvable() || !e.Write.Twin.isUnseen() {
			return nil
		}
		e.Write.Twin.Unseen = false
		return r.move(tx, e, Event{Name: "twin_seen"})
	})
	return err
}

// fields returns the write's fields as they were sent or, until then, caught.
func (e *Effect) fields() []change.Field {
	switch {
	case e.Write == nil:
		return nil
	case e.edited():
		return e.Sending.Fields
	}
	return e.Write.Fields
}
