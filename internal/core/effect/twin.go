package effect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/fault"
	"interlock/internal/storage/audit"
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

// mayHaveTwin is false where an id or a witness already keeps a change from being made twice.
func mayHaveTwin(e *Effect, c change.Change) bool {
	return e.Operation == "" && !c.Local && c.Witness == nil
}

// recentSends is how many of the writes to one place are searched for near copies. The same write is found however old.
const recentSends = 20

// findTwin gives a write that has just been caught its twin, if it has one.
func (en *Engine) findTwin(tx *store.Tx, e *Effect, c change.Change) (err error) {
	if e.SentKey, err = en.claimKey(tx, true, claimSent, c.Identity()); err != nil {
		return err
	}
	if same, err := tx.Holder(e.SentKey); err != nil || same != "" {
		e.Write.Twin = &Twin{Effect: same, Same: true}
		return err
	}
	recent, err := en.loadAll(tx, store.EffectFilter{RouteKey: e.RouteKey, Sent: true, Limit: recentSends})
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(recent, func(sent *Effect) bool { return change.NearCopy(sent.fields(), e.Write.Fields) }); i >= 0 {
		e.Write.Twin = &Twin{Effect: recent[i].ID}
	}
	return nil
}

// flagTwins remembers a write that is about to be sent, and warns of it on the like ones that still wait.
func (en *Engine) flagTwins(tx *store.Tx, sent *Effect, versions []change.Change) error {
	var keys []string
	for _, c := range versions {
		key, err := en.claimKey(tx, true, claimSent, c.Identity())
		if err == nil {
			_, err = tx.Claim(claimSent, key, sent.ID)
		}
		if err != nil {
			return err
		}
		keys = append(keys, key)
	}
	waiting, err := en.loadUndamaged(tx, store.EffectFilter{RouteKey: sent.RouteKey, States: []State{Staged}})
	if err != nil {
		return err
	}
	for _, e := range waiting {
		same := slices.Contains(keys, e.SentKey)
		if e.ID == sent.ID || e.SentKey == "" || !same && !change.NearCopy(sent.fields(), e.Write.Fields) {
			continue
		}
		e.Write.Twin = &Twin{Effect: sent.ID, Same: same, Unseen: true}
		if err := en.move(tx, e, "twin_sent", audit.Fields{"twin": e.Write.Twin}); err != nil {
			return err
		}
	}
	return nil
}

// checkTwinSeen turns back an approval that was given without knowing of a twin. The fault is then the warning.
func checkTwinSeen(e *Effect) error {
	if !e.Write.Twin.isUnseen() {
		return nil
	}
	return fault.New(fault.Conflict, "%s", e.Write.warning()).Next("Nothing was sent. If both are meant, approve this one again.")
}

func (en *Engine) markTwinSeen(ctx context.Context, shown *Effect) error {
	_, err := en.update(ctx, shown.tenant, shown.ID, func(tx *store.Tx, e *Effect) error {
		if !e.Approvable() || !e.Write.Twin.isUnseen() {
			return nil
		}
		e.Write.Twin.Unseen = false
		return en.move(tx, e, "twin_seen", nil)
	})
	return err
}

// fields returns the write's fields as they were sent or, until then, caught.
func (e *Effect) fields() []change.Field {
	switch {
	case e.Write == nil:
		return nil
	case e.Sending != nil && e.Sending.Digest != e.Write.Digest:
		return e.Sending.Fields
	}
	return e.Write.Fields
}
